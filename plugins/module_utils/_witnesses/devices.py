"""The host's network devices. A row whose device exists is about to get a number."""

import glob
import re
import socket
from typing import AbstractSet, Mapping, Optional

from .._findings.look import PORT_ARRIVING, YES, Answer, Evidence
from .._model.snapshot import Row, Snapshot
from .._settings.groups import WitnessSettings

_LISTED = re.compile(r"^[0-9]+: ([^:@\s]+)(?:@\S+)?:(?=\s)", re.MULTILINE)
_MASTER = re.compile(r"[^/]*?master(\S+?)state")
_OUT_OF_SIGHT = "Not checked: whether ports still have their devices, because no list of the host's devices was seen."


class DeviceList(Evidence):
    def __init__(self, masters: Mapping[str, str], bridge: str) -> None:
        """`masters` has every device, with the Linux bridge that it is in."""
        self._masters = masters
        # In another network namespace than the switch, every device would look gone.
        self._sees_the_switch = bridge in masters
        if not self._sees_the_switch:
            self.gaps = [_OUT_OF_SIGHT]

    def expects(self, row: Row) -> Optional[Answer]:
        arriving = row.name in self._masters and not row.is_live
        return Answer(YES, PORT_ARRIVING(name=row.name)) if arriving else None

    def has_device(self, name: str) -> Optional[bool]:
        return name in self._masters if self._sees_the_switch else None

    def members_of(self, linux_bridge: str) -> Optional[AbstractSet[str]]:
        return {name for name, master in self._masters.items() if master == linux_bridge} or None


class _KernelListing(DeviceList):
    def has_device(self, name: str) -> Optional[bool]:
        """The kernel datapath takes a port's number when its device goes, so this list would be cut or older."""
        return super().has_device(name) or None


def from_listing(ip_address: str, bridge: str) -> DeviceList:
    pieces = _LISTED.split(ip_address)
    # A paste may be wrapped anywhere, so spaces tell nothing.
    found = (_MASTER.match("".join(details[:500].split())) for details in pieces[2::2])
    masters = {name: master.group(1) if master else "" for name, master in zip(pieces[1::2], found)}
    return (_KernelListing if "ovs-system" in masters and "ovs-netdev" not in masters else DeviceList)(masters, bridge)


def ask(_settings: WitnessSettings, snapshot: Snapshot) -> Evidence:
    masters = {name: "" for _index, name in socket.if_nameindex()}
    for path in glob.glob("/sys/class/net/qbr*/brif/*"):
        master, _brif, name = path.split("/")[-3:]
        masters[name] = master
    return DeviceList(masters, snapshot.bridge)
