"""What Neutron's API says of the ports that a host has or had."""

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


class NeutronReply(NamedTuple):
    as_of: float  # By the host's own clock, so that skew against the controller does not matter.
    ports: Sequence[NeutronPort]
    asked_port_ids: Sequence[str]  # Less those of ports with no active binding.
    asked_macs: Sequence[str] = ()
    host: str = ""  # Neutron's name for this host.
    error: str = ""  # Why Neutron could not be asked, or is not believed.
