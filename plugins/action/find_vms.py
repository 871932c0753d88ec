"""Runs on the controller, so that credentials never reach a host."""

from ansible.utils.display import Display

from ..module_utils._base.json_form import Json, to_json
from ..module_utils._model.directory import merged, read_port
from ..plugin_utils._neutron_api.client import NeutronUnavailable
from ..plugin_utils._neutron_api.routes import Lookup, look_up
from ..plugin_utils._run import fleet
from ..plugin_utils._run.action import ControllerAction
from ..plugin_utils._run.groups import SearchSettings


class ActionModule(ControllerAction):
    OPTIONS = SearchSettings.spec()

    def answer(self, options: Json, variables: Json) -> Json:
        search = SearchSettings(options)
        ports = [read_port(port) for answer in search.found for port in answer.get("ports", ())]
        known = Lookup([])
        try:
            if search.ask_neutron:
                known = look_up(search, search.names, ports, search.vm, search.peer)
        except NeutronUnavailable as error:
            Display().warning(f"Neutron's API could not be asked for the VM's names: {error}")
        route, live = known.route, {each for answer in search.found for each in answer.get("ports_to_ask_about", ())}
        routers = {leg.subject for leg in route.legs} if route else set()
        receivers = [
            port
            for port in known.ports
            if route and port.port_id in route.receiver_ids and port.instance_id not in routers
        ]
        return {
            "known_vms": [port._asdict() for port in merged([*ports, *known.ports])],
            "route": to_json(route) or {},
            "hosts": fleet.called(route.hosts, search.among, variables["hostvars"]) if route and search.among else [],
            # It may then run on a host that Neutron does not name.
            "is_astray": any(port.port_id not in live for port in receivers),
        }
