"""Connections that conntrack has marked invalid. The firewall drops them even after a rule allows them again."""

import re
from typing import Iterator, NamedTuple

from .._findings import cures
from .._firewall.fields import protocol_number
from .._model.snapshot import Snapshot
from .._results.why import BROKEN, CONNTRACK, PathStep
from .rules import Probe

_MARKED = re.compile(
    r"^(tcp|udp|sctp),orig=\(src=([0-9a-f.:]+),dst=([0-9a-f.:]+),sport=([0-9]{1,5}),dport=([0-9]{1,5})\)"
    r".*,zone=([0-9]+)\b.*\bmark=1\b",
    re.MULTILINE,
)


class Connection(NamedTuple):
    probe: Probe
    source_port: int
    zone: int

    def step(self, snapshot: Snapshot) -> PathStep:
        source, target, protocol, port = self.probe
        family = "ipv6" if ":" in source else "nw"
        fields = f"ct_{family}_src={source},ct_{family}_dst={target},ct_nw_proto={protocol_number(protocol)}"
        command = (
            f"ovs-appctl dpctl/flush-conntrack zone={self.zone} {fields},ct_tp_src={self.source_port},ct_tp_dst={port}"
        )
        text = (
            f"conntrack has marked the {protocol} connection from {source} port {self.source_port} to {target} port "
            f"{port} as invalid, from a time when no rule allowed it. New connections work, and this one is dropped."
        )
        return PathStep(CONNTRACK, BROKEN, text, cures.ovs(command)._replace(prefix=snapshot.tools))


def marked(table: str, zone: int) -> Iterator[Connection]:
    """`table` is what `dpctl/dump-conntrack` prints."""
    for protocol, source, target, source_port, port, own_zone in _MARKED.findall(table):
        if int(own_zone) == zone:
            yield Connection(Probe(source, target, protocol, int(port)), int(source_port), zone)
