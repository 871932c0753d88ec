"""One bridge's flow tables: dumps, and atomic bundles with check_overlap."""

import functools
import re
from collections import Counter
from typing import NamedTuple

_ETHER_TYPES = {"ip": 0x800, "tcp": 0x800, "udp": 0x800, "icmp": 0x800, "arp": 0x806, "rarp": 0x8035}
_ETHER_TYPES |= dict.fromkeys(("ipv6", "tcp6", "udp6", "icmp6"), 0x86DD)
_NO_MATCH = ("table", "priority", "cookie", "out_port", "check_overlap", "hard_timeout", "reset_counts")


class Refused(Exception):
    """Its message is what the tool would print."""


class Entry(NamedTuple):
    cookie: int
    actions: str
    born: float
    packets: int = 0


@functools.cache
def _read(text):
    """The table, priority and match, then the other words, then the actions."""
    head, _, actions = text.partition("actions=")
    words = [word.partition("=") for word in re.findall(r"[^, ]+", head)]
    options = {name: value for name, _, value in words if name in _NO_MATCH}
    match = ",".join("".join(word) for word in words if word[0] not in _NO_MATCH)
    return (int(options.get("table", 0)), int(options.get("priority", 32768)), match), options, actions


def _number(text):
    return int(text.replace(":", ""), 16) if ":" in text else int(text, 0)


def _bits(value):
    number, _, mask = value.partition("/")
    return _number(number), _number(mask) if mask else -1


@functools.cache
def _fields(match):
    """Values and masks. A field that is left out overlaps everything."""
    fields = {}
    for name, _, value in (word.partition("=") for word in match.split(",")):
        if name in _ETHER_TYPES:
            fields["dl_type"] = (_ETHER_TYPES[name], -1)
        elif name == "dl_vlan":
            fields["vlan_tci"] = (0x1000 | int(value), 0x1FFF)
        elif name.startswith(("reg", "dl_", "vlan_", "in_port", "pkt_mark")):
            fields[name] = _bits(value)
    return fields


def _overlap(one, other):
    ours, theirs = _fields(one), _fields(other)
    both = [(ours[name], theirs[name]) for name in ours.keys() & theirs.keys()]
    return not any((value ^ their_value) & mask & their_mask for (value, mask), (their_value, their_mask) in both)


def _has_cookie(entry, options):
    cookie, mask = _bits(options.get("cookie", "0/0"))
    return not (entry.cookie ^ cookie) & mask


def _text(key, entry):
    table, priority, match = key
    return f"table={table}, " + f"priority={priority},{match}".rstrip(",") + f" actions={entry.actions}"


class Flows:
    def __init__(self, clock):
        self.entries = {}
        self.unreadable = []  # Lines that each dump ends with.
        self._clock = clock

    def add(self, *texts, cookie=0, age=0):
        for key, _options, actions in map(_read, texts):
            self.entries[key] = Entry(cookie, actions, self._clock.uptime - age)

    def matching(self, pattern=""):
        return {text for text in map(_text, self.entries, self.entries.values()) if re.search(pattern, text)}

    def delete(self, pattern=""):
        doomed = self.matching(pattern)
        assert doomed, f"no flow has {pattern}"
        for text in doomed:
            del self.entries[_read(text)[0]]

    def count_packet(self, pattern):
        for key in (_read(text)[0] for text in self.matching(pattern)):
            self.entries[key] = self.entries[key]._replace(packets=self.entries[key].packets + 1)

    def dump(self, selector=""):
        (table, _priority, wanted), options, _actions = _read(selector)
        lines = ["OFPST_FLOW reply (OF1.3) (xid=0x2):"]
        for key, entry in self.entries.items():
            in_table = "table" not in options or key[0] == table
            if not selector or (in_table and _has_cookie(entry, options) and _overlap(wanted, key[2])):
                head, _, rest = _text(key, entry).partition(" ")
                age = f"duration={self._clock.uptime - entry.born:.3f}s"
                lines.append(f" cookie={entry.cookie:#x}, {age}, {head} n_packets={entry.packets}, n_bytes=0, {rest}")
        return "\n".join([*lines, *self.unreadable, ""])

    def sizes(self):
        counts = Counter(table for table, _priority, _match in self.entries)
        return "".join(f"  table {table}:\n    active={count}\n" for table, count in sorted(counts.items()))

    def commit(self, lines):
        entries = dict(self.entries)
        for verb, _, text in (line.partition(" ") for line in lines):
            key, options, actions = _read(text)
            if verb == "add":
                rivals = (other[2] for other in entries if other[:2] == key[:2] and other != key)
                if "check_overlap" in options and any(_overlap(key[2], rival) for rival in rivals):
                    raise Refused("Error OFPFMFC_OVERLAP for: OFPT_FLOW_MOD")
                entries[key] = Entry(int(options.get("cookie", "0"), 0), actions, self._clock.uptime)
            else:
                assert verb == "delete_strict", f"{verb} would take more than one flow"
                entry, port = entries.get(key), options.get("out_port")
                if entry and _has_cookie(entry, options) and (not port or f"output:{port}" in entry.actions.split(",")):
                    del entries[key]
        self.entries = entries
