"""A libvirt domain, as far as its network goes."""

from typing import FrozenSet, NamedTuple, Optional, Sequence

from .snapshot import Row


class Interface(NamedTuple):
    mac: str
    device: str
    row_name: str  # Empty where it needs no row, as with SR-IOV.
    port_id: str = ""
    ips: Sequence[str] = ()


class Domain(NamedTuple):
    uuid: str
    name: str
    running: Optional[bool]
    claims: FrozenSet[str]  # The MACs, port ids and device names of its interfaces.
    interfaces: Sequence[Interface] = ()
    display_name: str = ""
    paused: bool = False  # As Nova starts it, until the agent has wired its ports.

    def has(self, row: Row) -> bool:
        return not self.claims.isdisjoint(claimed_as(row))

    def row_for(self, interface: Interface) -> Row:
        """What an interface's row would be."""
        ids = {"attached-mac": interface.mac, "iface-id": interface.port_id, "vm-uuid": self.uuid}
        return Row("", interface.row_name or interface.device, "", None, ids)


def claimed_as(row: Row) -> Sequence[str]:
    # With a hybrid plug the domain has the tap and the qbr bridge, and br-int has the qvo.
    return [name.lower() for name in (row.name, "tap" + row.name[3:], "qbr" + row.name[3:], row.port_id, row.mac)]
