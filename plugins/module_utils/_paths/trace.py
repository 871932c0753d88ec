"""Reads what `ovs-appctl ofproto/trace` prints: the switch's own account of a packet."""

import re
from typing import Iterator, List, NamedTuple, Optional, Tuple

from .._model import tables as t
from .._model.flow import Flow

Vlans = Tuple[int, ...]  # A frame's tags, the outermost first.

_BRIDGE = re.compile(r'bridge\("(.*)"\)')
_TABLE = re.compile(r"([0-9]+)\. (?:No match.*|(?:(\S+), )?priority ([0-9]+)(?:, cookie (\w+))?)")
_TABLE_NUMBER = re.compile(r"\n *([0-9]+)\. ")
_VLAN = re.compile(r"dl_vlan1?=([0-9]+)")
# Each action whole, save that a clone's end is a token of its own. The deepest, tnl_push, nests five times.
_ARGUMENTS = r"\([^()]*(?:" * 5 + r"\([^()]*\)" + r"[^()]*)*\)" * 5
_DATAPATH_ACTION = re.compile(rf"clone\(|\)|\w+(?:{_ARGUMENTS})?")
_TUNNEL = re.compile(
    r"\n +(?:(?:set_field:|load:)(\w+)->(?:tun_id|NXM_NX_TUN_ID)|set_tunnel(?:64)?:(\w+)"
    r"|output:([0-9]+)\n +-> output to \w+ tunnel)"
)
_AFTERTHOUGHTS = (t.ACCEPTED_INGRESS_TRAFFIC, t.DROPPED_TRAFFIC)  # The packet's fate is settled before these.


class Hop(NamedTuple):
    """One table that the packet passed. Where no flow matched, the flow has the priority -1."""

    bridge: str
    flow: Flow
    remarks: List[str]

    @property
    def is_switched(self) -> bool:
        return "NORMAL" in self.flow.actions

    @property
    def is_dead_end(self) -> bool:
        """A flood goes on to its other tunnels."""
        missing = sum("Nonexistent output port" in remark for remark in self.remarks)
        return missing >= max(len(self.flow.outputs) if self.flow.table == t.FLOOD_TO_TUN else 0, 1)

    @property
    def fate(self) -> str:
        """Of a packet that ends here."""
        return "is sent to a port that does not exist" if self.is_dead_end else "is dropped"

    @property
    def place(self) -> str:
        rule = "where no flow matches" if self.flow.priority < 0 else f"at `{self.flow.selector.partition(',')[2]}`"
        return f"in table {self.flow.table} of {self.bridge}, {rule}"


TUNNEL, BOND = -1, -2  # A tunnel of the userspace datapath, and a bond whose member a hash picks.


class Output(NamedTuple):
    """A copy of the packet that leaves by a port of the datapath."""

    port: int  # Or one of the two above.
    vlans: Vlans
    source_mac: str  # Empty unless the switch has rewritten it.


def _outputs(actions: str, vlans: Vlans) -> Iterator[Output]:
    """What a clone does to the packet ends with the clone. What follows tnl_push is done to the tunnel's packet."""
    source, is_wrapped = "", False
    saved: List[Tuple[Vlans, str, bool]] = []
    for action in _DATAPATH_ACTION.findall(actions):
        if action.isdigit():
            if not is_wrapped:
                yield Output(int(action), vlans, source)
        elif action == "pop_vlan":
            vlans = vlans[1:]
        elif action.startswith("push_vlan("):
            vlans = (int(action.partition("vid=")[2].partition(",")[0]), *vlans)
        elif action.startswith("set(eth(src="):
            source = action[12:29]
        elif action.startswith("tnl_push(") and not is_wrapped:
            is_wrapped = True
            yield Output(TUNNEL, vlans, source)
        elif action.startswith("hash(") and not is_wrapped:
            yield Output(BOND, vlans, source)
        elif action == "clone(":
            saved.append((vlans, source, is_wrapped))
        elif action == ")" and saved:
            vlans, source, is_wrapped = saved.pop()


