"""Adds the switch's traces to a look."""

from typing import Optional, Sequence

from .._base.text import listed
from .._findings.look import Look
from .._model import parts
from .._paths.proof import Scope, Tracer, Untraceable, prove


def trace_paths(look: Look, tracer: Tracer, vms: Optional[Sequence[str]], earlier: Optional[Look] = None) -> None:
    """Of all ports, or only of those that `vms` names."""
    unseen = look.unseen
    look.untraced = unseen.get(parts.WHOLE_FLOWS) or unseen.get(parts.AGENT) or ""
    if not look.untraced:
        macs = None if vms is None else look.directory.widened(vms)
        scope = Scope(look.agent.has_l2population if look.agent else None, macs)
        before = (earlier.snapshot, earlier.paths) if earlier else None
        try:
            look.paths = prove(look.snapshot, look.topology, look.wiring, tracer, scope, before)
        except Untraceable as cause:
            look.untraced = str(cause)
    if look.paths.unanswered:
        look.gaps.append(f"Not checked: {look.paths.unanswered} paths (not traced), because the switch refused them.")
    nameless = [row.name for row in look.topology.ports if row.is_enabled and not row.mac]
    if nameless and not look.untraced:
        look.gaps.append(f"Not checked: the paths of {listed(nameless)} (not traced), because no MAC is known.")
