"""Asks Neutron about one host's ports. Whatever goes wrong, the answer is never "the port is gone"."""

import contextlib
from typing import Any, Iterator, List, Mapping, Sequence, Set

from ..module_utils._base import names as vm_names
from ..module_utils._model.directory import VmPort
from ..module_utils._model.neutron import API_NAMES, NeutronPort, NeutronReply
from ._run.groups import CredentialSettings, PortQuerySettings

BATCH = 100  # Ids in one URL; proxies commonly allow 8 KB.
FIELDS = [*API_NAMES.values(), "tenant_id", "binding:profile", "network_id", "fixed_ips"]

# Unless clouds.yaml says otherwise. A load balancer answers so while an API server restarts.
RETRIES = {"connect_retries": 2, "status_code_retries": 2, "retriable_status_codes": [502, 503, 504]}
_PLAINER = {"DiscoveryFailure": "ConnectFailure (no OpenStack API answers at that address)"}

Port = Any  # openstacksdk's, which is imported only when Neutron is asked.


class NeutronUnavailable(Exception):
    """Neutron cannot be asked, or is not to be believed. The message is safe to log."""


def _short(host: str) -> str:
    return host.lower().split(".")[0]


def _wait_when_throttled(session: Any, longest: int) -> None:
    """Below openstacksdk, whose own retries leave out Keystone and ignore Retry-After."""
    from urllib3.util import Retry

    class Patient(Retry):
        def parse_retry_after(self, retry_after: str) -> float:
            return min(super().parse_retry_after(retry_after), longest)

    for adapter in session.adapters.values():
        adapter.max_retries = Patient(
            total=4, connect=0, read=False, other=0, allowed_methods=None,
            status_forcelist=[429], backoff_factor=0.5, raise_on_status=False,
        )  # fmt: skip


def _require_bindings(ports: Sequence[Port]) -> None:
    """Neutron leaves out a binding that is hidden by its policy, or is not active. Only a VM's can be inactive."""
    are_of_vms = all((port.device_owner or "").startswith("compute:") for port in ports)
    if all(port.binding_host_id is None for port in ports) and not are_of_vms:
        raise NeutronUnavailable("the credentials may not see where ports are bound")


def _as_vm_port(port: Port, labels: Sequence[str]) -> VmPort:
    ips, host = [each["ip_address"] for each in port.fixed_ips], port.binding_host_id or ""
    return VmPort(port.mac_address.lower(), port.id, port.device_id, port.network_id, ips, labels, host)


class NeutronApi:
    _is_system_scoped = False

    def __init__(self, cloud: Any, timeout: int, admin_role: str) -> None:
        try:
            import openstack
        except ImportError as error:
            raise NeutronUnavailable("openstacksdk is not installed on the controller") from error
        arguments = cloud if isinstance(cloud, Mapping) else {"cloud": cloud or None}
        region = openstack.config.get_cloud_region(**{"api_timeout": timeout, **arguments})
        region.config = {**RETRIES, **region.config}
        _wait_when_throttled(region.get_session().session, timeout)
        auth = region.get_auth()
        # Other roles are shown their own project's ports alone, with no sign that any are left out.
        if hasattr(auth, "get_access"):
            access = auth.get_access(region.get_session())
            self._is_system_scoped = access.system_scoped
            if admin_role.lower() not in {role.lower() for role in access.role_names}:
                raise NeutronUnavailable(
                    f"the credentials lack the role {admin_role}, so they cannot see every project's ports"
                )
        self._network = openstack.connection.Connection(config=region).network

    def name_of_host(self, names: Sequence[str]) -> str:
        """The first name that a live agent has, or else any. Only an administrator of the right cloud is shown one."""
        agents = [agent for agent in self._network.agents(host=list(names)) if agent.host in names]
        if agents:
            return str(min(agents, key=lambda agent: (not agent.is_alive, names.index(agent.host))).host)
        advice = "Check the cloud, the role and neutron_ovs_neutron_host"
        if self._is_system_scoped:
            advice = "A Neutron that enforces scopes shows agents only to credentials that are scoped to a project"
        raise NeutronUnavailable(f"it shows no agent on {' or '.join(names)}. {advice}")

    def ports(self, field: str, values: Sequence[str], **filters: Any) -> Iterator[Port]:
        for start in range(0, len(values), BATCH):
            yield from self._network.ports(fields=FIELDS, **{field: values[start : start + BATCH]}, **filters)

    def bound_on(self, hosts: Sequence[str], port_ids: Sequence[str]) -> Set[str]:
        """Unlike the field of that name, this filter also fits the inactive binding of a migration's target."""
        return {port.id for port in self.ports("id", port_ids, **{"binding:host_id": list(hosts)})}

    def named(self, name: str) -> List[VmPort]:
        floating: List[str] = []  # The ids of the ports behind it.
        if vm_names.is_address(name):
            # A floating IP is the fixed IP of a port of its own, which is on no host.
            holders = list(self.ports("fixed_ips", [f"ip_address={name}"]))
            ports = [port for port in holders if port.device_owner != "network:floatingip"]
            if len(ports) < len(holders) or not holders:
                floating = [each.port_id for each in self._network.ips(floating_ip_address=name) if each.port_id]
            ports += self.ports("id", floating)
        elif vm_names.UUID.fullmatch(name):
            ports = list(self.ports("id", [name])) or list(self.ports("device_id", [name]))
        else:
            ports = list(self.ports("mac_address", [name])) if vm_names.MAC.fullmatch(name) else []
        return [_as_vm_port(port, [name] if port.id in floating else []) for port in ports]