class Trace:
    """Most traces pass, and for that the datapath's actions are enough. The hops are read only if someone asks."""

    def __init__(self, text: str, integration_bridge: str) -> None:
        self.text = text
        self._bridge = integration_bridge
        self._hops: Optional[List[Hop]] = None
        self.outputs = self._read_outputs()
        self.tunnelled = self._read_tunnels()

    def _read_outputs(self) -> List[Output]:
        """A packet that goes through conntrack has several passes, each with a flow and actions of its own."""
        found: List[Output] = []
        for each in ("\n" + self.text).split("\nFlow: ")[1:]:
            vlans = tuple(map(int, _VLAN.findall(each, 0, each.find("\n"))))
            found += _outputs(each.rpartition("\nDatapath actions: ")[2].partition("\n")[0], vlans)
        return found

    def _read_tunnels(self) -> List[Tuple[int, int]]:
        """The ofport and the id of each tunnel that it enters. The actions lack those whose neighbour is not cached."""
        found, tunnel_id = [], 0
        for loaded, put, ofport in _TUNNEL.findall(self.text) if " tunnel\n" in self.text else ():
            if ofport:
                found.append((int(ofport), tunnel_id))
            else:
                tunnel_id = int(loaded or put, 0)
        return found

    def visits(self, *tables: int) -> bool:
        """For tables that only the integration bridge has."""
        return any(f"\n{table}. " in self.text or f" {table}. " in self.text for table in tables)

    def priorities_in(self, table: int) -> List[int]:
        """Of the flows that it met there."""
        return [int(each) for each in re.findall(rf"\n *{table}\. .*?priority ([0-9]+)", self.text)]

    @property
    def last_table(self) -> Optional[int]:
        """On whichever bridge."""
        tables = (int(number) for number in reversed(_TABLE_NUMBER.findall(self.text)))
        return next((table for table in tables if table not in _AFTERTHOUGHTS), None)

    @property
    def hops(self) -> List[Hop]:
        if self._hops is None:
            self._hops = self._read_hops()
        return self._hops

    def _read_hops(self) -> List[Hop]:
        """Indentation shows where the packet returns from another bridge. A tunnel's own packet is left out."""
        found: List[Tuple[str, Flow, List[str], List[str]]] = []
        levels: List[Tuple[int, str, Optional[int]]] = []  # The indentation, the bridge and the hop that is open there.
        entered, is_wrapped = "", False
        for line in self.text.splitlines():
            words, level = line.strip(), (len(line) - len(line.lstrip())) // 4
            bridge, table = _BRIDGE.fullmatch(words), _TABLE.fullmatch(words)
            if bridge:
                entered = "\0" if is_wrapped else bridge.group(1)
            elif words == "thaw":  # The heading names the bridge where the trace began, not where it goes on.
                entered, levels = self._bridge, []
            elif table:
                levels = [each for each in levels if each[0] <= level]
                name = entered or (levels[-1][1] if levels else self._bridge)
                number, match, priority, cookie = table.groups("")
                is_miss = not cookie and priority == "0" and match.startswith("reg0=")  # The switch's own hidden flow.
                flow = (
                    Flow(int(number), -1, "", "")
                    if is_miss or not priority
                    else Flow(int(number), int(priority), match, "", int(cookie or "0", 16))
                )
                found.append((name, flow, [], []))
                levels.append((level, name, len(found) - 1))
                entered, is_wrapped = "", False
            elif level and words.strip("-") and not entered:
                index = next((each[2] for each in reversed(levels) if each[0] < level), None)
                if index is not None:
                    _name, _flow, actions, remarks = found[index]
                    (remarks if words[0] in "->" else actions).append(words)
                    is_wrapped = words.startswith("-> tunneling from")
        hops = (Hop(name, flow._replace(actions=",".join(actions)), remarks) for name, flow, actions, remarks in found)
        return [hop for hop in hops if hop.bridge != "\0"]

    @property
    def dead_ends(self) -> List[Hop]:
        return [hop for hop in self.hops if hop.is_dead_end]

    def on(self, bridge: str) -> List[Hop]:
        return [hop for hop in self.hops if hop.bridge == bridge]

    def last(self, *bridges: str) -> Hop:
        """Where its fate was decided, on the first of these bridges that it reached."""
        hops = next(filter(None, map(self.on, bridges)), self.hops)
        deciding = [hop for hop in hops if hop.flow.table not in _AFTERTHOUGHTS or hop.flow.actions not in ("", "drop")]
        return deciding[-1] if deciding else Hop(bridges[-1], Flow(t.LOCAL_SWITCHING, -1, "", ""), [])
