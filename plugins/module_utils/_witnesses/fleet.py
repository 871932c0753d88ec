"""What the controller learned of the named VMs from other hosts and from Neutron. It only lends names."""

from typing import Any, Mapping, Sequence

from .._findings.look import Evidence, Witness
from .._model.directory import read_port
from .._model.snapshot import Snapshot


class KnownVms(Evidence):
    def __init__(self, given: Sequence[Mapping[str, Any]]) -> None:
        self.vm_ports = [read_port(port) for port in given]


class Fleet(Witness):
    def ask(self, snapshot: Snapshot) -> Evidence:
        return KnownVms(self.settings.known_vms)
