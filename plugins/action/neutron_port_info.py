"""Runs on the controller, so that credentials never reach a host."""

from ..module_utils._base.errors import BadSetting
from ..module_utils._base.json_form import Json, to_json
from ..plugin_utils._neutron_api import ask
from ..plugin_utils._run.action import ControllerAction
from ..plugin_utils._run.groups import PortQuerySettings


class ActionModule(ControllerAction):
    OPTIONS = PortQuerySettings.spec()

    def answer(self, options: Json, variables: Json) -> Json:
        if not {"subjects", "observed_at"} <= options["look"].keys():
            raise BadSetting("look is not what ovs_stale_info returns for a host with Open vSwitch.")
        questions = PortQuerySettings({**options, "host_names": [name for name in options["host_names"] if name]})
        return {"answers": to_json(ask(questions))}
