"""Runs on the controller, so that credentials never reach a host."""

from typing import Any, Dict, Optional

from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase

from ..module_utils._base.errors import BadSetting
from ..module_utils._base.json_form import to_json
from ..module_utils._module.options import argument_spec
from ..plugin_utils._neutron_api import ask
from ..plugin_utils._run.groups import PortQuerySettings

OPTIONS = argument_spec(PortQuerySettings)


class ActionModule(ActionBase):
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: Optional[Dict[str, Any]] = None) -> Dict[str, Any]:
        result = super().run(tmp, task_vars)
        options = self.validate_argument_spec(OPTIONS)[1]
        if not {"subjects", "observed_at"} <= options["look"].keys():
            raise AnsibleActionFail("look is not what ovs_stale_info returns for a host with Open vSwitch.")
        try:
            questions = PortQuerySettings({**options, "host_names": [name for name in options["host_names"] if name]})
        except BadSetting as error:
            raise AnsibleActionFail(str(error)) from error
        return {**result, "changed": False, "answers": to_json(ask(questions))}
