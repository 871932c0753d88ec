"""What Neutron's API says of a host's ports. The controller fetches the fields that NeutronPort declares."""

from typing import NamedTuple, Optional, Sequence


class NeutronPort(NamedTuple):
    id: str
    mac: str
    expected_here: bool  # It is bound here, or migrates here.
    instance_id: str = ""
    project_id: str = ""
    host: str = ""
    admin_state_up: Optional[bool] = None
    vif_type: str = ""
    device_owner: str = ""
    status: str = ""
    is_migrating: bool = False  # It is expected here, but its active binding is elsewhere.

    @property
    def is_bound_elsewhere(self) -> bool:
        return bool(self.host) and not self.expected_here


_WORKED_OUT = ("expected_here", "is_migrating")
_RENAMED = {"mac": "mac_address", "instance_id": "device_id", "host": "binding:host_id", "vif_type": "binding:vif_type"}
API_NAMES = {field: _RENAMED.get(field, field) for field in NeutronPort._fields if field not in _WORKED_OUT}


class NeutronReply(NamedTuple):
    as_of: float  # The host's own clock at its first look, so skew against the controller does not matter.
    ports: Sequence[NeutronPort]
    asked_port_ids: Sequence[str]  # Less those of ports with no active binding.
    asked_macs: Sequence[str] = ()
    host: str = ""  # Neutron's name for this host.
    error: str = ""  # Why Neutron could not be asked, or is not believed.
