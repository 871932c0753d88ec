"""Runs on the controller, so that credentials never reach a host."""

from ansible.utils.display import Display

from ..module_utils._base.json_form import Json
from ..module_utils._model.directory import merged, read_port
from ..plugin_utils._neutron_api.client import NeutronUnavailable
from ..plugin_utils._neutron_api.names import look_up
from ..plugin_utils._run.action import ControllerAction
from ..plugin_utils._run.groups import SearchSettings


class ActionModule(ControllerAction):
    OPTIONS = SearchSettings.spec()

    def answer(self, options: Json, variables: Json) -> Json:
        search = SearchSettings(options)
        ports = [read_port(port) for answer in search.found for port in answer.get("ports", ())]
        try:
            ports += look_up(search, [*search.names, *(port.port_id for port in ports)]) if search.ask_neutron else []
        except NeutronUnavailable as error:
            Display().warning(f"Neutron's API could not be asked for the VM's names: {error}")
        return {"known_vms": [port._asdict() for port in merged(ports)]}
