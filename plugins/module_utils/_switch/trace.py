"""Reads what `ovs-appctl ofproto/trace` prints: the switch's own account of a packet."""

import re
from typing import List, NamedTuple

from .._model import tables as t

_BRIDGE = re.compile(r'\s*bridge\("(.*)"\)')
_TABLE = re.compile(r"\s*([0-9]+)\. (.*?)(?:, cookie \S+)?$")
_OUTPUT = re.compile(r"output:([0-9]+)$")
# Where a filter drops a new connection that none of its rules allows.
_RULE_TABLES = (t.FW_RULES_EGRESS, t.FW_RULES_INGRESS, t.RULES_EGRESS, t.RULES_INGRESS)


class Hop(NamedTuple):
    bridge: str
    table: int
    rule: str
    actions: List[str]

    @property
    def is_dead_end(self) -> bool:
        """A flood goes on to its other tunnels."""
        missing = sum("Nonexistent output port" in action for action in self.actions)
        tunnels = sum(bool(_OUTPUT.match(action)) for action in self.actions) if self.table == t.FLOOD_TO_TUN else 0
        return missing >= max(tunnels, 1)


class Trace:
    def __init__(self, text: str) -> None:
        self.hops: List[Hop] = []
        bridge = ""
        for line in text.splitlines():
            entered, table = _BRIDGE.match(line), _TABLE.match(line)
            if entered:
                bridge = entered.group(1)
            elif table:
                self.hops.append(Hop(bridge, int(table.group(1)), table.group(2), []))
            elif self.hops and line.startswith(" "):
                self.hops[-1].actions.append(line.strip())
        self.dead_ends = [hop for hop in self.hops if hop.is_dead_end]

    def on(self, bridge: str) -> List[Hop]:
        return [hop for hop in self.hops if hop.bridge == bridge]

    def outputs(self, bridge: str) -> List[int]:
        found = (_OUTPUT.match(action) for hop in self.on(bridge) for action in hop.actions)
        return [int(each.group(1)) for each in found if each]

    def is_switched(self, bridge: str) -> bool:
        """Left to ordinary MAC learning, or answered by the agent itself."""
        return any(action.startswith(("NORMAL", "CONTROLLER")) for hop in self.on(bridge) for action in hop.actions)

    def leaves(self, bridge: str) -> bool:
        return self.is_switched(bridge) or bool(self.outputs(bridge))

    def last(self, bridge: str) -> Hop:
        """Where its fate on this bridge was decided."""
        hops = [hop for hop in self.on(bridge) if hop.table != t.DROPPED_TRAFFIC]
        return hops[-1] if hops else Hop(bridge, 0, "No match.", [])

    def is_filtered(self, bridge: str) -> bool:
        last = self.last(bridge)
        return not self.leaves(bridge) and last.table in _RULE_TABLES and "reg5=" in last.rule

    def ending(self, bridge: str) -> str:
        hop = self.dead_ends[0] if self.dead_ends else self.last(bridge)
        what = "is sent to a port that does not exist" if self.dead_ends else "is dropped"
        return f"{what} in table {hop.table} of {hop.bridge} ({hop.rule.rstrip('.')})"
