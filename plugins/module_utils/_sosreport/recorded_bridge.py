"""One bridge in a recording: its best dump, its rows with their numbers, and what is not known of them."""

import os
import re
from typing import Dict, List, Mapping, Optional, Sequence, Set

from .._model.snapshot import Row
from . import dump_text
from .dump_text import Dump
from .flow_lines import HEADER
from .outputs import Output
from .recorded_rows import OPENFLOW_NAME, PortList, RecordedRows, has_failed

_OWN_TABLE = re.compile(r"\btable=(?:2[3-9]|[3-9][0-9]), ")  # Of the agent's bridges, only br-int has these.


def _bridge_of(dump: Output, bridges: Set[str], places: Mapping[str, str], integration: str) -> str:
    """Its command says which, or else the ports that it names, its file's name or its flows. Empty if nothing does."""
    if dump.bridge in bridges:
        return dump.bridge
    named = {places[name] for name in dump_text.names_in(dump.text) if name in places}
    if len(named) == 1:
        return named.pop()
    in_file_name = [bridge for bridge in bridges if bridge in os.path.basename(dump.file_name)]
    if "actions=learn(table=20" in dump.text:
        return "br-tun"
    if _OWN_TABLE.search(dump.text) and integration.startswith(dump.bridge):  # A wrapped command may break the name.
        return integration
    return dump.bridge or max(in_file_name, key=len, default="")


def dumps_by_bridge(dumps: Sequence[Output], recorded: RecordedRows, integration: str) -> Dict[str, List[Output]]:
    """The best first: one under its command, in OpenFlow 1.3, and the later of two."""
    places = {row.name: row.bridge for row in recorded.rows.values() if row.bridge}
    bridges = {integration, *places.values(), *recorded.port_lists}
    files = {bridge: {each.file_name for each in dumps if each.bridge == bridge and each.text} for bridge in bridges}
    found: Dict[str, List[Output]] = {}
    for dump in dumps:
        bridge = _bridge_of(dump, bridges, places, integration)
        if not dump.bridge and files.get(bridge) and dump.file_name not in files[bridge]:
            continue  # Beside the bridge's own dump, this is somebody's excerpt.
        # With commands that were typed ahead, no output stands under the first one.
        earlier = [each for each in found.get(bridge, ()) if "actions=" in each.text or "actions=" not in dump.text]
        # Nothing shows where a dump starts that has no command, header or file of its own.
        has_start = dump.bridge or HEADER.match(dump.text) or bridge in os.path.basename(dump.file_name)
        found[bridge] = [dump, *earlier] if has_start or bridge == integration else earlier
    found.setdefault(integration, [])
    return {
        bridge: sorted(own, key=lambda each: (not each.bridge, "OpenFlow13" not in each.file_name))
        for bridge, own in found.items()
    }


def _best(dumps: Sequence[Output], is_integration: bool) -> Optional[Dump]:
    doubtful = []
    for each in (each for each in dumps if dump_text.is_dump(each.text)):
        dump = dump_text.read(each.text, each.is_partial, is_integration)
        if not dump.cut and not dump.open_end:
            return dump
        doubtful.append(dump)
    return max(doubtful, key=lambda dump: (not dump.cut, len(dump.lines)), default=None)


class RecordedBridge:
    def __init__(self, name: str, recorded: RecordedRows, dumps: Sequence[Output], is_integration: bool) -> None:
        self.dump = _best(dumps, is_integration)
        self._dump = self.dump or Dump([], False)
        self._has_every_row = recorded.has_every_row_of(name)
        self._list = recorded.port_lists.get(name, PortList({}, False))
        self._has_names = self._dump.has_names or not dump_text.bare_numbers(self._dump.text)
        live = {*self._list.numbers, *dump_text.names_in(self._dump.text)}
        rows = [
            row._replace(bridge=name)
            for row in recorded.rows.values()
            if (row.bridge in (name, "") and row.name[:OPENFLOW_NAME] in live)
            or (row.bridge == name and row.name not in recorded.unfinished)
        ]
        # Ports that exist, and that no row is known for.
        self.unlisted = sorted(live - {each for row in rows for each in (row.name, row.name[:OPENFLOW_NAME])})
        self._numbers = self._numbers_of(rows)
        self.numbers = set(self._numbers.values())  # Of the ports that exist.
        self.rows = [row if row.has_ids else row._replace(ofport=self._number_of(row)) for row in rows]
        self.unnumbered = [row.name for row in self.rows if row.ofport is None and row.name != name and not row.has_ids]

    def _numbers_of(self, rows: Sequence[Row]) -> Dict[str, int]:
        """By the name that OpenFlow has for each port."""
        numbers = dict(self._list.numbers)
        numbers.update((row.name[:OPENFLOW_NAME], row.ofport) for row in rows if row.ofport and row.is_live)
        if self._has_names:
            shown = {row.name[:OPENFLOW_NAME] for row in rows if not row.has_ids and not has_failed(row)}
            wanted = {*self.unlisted, *(() if self._list.is_whole else shown)}
            numbers.update(dump_text.numbers_from_flows(self._dump, wanted - numbers.keys()))
        return numbers

    def _number_of(self, row: Row) -> Optional[int]:
        return -1 if has_failed(row) else self._numbers.get(row.name[:OPENFLOW_NAME])

    @property
    def lines(self) -> List[str]:
        return dump_text.with_numbers(self._dump, self._numbers)

    @property
    def doubtful_numbers(self) -> Set[int]:
        """Those that flows name, and of which nothing shows whether a port has them."""
        made_up = [row for row in self.rows if (row.ofport or 0) >= dump_text.FIRST_MADE_UP_NUMBER and not row.has_ids]
        has_every_row = self._has_every_row and not self.unlisted
        if not self.unnumbered and (self._list.is_whole or (has_every_row and not made_up)):
            return set()
        text = self._dump.text
        in_reg5, bare = dump_text.reg5_values(text) - self.numbers, dump_text.bare_numbers(text) - self.numbers
        if not self._dump.has_names:
            return in_reg5 | bare
        return in_reg5 - bare if not has_every_row or any(row.is_enabled for row in made_up) else set()
