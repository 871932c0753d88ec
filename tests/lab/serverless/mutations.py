"""Every flow and every tag of a host, deleted or altered in turn."""

import random
import re
from typing import NamedTuple

OFCTL = "ovs-ofctl -O OpenFlow13"
_FLOW = re.compile(r" *(cookie=\w+, )?(table=\d+, )?(?:reset_counts )?(priority=\S+) actions=(.*)")
_NUMBERS = {
    "port": re.compile(r"(?<=output:)\d+|0x\w+(?=->reg5)"),
    "local VLAN": re.compile(r"0x\w+(?=->reg6)"),
    "VLAN": re.compile(r"\d+(?=->vlan_vid)"),
    "tunnel id": re.compile(r"0x\w+(?=->tun_id)"),
}


class Mutation(NamedTuple):
    name: str
    do: str
    undo: str

    @property
    def is_rule(self):
        """Of a security group."""
        return bool(re.search(r"br-int table=[78]2,priority=7\d,", self.name))

    @property
    def is_subports_vlan(self):
        """Another valid one. The host has no second record of it."""
        return bool(re.fullmatch(r"spt-\S+ tag=(?!4095)\d+", self.name))

    @property
    def deletes_an_ipv6_address(self):
        """14.0.0 names it in no other flow."""
        return bool(re.search(r"table=71,priority=65,.*ipv6_src=fd00\S+ deleted", self.name))

    @property
    def is_remote_entry(self):
        """l2population's word on another host's port."""
        return bool(re.search(r"br-tun table=(20,priority=2|21,priority=1),", self.name))


def _alterations(actions, in_use, chance):
    yield "NORMAL" if actions in ("drop", "resubmit(,93)") else "drop"
    for kind, pattern in _NUMBERS.items():
        found = list(pattern.finditer(actions))
        for each in chance.sample(found, min(1, len(found))):
            others = sorted(in_use[kind] - {int(each[0], 0)}) or [int(each[0], 0) + 1]
            yield actions[: each.start()] + str(chance.choice(others)) + actions[each.end() :]


def _of_bridge(host, bridge, chance):
    dump = host.sh(f"{OFCTL} --no-stats --no-names dump-flows {bridge}")
    in_use = {kind: {int(each, 0) for each in pattern.findall(dump)} for kind, pattern in _NUMBERS.items()}
    written = (line for line in dump.splitlines() if "hard_timeout=300, " not in line)
    for line in sorted(written, key=lambda line: line.partition(", ")[2]):
        cookie, table, match, actions = _FLOW.fullmatch(line).groups("")
        selector = f"{table.strip() or 'table=0,'}{match}"
        modify = f"{OFCTL} --strict mod-flows {bridge} '{selector} actions=" + "{}'"
        add = f"{OFCTL} add-flow {bridge} '{cookie}{selector} actions={actions}'"
        if selector.startswith("table=60,priority=100,"):  # Rules that are older than this flow would look inherited.
            add += f"; {OFCTL} --no-names dump-flows br-int | grep reg5= | {OFCTL} add-flows br-int -"
        yield Mutation(f"{bridge} {selector} deleted", f"{OFCTL} --strict del-flows {bridge} '{selector}'", add)
        for altered in _alterations(actions, in_use, chance):
            yield Mutation(f"{bridge} {selector} actions={altered}", modify.format(altered), modify.format(actions))


def _of_tags(host, chance):
    listing = host.vsctl("-f", "csv", "--no-headings", "--columns=name,tag", "list", "Port")
    tags = dict(sorted(line.split(",") for line in listing.splitlines() if re.match("tap|qr-|[ts]p[it]-", line)))
    for name, tag in tags.items():
        others = sorted(set(tags.values()) - {tag, "[]", "0"})
        for other in {"[]", "4095", "77", chance.choice(others)} - {tag}:
            yield Mutation(f"{name} tag={other}", *(f"ovs-vsctl set Port {name} tag={each}" for each in (other, tag)))


def mutations(host, seed):
    chance = random.Random(seed)
    bridges = [name for name in host.vsctl("list-br").split() if name != "br-phy"]
    found = [each for bridge in bridges for each in _of_bridge(host, bridge, chance)]
    found += sorted(_of_tags(host, chance))
    chance.shuffle(found)
    return found
