"""Runs on the controller, so that credentials never reach a host."""

from typing import Any, Dict, Optional

from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._base.errors import BadSetting
from ..module_utils._model.directory import merged, read_port
from ..module_utils._module.options import argument_spec
from ..plugin_utils._neutron_api import NeutronUnavailable, look_up
from ..plugin_utils._run.groups import SearchSettings

OPTIONS = argument_spec(SearchSettings)


class ActionModule(ActionBase):
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: Optional[Dict[str, Any]] = None) -> Dict[str, Any]:
        result = super().run(tmp, task_vars)
        try:
            search = SearchSettings(self.validate_argument_spec(OPTIONS)[1])
        except BadSetting as error:
            raise AnsibleActionFail(str(error)) from error
        ports = [read_port(port) for answer in search.found for port in answer.get("ports", ())]
        try:
            ports += look_up(search, [*search.names, *(port.port_id for port in ports)]) if search.ask_neutron else []
        except NeutronUnavailable as error:
            Display().warning(f"Neutron's API could not be asked for the VM's names: {error}")
        return {**result, "changed": False, "known_vms": [port._asdict() for port in merged(ports)]}
