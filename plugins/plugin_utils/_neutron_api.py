"""Asks Neutron about one host's findings. Whatever goes wrong, the answer is never "the port is gone"."""

import contextlib
from typing import Any, Dict, Iterator, List, Optional, Sequence, Set

from ..module_utils._core import names as vm_names
from ..module_utils._core.directory import VmPort
from ._settings import Credentials, Questions

BATCH = 100  # Ids in one URL; proxies commonly allow 8 KB.
FIELDS = [
    "id",
    "mac_address",
    "device_id",
    "tenant_id",
    "project_id",
    "binding:host_id",
    "binding:profile",
    "binding:vif_type",
    "admin_state_up",
    "network_id",
    "fixed_ips",
]

# Unless clouds.yaml says otherwise. A load balancer answers so while an API server restarts.
RETRIES = {"connect_retries": 2, "status_code_retries": 2, "retriable_status_codes": [502, 503, 504]}
_PLAINER = {"DiscoveryFailure": "ConnectFailure (no OpenStack API answers at that address)"}

Port = Any  # openstacksdk's, which is imported only when Neutron is asked.


class NoWitness(Exception):
    """Its message is safe to log."""


def _short(host: str) -> str:
    return host.lower().split(".")[0]


class NeutronApi:
    _is_system_scoped = False

    def __init__(self, cloud: Optional[str], timeout: int, admin_role: str) -> None:
        try:
            import openstack
        except ImportError as error:
            raise NoWitness("openstacksdk is not installed on the controller") from error
        region = openstack.config.get_cloud_region(cloud=cloud or None, api_timeout=timeout)
        region.config = {**RETRIES, **region.config}
        auth = region.get_auth()
        # Other roles are shown their own project's ports alone, with no sign that any are left out.
        if hasattr(auth, "get_access"):
            access = auth.get_access(region.get_session())
            self._is_system_scoped = access.system_scoped
            if admin_role.lower() not in {role.lower() for role in access.role_names}:
                raise NoWitness(f"the credentials lack the role {admin_role}, so they cannot see every project's ports")
        self._network = openstack.connection.Connection(config=region).network

    def require_host(self, names: Sequence[str]) -> None:
        """Only an administrator is shown agents, and only the right cloud knows this host."""
        if any(agent.host in names for agent in self._network.agents(host=list(names))):
            return
        advice = "Check the cloud, the role and neutron_ovs_neutron_host"
        if self._is_system_scoped:
            advice = "A Neutron that enforces scopes shows agents only to credentials that are scoped to a project"
        raise NoWitness(f"it shows no agent on {' or '.join(names)}. {advice}")

    def ports(self, field: str, values: Sequence[str], **filters: Any) -> Iterator[Port]:
        for start in range(0, len(values), BATCH):
            for port in self._network.ports(fields=FIELDS, **{field: values[start : start + BATCH]}, **filters):
                if port.binding_host_id is None:
                    raise NoWitness("the credentials may not see where ports are bound")
                yield port

    def bound_on(self, hosts: Sequence[str], port_ids: Sequence[str]) -> Set[str]:
        """Unlike the field of that name, this filter also fits the inactive binding of a migration's target."""
        return {port.id for port in self.ports("id", port_ids, **{"binding:host_id": list(hosts)})}

    def named(self, name: str) -> List[VmPort]:
        floating: List[str] = []
        if vm_names.is_address(name):
            ports = list(self.ports("fixed_ips", [f"ip_address={name}"]))
            floating = [] if ports else [each.port_id for each in self._network.ips(floating_ip_address=name)]
            ports += self.ports("id", list(filter(None, floating)))
        elif vm_names.UUID.fullmatch(name):
            ports = list(self.ports("id", [name])) or list(self.ports("device_id", [name]))
        else:
            ports = list(self.ports("mac_address", [name])) if vm_names.MAC.fullmatch(name) else []
        return [
            VmPort(
                port.mac_address.lower(),
                port.id,
                port.device_id,
                port.network_id,
                [each["ip_address"] for each in port.fixed_ips],
                [name] if floating else [],
                port.binding_host_id,
            )
            for port in ports
        ]


@contextlib.contextmanager
def _api(credentials: Credentials) -> Iterator[NeutronApi]:
    try:
        yield NeutronApi(credentials.cloud, credentials.timeout, credentials.admin_role)
    except NoWitness:
        raise
    except Exception as error:
        # The libraries' messages may quote clouds.yaml or a URL with a password, so only the kind is passed on.
        status = getattr(error, "status_code", None) or getattr(error, "http_status", None)
        kind = _PLAINER.get(type(error).__name__, type(error).__name__) + (f" (HTTP {status})" if status else "")
        raise NoWitness(f"{kind}; try the same credentials with `openstack port list`") from None


def look_up(credentials: Credentials, names: Sequence[str]) -> List[VmPort]:
    """Raises NoWitness."""
    with _api(credentials) as api:
        return [port for name in sorted(vm_names.normal(names)) for port in api.named(name)]


def _describe(
    api: NeutronApi, host_names: Sequence[str], port_ids: Sequence[str], macs: Sequence[str]
) -> List[Dict[str, Any]]:
    api.require_host(host_names)
    here = set(map(_short, host_names))
    of_rows = {port.id: port for port in api.ports("id", port_ids)}
    known_macs = {port.mac_address for port in of_rows.values()}
    of_flows = {port.id: port for port in api.ports("mac_address", [mac for mac in macs if mac not in known_macs])}
    ports = {**of_flows, **of_rows}
    expected = {
        port.id
        for port in ports.values()
        if here & {_short(port.binding_host_id), _short((port.binding_profile or {}).get("migrating_to") or "")}
    }
    expected |= api.bound_on(host_names, [identity for identity in of_rows if identity not in expected])
    return [
        {
            "id": port.id,
            "mac": port.mac_address.lower(),
            "instance_id": port.device_id,
            "project_id": port.project_id or port.tenant_id,
            "host": port.binding_host_id,
            "expected_here": port.id in expected,
            "admin_state_up": port.is_admin_state_up,
            "vif_type": port.binding_vif_type or "",
        }
        for port in ports.values()
    ]


def ask(questions: Questions) -> Dict[str, Any]:
    look = questions.look or {}
    subjects = look["subjects"]
    answers = {"as_of": look["observed_at"], "error": "", "asked_port_ids": [], "asked_macs": [], "ports": []}
    seen_by_host = [look.get("hostname"), look.get("agent", {}).get("neutron_host")]
    host_names = sorted({str(name) for name in [*questions.host_names, *seen_by_host] if name})
    try:
        with _api(questions) as api:
            ports = _describe(api, host_names, subjects["port_ids"], subjects["macs"])
    except NoWitness as error:
        return {**answers, "error": str(error)}
    return {**answers, "asked_port_ids": subjects["port_ids"], "asked_macs": subjects["macs"], "ports": ports}
