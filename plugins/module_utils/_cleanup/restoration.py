"""Puts back what some records of a journal hold, and never over something newer."""

import time
from typing import AbstractSet, Dict, List, Optional, Sequence

from .._base.errors import Failure
from .._guards import bundles
from .._guards.bundles import Part
from .._guards.probes import Blocked, Prober
from .._model import ovsdb, shapes
from .._model.flow import parse_flow
from .._model.shapes import PortFlow
from .._model.snapshot import Row, Snapshot
from .._model.wiring import Wiring
from .._results.changes import Skipped
from .._state.records import Record
from .._switch.switch import PortCameBack, Switch
from .._system.runner import CommandFailed
from . import row_transactions
from .outcome import Change


def _as_port_flow(text: str, ofport: Optional[int]) -> Optional[PortFlow]:
    flow = parse_flow(text)
    if flow is None:
        return None
    return shapes.recognise_reg5(flow, ofport) if ofport and "reg5=" in flow.match else shapes.recognise(flow)


def _without(record: Record, table: str, column: str) -> Record:
    copy = record.row or {}
    return record._replace(row={**copy, table: {name: value for name, value in copy[table].items() if name != column}})


def _hidden(record: Record) -> Record:
    copy, ids = record.row or {}, row_transactions.without_mac(record.as_rows()[0]).external_ids
    interface = {**copy["interface"], "external_ids": ["map", [list(pair) for pair in ids.items()]]}
    return record._replace(row={**copy, "interface": interface})


