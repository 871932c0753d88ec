"""The host's network devices. A row whose device exists is about to get a number."""

import os
from typing import AbstractSet, Optional

from .._core.look import PORT_ARRIVING, YES, Answer, Testimony, Witness
from .._core.snapshot import Row, Snapshot


class DeviceList(Testimony):
    def __init__(self, names: AbstractSet[str]) -> None:
        self._names = names

    def expects(self, row: Row) -> Optional[Answer]:
        return Answer(YES, PORT_ARRIVING(name=row.name)) if row.name in self._names else None


class Devices(Witness):
    def ask(self, snapshot: Snapshot) -> Testimony:
        return DeviceList({name.decode("utf-8", "replace") for name in os.listdir(b"/sys/class/net")})
