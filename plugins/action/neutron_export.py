"""Saves Neutron's answers on the controller, for sosreports to be compared with."""

import json
from pathlib import Path

from ..module_utils._base.errors import BadSetting
from ..module_utils._base.json_form import Json
from ..module_utils._model.catalog import AGENTS
from ..module_utils._sosreport.saved_answers import SAVED, VERSION, file_name
from ..plugin_utils._neutron_api import listings
from ..plugin_utils._neutron_api.client import NeutronUnavailable, connected
from ..plugin_utils._report.files import replace
from ..plugin_utils._run.action import ControllerAction
from ..plugin_utils._run.groups import NeutronExportSettings


class ActionModule(ControllerAction):
    OPTIONS = NeutronExportSettings.spec()

    def answer(self, options: Json, variables: Json) -> Json:
        settings = NeutronExportSettings(options)
        try:
            with connected(settings) as api:
                resources = listings.whole_cloud(api)
            if not resources[AGENTS]:
                raise NeutronUnavailable("it shows no agent, so these are not an admin's credentials")
            paths = {resource: Path(settings.directory, file_name(resource)).expanduser() for resource in SAVED}
            for resource, path in () if self._task.check_mode else paths.items():
                replace(path, json.dumps({"version": VERSION, resource: resources[resource]}).encode(), 0o600)
        except NeutronUnavailable as error:
            raise BadSetting(f"Neutron's API gave no usable answer, so nothing was saved: {error}.") from error
        except OSError as error:
            raise BadSetting(f"The answers cannot be saved: {error}. Check neutron_ovs_sosreports.") from error
        return {"changed": True, "files": sorted(map(str, paths.values()))}