class Restoration:
    """Plans on construction. After `apply`, also one that failed, `flows` and `rows` are what was added."""

    def __init__(
        self, switch: Switch, snapshot: Snapshot, records: Sequence[Record], owners: Sequence[Row] = ()
    ) -> None:
        """`owners` are live ports from which these very flows were taken, so their numbers and MACs do not object."""
        self.flows: Dict[str, List[PortFlow]] = {}  # By finding id.
        self.rows: Dict[str, Record] = {}
        self.skipped: List[Skipped] = []
        self._switch = switch
        self._snapshot = snapshot
        self._owners = {(row.name, row.ofport) for row in owners}
        self._owned_numbers = {row.ofport for row in snapshot.rows if (row.name, row.ofport) in self._owners}
        self._wiring = Wiring(snapshot)
        self._present = {flow.key: flow for flow in snapshot.flows.others}
        self._rows_by_name = {row.name: row for row in snapshot.every_row}
        self._live_port_ids = {row.port_id: row for row in snapshot.every_row if row.ofport != -1}
        self._live_macs = {(row.mac, row.tag): row for row in snapshot.rows if row.is_live and row.mac}
        self._left_hidden: List[Row] = []  # By a run that was cut off.
        self._qos: Optional[Dict[str, object]] = None
        for record in records:
            (self._plan_row if record.has_rows else self._plan_flows)(record)

    @property
    def changes(self) -> bool:
        return bool(self.flows or self.rows or self._left_hidden)

    @property
    def change(self) -> Change:
        added = [each.flow for flows in self.flows.values() for each in flows]
        restored = {row.name for record in self.rows.values() for row in record.as_rows()}
        return Change(added=added, restored_rows=restored, ended_at=time.monotonic())

    def _skip(self, finding: str, reason: str, flows: int = 0) -> None:
        if self.skipped and self.skipped[-1][:2] == (finding, reason):
            flows += self.skipped.pop().flows
        self.skipped.append(Skipped(finding, reason, flows))

    def _has_successor(self, record: Record, row: Row) -> bool:
        existing = self._rows_by_name.get(row.name)
        if existing:
            if row.mac and existing.external_ids == row_transactions.without_mac(row).external_ids:
                self._left_hidden.append(row)
            elif (existing.is_live and not row.is_live) or existing.external_ids != row.external_ids:
                self._skip(record.finding, f"A newer row is named {row.name}.")
            return True
        # A trunk's parent, or a port of another network, may have the same MAC.
        twins = (self._live_macs.get((row.mac, tag)) for tag in (row.tag, None))
        heir = (row.port_id and self._live_port_ids.get(row.port_id)) or next(filter(None, twins), None)
        if heir:
            self._skip(record.finding, f"The port or MAC of {row.name} is now live as {heir.name}.")
        return bool(heir)

    def _plan_row(self, record: Record) -> None:
        saved, qos = record.as_rows(), record.extras.get("qos")
        if any(self._has_successor(record, row) for row in saved):
            return
        if qos and qos.get("external_ids") in self._qos_rows().values():
            if not saved:
                return
            record = record._replace(extras={})  # os-vif would find two.
        if record.row:
            record = self._fitted(record, saved[0], record.row["port"])
        self.rows[record.finding] = record

    def _fitted(self, record: Record, row: Row, port: ovsdb.Record) -> Record:
        if "qos" in port and "qos" not in record.extras and ovsdb.optional(port["qos"]) not in self._qos_rows():
            self._skip(record.finding, f"The QoS row of {row.name} is gone; the port is restored without it.")
            record = _without(record, "port", "qos")
        wanted = row.ofport_request
        if wanted and any(wanted in (other.ofport, other.ofport_request) for other in self._snapshot.rows):
            reason = f"Another port has ofport {wanted} now; {row.name} is restored without its ofport_request."
            self._skip(record.finding, reason)
            record = _without(record, "interface", "ofport_request")
        return record

    def _qos_rows(self) -> Dict[str, object]:
        """The external_ids of each, by UUID."""
        if self._qos is None:
            found = self._switch.select({"QoS": ["_uuid", "external_ids"]})["QoS"]
            self._qos = {ovsdb.atom(each["_uuid"]): each["external_ids"] for each in found}
        return self._qos

    def _plan_flows(self, record: Record) -> None:
        ofport = record.ofport or 0
        user = self._wiring.live_ports.get(ofport)
        if self._snapshot.backend != "ovs_agent":
            self._skip(record.finding, "The bridge is no longer recognisably the OVS agent's.", len(record.flows))
            return
        is_heirs = user is not None and user.row.uuid == record.heir
        if ofport in self._wiring.live_ofports and not is_heirs and ofport not in self._owned_numbers:
            self._skip(record.finding, f"Ofport {ofport} is in use again.", len(record.flows))
            return
        self._present.update((flow.key, flow) for flow in self._snapshot.flows.matching_reg5(ofport)[0])
        for text in record.flows:
            port_flow = _as_port_flow(text, ofport)
            present = self._present.get(port_flow.flow.key) if port_flow else None
            if port_flow is None:
                self._skip(record.finding, "Its record is damaged: a line is not a per-port flow.", 1)
            elif port_flow.keyed_by_mac and self._is_anothers(port_flow):
                self._skip(record.finding, f"{port_flow.mac} is in use again.", 1)
            elif present is None:
                self.flows.setdefault(record.finding, []).append(port_flow)
            elif present.actions != port_flow.flow.actions:
                self._skip(record.finding, "A newer flow has the same match.", 1)

    def _is_anothers(self, port_flow: PortFlow) -> bool:
        return any(port.ofport not in self._owned_numbers for port in self._wiring.holders(port_flow))

    def apply(self, quietly: AbstractSet[str] = frozenset()) -> None:
        """The agent is not to notice the rows of the findings in `quietly` coming back."""
        flows, records, self.flows, self.rows = self.flows, self.rows, {}, {}
        parts, prober = [], Prober(self._snapshot)
        for finding, port_flows in flows.items():
            try:
                parts.append(Part(finding, port_flows, prober.probes(port_flows, leaving=False)))
            except Blocked as blocked:
                self._skip(finding, f"The flow {blocked.flow.selector} is in its guard's way.", len(port_flows))
        for bundle in bundles.packed(parts, self._switch.table_sizes()) if parts else ():
            try:
                self._add(bundle)
            except (CommandFailed, PortCameBack):
                for part in bundle:  # One port that came back must not stop the others' undo.
                    self._add_what_the_switch_takes(part)
        self._insert(records, quietly)

    def _insert(self, records: Dict[str, Record], quietly: AbstractSet[str]) -> None:
        copies = [_hidden(record) if finding in quietly else record for finding, record in records.items()]
        results = row_transactions.insert(self._switch, copies, self._snapshot.other_rows)
        for record, is_back in zip(records.values(), results):
            if is_back:
                self.rows[record.finding] = record
            else:
                reason = "OVSDB refused the row: a port has just taken its place, or its record is damaged."
                self._skip(record.finding, reason)
        hidden = [row for finding in self.rows.keys() & quietly for row in self.rows[finding].as_rows()]
        row_transactions.reveal(self._switch, [*hidden, *self._left_hidden])
        for row in (self._rows_by_name[each.name] for each in self._left_hidden):
            if row.is_live:  # Its VM came while the agent could not see it.
                row_transactions.rewire(self._switch, row)

    def _add_what_the_switch_takes(self, part: Part) -> None:
        # A meter goes with the agent's memory of it, and a flow cannot name a meter that is gone.
        unmetered = [each for each in part.flows if "meter:" not in each.flow.actions]
        for attempt in (part, part._replace(flows=unmetered)):
            try:
                self._add([attempt])
            except PortCameBack:
                self._skip(part.finding, "Its port came back during the undo.", len(part.flows))
            except CommandFailed as error:
                if "OFPMMFC_" in error.detail:
                    self._skip(part.finding, "Its meter is gone.", len(part.flows) - len(unmetered))
                    continue
                if "ovs-ofctl: -:" not in error.detail:  # That is how it points at a line that it cannot parse.
                    raise Failure(
                        f"The flows of {part.finding} cannot be added: {error}. Check ovs-vswitchd and run again."
                    ) from error
                self._skip(part.finding, f"Its record is damaged: {error}", len(part.flows))
            return

    def _add(self, bundle: Sequence[Part]) -> None:
        self._switch.commit(bundles.addition(bundle))
        for part in bundle:
            self.flows[part.finding] = list(part.flows)
            for flow in (each.flow for each in part.flows if each.flow.needs_openflow10):
                list(self._switch.ofctl("add-flow", flow.text_for_openflow10, options=["-O", "OpenFlow10"]))
