"""Traces several packets in one request, for a bridge with many ports.

For each request, ovs-vswitchd first indexes all ports of its bridge. With 2,000 ports that is five times the work of
the trace itself. So one packet is cloned, and each clone is given the fields of another. Such a request cannot go on
after conntrack, so each later pass is a request of its own. A packet that fails here is traced again alone.
"""

import re
from collections import defaultdict, deque
from typing import Callable, Deque, Dict, Iterable, Iterator, List, NamedTuple, Sequence, Tuple

from .packets import Packet

MANY_PORTS, CLONES = 300, 48

_MOST_PASSES = 5
# The fields in which clones may differ, and their names in an action.
_SETTABLE = {
    **{
        name: name
        for name in ("arp_spa", "arp_sha", "ipv6_src", "ipv6_dst", "nd_target", *(f"reg{n}" for n in range(16)))
    },
    **{"dl_src": "eth_src", "dl_dst": "eth_dst", "nw_src": "ip_src", "nw_dst": "ip_dst"},
}
# Shows in the datapath's actions where those of one clone end. A mark shows only if it differs from the last.
_BOUNDARY = "clone(set_field:0x5eed{:02x}->pkt_mark,output:LOCAL)"
_AT_BOUNDARY = re.compile(r"set\(skb_mark\(0x5eed.*?,[0-9]+(?![^,])")
_CLONE, _END_OF_CLONE = "\n    clone(load:", "\n    clone(set_field:0x5eed"
_RESUMED = re.compile(r"\nFlow: recirc_id=\w+,ct_state=[^,]*,(.*)")
_RESUMES_AT = re.compile(r"will be resumed at table ([0-9]+)")


class Pass(NamedTuple):
    packet: int  # Its place among all.
    fields: str
    states: Sequence[str]  # What conntrack says after this pass, and after each that follows.
    table: int = 0


def _as_clone(each: Pass) -> Tuple[str, str]:
    """The fields that it must share with the others of its request, and the actions that give it the rest."""
    shared, actions, in_port = [], [], ""
    for field in each.fields.split(","):
        name, _equals, value = field.partition("=")
        if name == "in_port":
            in_port = value
        elif name in _SETTABLE:
            actions.append(f"set_field:{value}->{_SETTABLE[name]}")
        elif name != "eth":  # A trace prints that word, and does not take it.
            shared.append(field)
    return ",".join(shared), f"clone(load:{in_port}->NXM_OF_IN_PORT[],{','.join(actions)},resubmit(,{each.table}))"


def _requests(bridge: str, passes: Iterable[Pass], asked: Deque[List[Pass]]) -> Iterator[Packet]:
    """Each as soon as it is full. Its passes are added to `asked`."""
    alike: Dict[str, List[Tuple[Pass, str]]] = defaultdict(list)

    def request(shared: str) -> Packet:
        own = alike.pop(shared)
        asked.append([each for each, _clone in own])
        actions = ",".join(f"{clone},{_BOUNDARY.format(place)}" for place, (_each, clone) in enumerate(own))
        return Packet(bridge, f"in_port=CONTROLLER,{shared}", actions=actions)

    for each in passes:
        shared, clone = _as_clone(each)
        alike[shared].append((each, clone))
        if len(alike[shared]) == CLONES:
            yield request(shared)
    yield from map(request, list(alike))


def _apart(text: str, count: int) -> List[Tuple[str, str, List[Tuple[str, str]]]]:
    """For each clone: its tables, its datapath actions, and the fields and the table of each pass that follows."""
    first, _heading, rest = text.partition("\nDatapath actions: ")
    hops = [each.partition(_END_OF_CLONE)[0] for each in first.split(_CLONE)[1:]]
    actions = _AT_BOUNDARY.split(rest.partition("\n")[0])[:-1]
    tables, resumed = [_RESUMES_AT.findall(each) for each in hops], _RESUMED.findall(rest)
    if not count == len(hops) == len(actions) or sum(map(len, tables)) != len(resumed):
        return []
    fields = iter(resumed)  # In the order of the clones. Their ids are no guide, since clones can share one.
    return [(own, done, [(next(fields), table) for table in later]) for own, done, later in zip(hops, actions, tables)]


def traces(
    bridge: str, packets: Iterable[Packet], ask: Callable[[Iterable[Packet]], Iterator[str]]
) -> Iterator[Tuple[int, str]]:
    """The place and the trace of each packet, as soon as it has ended. One that cannot be taken apart is left out."""
    texts: Dict[int, str] = defaultdict(str)
    still_open: Dict[int, int] = defaultdict(lambda: 1)  # How many passes each awaits.
    asked: Deque[List[Pass]] = deque()
    due: Iterable[Pass] = (Pass(index, packet.fields, packet.states) for index, packet in enumerate(packets))
    for _round in range(_MOST_PASSES):
        following: List[Pass] = []
        for text in ask(_requests(bridge, due, asked)):
            own = asked.popleft()
            for each, (hops, actions, later) in zip(own, _apart(text, len(own))):
                heading = f'\nFlow: {each.fields}\nbridge("{bridge}")'
                texts[each.packet] += f"{heading}\n{hops}\nDatapath actions: {actions}\n"
                state, states = next(iter(each.states), "trk,new").replace(",", "|"), each.states[1:]
                following += [Pass(each.packet, f"ct_state={state},{rest}", states, int(at)) for rest, at in later]
                still_open[each.packet] += len(later) - 1
                if not still_open[each.packet]:
                    yield each.packet, texts.pop(each.packet)
        due = following