@contextlib.contextmanager
def _api(credentials: CredentialSettings) -> Iterator[NeutronApi]:
    try:
        yield NeutronApi(credentials.cloud, credentials.timeout, credentials.admin_role)
    except NeutronUnavailable:
        raise
    except Exception as error:
        # The libraries' messages may quote clouds.yaml or a URL with a password, so only the kind is passed on.
        status = getattr(error, "status_code", None) or getattr(error, "http_status", None)
        kind = _PLAINER.get(type(error).__name__, type(error).__name__) + (f" (HTTP {status})" if status else "")
        raise NeutronUnavailable(f"{kind}; try the same credentials with `openstack port list`") from None


def look_up(credentials: CredentialSettings, names: Sequence[str]) -> List[VmPort]:
    """Raises NeutronUnavailable."""
    with _api(credentials) as api:
        return [port for name in sorted(vm_names.normal(names)) for port in api.named(name)]


def _as_model(port: Port, is_bound_here: bool, is_expected: bool) -> NeutronPort:
    given = port.to_dict(original_names=True, computed=False, ignore_none=True)
    fields = {field: given[name] for field, name in API_NAMES.items() if name in given}
    fields.update(mac=port.mac_address.lower(), project_id=port.project_id or port.tenant_id or "")
    # A router's port may be bound on several hosts for good.
    is_migrating = is_expected and not is_bound_here and not (port.device_owner or "").startswith("network:")
    return NeutronPort(expected_here=is_expected, is_migrating=is_migrating, **fields)


def _fill(api: NeutronApi, host_names: Sequence[str], reply: NeutronReply) -> NeutronReply:
    """Answers the questions that this empty reply lists."""
    host = api.name_of_host(host_names)
    by_id = {port.id: port for port in api.ports("id", reply.asked_port_ids)}
    known_macs = {port.mac_address for port in by_id.values()}
    by_mac = api.ports("mac_address", [mac for mac in reply.asked_macs if mac not in known_macs])
    ports = list({**{port.id: port for port in by_mac}, **by_id}.values())
    _require_bindings(ports)
    here = set(map(_short, host_names))
    bound = {port.id for port in ports if _short(port.binding_host_id or "") in here}
    arriving = {port.id for port in ports if _short((port.binding_profile or {}).get("migrating_to") or "") in here}
    expected = bound | arriving
    # After a failed migration nobody knows where such a port belongs. Without an answer, its row is held.
    unsettled = {port.id for port in ports if port.binding_host_id is None}
    expected |= api.bound_on(host_names, sorted({*by_id, *unsettled} - expected))
    return reply._replace(
        host=host,
        ports=[_as_model(port, port.id in bound, port.id in expected) for port in ports],
        asked_port_ids=[identity for identity in reply.asked_port_ids if identity not in unsettled],
    )


def ask(questions: PortQuerySettings) -> NeutronReply:
    """About the look's findings, and the live ports that it names for Neutron."""
    look = questions.look or {}
    port_ids = sorted({*look["subjects"]["port_ids"], *look.get("ports_to_ask_about", ())})
    reply = NeutronReply(look["observed_at"], [], port_ids, look["subjects"]["macs"])
    if not port_ids and not reply.asked_macs:
        return reply
    host_names = [look.get("agent", {}).get("neutron_host"), *questions.host_names, look.get("hostname")]
    try:
        with _api(questions) as api:
            return _fill(api, list(dict.fromkeys(str(name) for name in host_names if name)), reply)
    except NeutronUnavailable as error:
        return NeutronReply(reply.as_of, [], [], error=str(error))
