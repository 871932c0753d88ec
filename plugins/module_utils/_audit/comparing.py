"""Adds to a look how its ports' firewalls compare with Neutron's rules."""

from typing import Optional, Sequence

from .._findings.finding import Finding
from .._findings.look import Look
from .._firewall.comparison import compare
from .._firewall.firewalls import Firewalls
from .._model import parts
from .._model.l2population import tunnelled_networks
from .._paths.proof import Tracer
from .._results.audit import ToCompare


def compare_firewalls(look: Look, tracer: Tracer) -> None:
    """A port that is down, closed or another host's has no packets to filter."""
    intent = look.intent
    if intent is None or not look.unseen.keys().isdisjoint((parts.AGENT, parts.WHOLE_FLOWS, parts.DUMP_END)):
        return
    in_use = []
    for row in (row for row in look.topology.ports if row.is_enabled):
        port, device = look.intended_ports.get(row.port_id), look.topology.device_of(row)
        if port and port.is_up and port.host == intent.host and not port.is_trusted and device and not device.is_closed:
            in_use.append((row, port))
    look.firewalls = Firewalls(look.snapshot, look.wiring, intent, look.driver)
    look.comparison = compare(look.firewalls, in_use, look.paths, tracer)
    look.gaps += look.comparison.gaps


def to_compare(look: Look, findings: Sequence[Finding]) -> Optional[ToCompare]:
    """None if nothing on this host could be compared with Neutron."""
    if parts.AGENT in look.unseen:
        return None
    networks = tunnelled_networks(look.topology, look.agent.has_l2population if look.agent else None)
    suspects = [claim for finding in findings for claim in finding.claims]
    return ToCompare(networks, suspects)
