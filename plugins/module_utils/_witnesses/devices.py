"""The host's network devices. A row whose device exists is about to get a number."""

import glob
import re
import socket
from typing import AbstractSet, List, Mapping, Optional

from .._core.look import PORT_ARRIVING, YES, Answer, Testimony, Witness
from .._core.snapshot import Row, Snapshot

_LISTED = re.compile(r"^[0-9]+: ([^:@\s]+)(?:@\S+)?: <(?:.* master (\S+))?", re.MULTILINE)


class DeviceList(Testimony):
    def __init__(self, masters: Mapping[str, str], bridge: str) -> None:
        """`masters` has every device, with the Linux bridge that it is in."""
        self._masters = masters
        # In another network namespace than the switch, every device would look gone.
        self._sees_the_switch = bridge in masters

    def expects(self, row: Row) -> Optional[Answer]:
        arriving = row.name in self._masters and not row.is_live
        return Answer(YES, PORT_ARRIVING(name=row.name)) if arriving else None

    def has_device(self, name: str) -> Optional[bool]:
        return name in self._masters if self._sees_the_switch else None

    def members_of(self, linux_bridge: str) -> Optional[AbstractSet[str]]:
        return {name for name, master in self._masters.items() if master == linux_bridge} or None

    def gaps(self) -> List[str]:
        gap = "Not checked: whether ports still have their devices, because the switch's own are not in sight."
        return [] if self._sees_the_switch else [gap]


def from_listing(ip_address: str, bridge: str) -> DeviceList:
    return DeviceList(dict(_LISTED.findall(ip_address)), bridge)


class Devices(Witness):
    def ask(self, snapshot: Snapshot) -> Testimony:
        masters = {name: "" for _index, name in socket.if_nameindex()}
        for path in glob.glob("/sys/class/net/qbr*/brif/*"):
            master, _brif, name = path.split("/")[-3:]
            masters[name] = master
        return DeviceList(masters, snapshot.bridge)
