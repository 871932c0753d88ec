"""Reads `ovs-vsctl show`, which has no numbers and no external_ids, and of which people often keep only a part."""

import re
from typing import Dict, List, Sequence, Set
from uuid import NAMESPACE_OID, uuid5

from .._model.snapshot import Row
from .._model.topology import TRUNK_BRIDGE
from . import vsctl_text as text
from .outputs import ELISION

_FIELD = re.compile(r"(Bridge|Port|Interface|Controller|Manager|[a-z_]+:) +(\S.*)")
_WORD = re.compile(r'("[^"]*"|\S+)(?: +[^\w\s].*)?')  # A remark may follow.
_SWITCH = re.compile(r"^ *([0-9a-f-]{36})\s*\n *(?:Manager|Bridge) ", re.MULTILINE)
_UNKNOWN_TYPE = "unknown"


def switches(show: str) -> List[str]:
    """The UUID in its first line, once for each time that the command was run."""
    return _SWITCH.findall(show)


class Show:
    """Of one or several outputs. A row whose bridge was left out has none."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.rows: Dict[str, Row] = {}
        self.unfinished: Set[str] = set()  # The rows whose last lines may be missing.
        self.is_connected: Dict[str, bool] = {}  # By bridge, of those that name a controller.
        self.switch = next((uuid for each in texts for uuid in switches(each)), "")
        self.has_gaps = len(texts) != 1 or not self.switch
        self.closed_bridges: Set[str] = set()  # Those that are shown from their first line to their last.
        self._has_end = False
        self._bridge, self._port, self._name, self._awaits_state = "", Row("", "", "", None, {}), "", False
        for each in texts:
            self._read(each)

    @property
    def is_whole(self) -> bool:
        return not self.has_gaps and self._has_end and not any(map(self._leads_out_of_sight, self.rows.values()))

    def _leads_out_of_sight(self, row: Row) -> bool:
        """Open vSwitch gives a patch port with no peer an error. With none, its peer's bridge was left out."""
        if not row.peer or row.peer in self.rows or row.error:
            return False
        starts = {"phy-": row.peer[4:], "tpt-": TRUNK_BRIDGE + row.peer[4:12], "int-": "br-int"}
        start = {"patch-int": "br-tun", "patch-tun": "br-int"}.get(row.peer) or starts.get(row.peer[:4])
        return not start or not any(other.bridge.startswith(start) for other in self.rows.values())

    def _read(self, show: str) -> None:
        is_inside, after_a_gap = False, False
        for line in text.unwrapped(show, _FIELD):
            field = _FIELD.fullmatch(line)
            if ELISION.match(line) or (field and not self._take(*field.groups())):
                self._break_off()
                after_a_gap = is_inside
            elif field and field.group(1) in ("Bridge", "Port", "Interface", "ovs_version:"):
                self.has_gaps = self.has_gaps or after_a_gap
                is_inside, after_a_gap = field.group(1) != "ovs_version:", False
            elif line == self.switch:
                is_inside = True
        self._break_off()

    def _break_off(self) -> None:
        row = self.rows.get(self._name)
        if row and not (row.error or row.options or row.type == "internal"):
            self.unfinished.add(row.name)
            self.rows[row.name] = row._replace(type=_UNKNOWN_TYPE)
        self._bridge, self._port, self._name, self._awaits_state = "", self._port._replace(name=""), "", False

    def _take(self, field: str, value: str) -> bool:
        """False if the line is damaged."""
        found = _WORD.fullmatch(value)
        word = text.string(found.group(1)) if found else ""
        self._note_controller(field, word)
        if field in ("Bridge", "ovs_version:") and word:
            self.closed_bridges.add(self._bridge)
            self._bridge, self._name = word if field == "Bridge" else "", ""
            self._has_end = field != "Bridge"
        elif field == "Port" and word:
            self._port, self._name = Row("", word, self._bridge, None, {}, has_ids=False), ""
        elif field == "tag:":
            self._port = self._port._replace(tag=text.number(word))
            return self._port.tag is not None
        elif field == "Interface" and word:
            return self._add_row(word)
        elif self._name:
            return self._add_column(field, word, value)
        return True

    def _add_row(self, name: str) -> bool:
        if not self._port.name:  # Its tag is not known.
            return False
        uuid = str(uuid5(NAMESPACE_OID, ascii(name)[1:-1]))
        self.rows[name], self._name = self._port._replace(uuid=uuid, name=name, in_bond=name != self._port.name), name
        self.unfinished.discard(name)
        return True

    def _add_column(self, field: str, word: str, value: str) -> bool:
        row = self.rows[self._name]
        if field == "type:":
            self.rows[row.name] = row._replace(type=word)
        elif field == "error:":
            self.rows[row.name] = row._replace(error=text.string(value))
        elif field == "options:" and "}" in value:
            self.rows[row.name] = row._replace(options=text.mapping(value))
        if field in ("error:", "options:") and text.is_open(value) and "}" not in value:
            self.has_gaps = True
        return True

    def _note_controller(self, field: str, word: str) -> None:
        """Only a controller that is connected has a line that says so."""
        if self._awaits_state and field == "is_connected:":
            self.is_connected[self._bridge] = word != "false" or self.is_connected.get(self._bridge, False)
        elif self._awaits_state and field in ("Controller", "fail_mode:", "datapath_type:", "Port"):
            self.is_connected.setdefault(self._bridge, False)
        self._awaits_state = field == "Controller" and bool(self._bridge)


def best_of(texts: Sequence[str]) -> Show:
    """The last that is whole, or else all parts together."""
    runs = [run for show in texts for run in _runs(show)]
    return next((show for show in (Show([run]) for run in reversed(runs)) if show.is_whole), None) or Show(runs)


def _runs(show: str) -> List[str]:
    """Each run of the command, as one section of a paste may have several."""
    starts = [0, *(found.start() for found in list(_SWITCH.finditer(show))[1:])]
    return [show[start:end] for start, end in zip(starts, [*starts[1:], len(show)])]
