"""The subnets of the routers on this host, which only their namespaces show."""

import re
from collections import defaultdict
from typing import Dict, List

from .._findings.look import Evidence
from .._model.snapshot import Snapshot
from .._paths.dvr import Dvr
from .._settings.groups import WitnessSettings
from .._system.runner import CommandFailed, Runner

_PREFIX = re.compile(r"^[0-9]+: (qr-\S+) +inet6? (\S+/[0-9]+) .*scope global", re.MULTILINE)


def _has_unrouted_vm(snapshot: Snapshot) -> bool:
    """Entering every namespace is slow, and matters only where a VM beside a distributed router lacks its flows."""
    routers = [row for row in snapshot.rows if row.name.startswith("qr-")]
    if not routers:
        return False
    dvr = Dvr(snapshot)
    tags = {row.tag for row in routers if row.mac in dvr.gateway_macs}
    return any(row.serves_a_vm and row.tag in tags and not dvr.serves(row, row.mac) for row in snapshot.rows)


def ask(settings: WitnessSettings, snapshot: Snapshot) -> Evidence:
    evidence = Evidence()
    if _has_unrouted_vm(snapshot):
        prefixes: Dict[str, List[str]] = defaultdict(list)
        try:
            listing = Runner(settings.timeout).run(["ip", "-all", "netns", "exec", "ip", "-o", "address"])
        except CommandFailed:  # The finding then says that the subnet is not known.
            return evidence
        for name, prefix in _PREFIX.findall(listing):
            prefixes[name].append(prefix)
        evidence.router_prefixes = dict(prefixes)
    return evidence
