"""One clean-up of one host: journal, remove, check."""

import time
from typing import Any, Dict, List, Optional

from .._core import shapes
from .._core.errors import Failure
from .._core.finding import Finding, stale
from .._core.selection import enforce_max_ports
from .._core.snapshot import Row
from .._host import rows
from .._host.journal import Journal, Record
from .._host.runner import CommandFailed
from . import bundle
from .survey import Survey, Surveyor

MAX_ATTEMPTS = 3


def _record(finding: Finding, row_copy: Optional[Dict[str, Any]], survey: Survey) -> Record:
    record: Record = {"finding": finding.id, "kind": finding.kind, "macs": list(finding.macs), "ofport": finding.ofport}
    if finding.kind == "row":
        return {**record, "row": row_copy}
    if finding.kind == "misdirected":
        record["heir"] = next(row.uuid for row in survey.snapshot.rows if row.ofport == finding.ofport)
    return {**record, "flows": [flow.text for flow in finding.flows]}


class Cleanup:
    """After `run`, also one that failed, the attributes say what was done."""

    def __init__(self, surveyor: Surveyor, run_id: str, options: Dict[str, Any]) -> None:
        self.survey: Optional[Survey] = None
        self.remaining: Optional[List[Finding]] = None
        self.removed: List[Finding] = []
        self.rewired: List[str] = []
        self.warnings: List[str] = []
        self._surveyor = surveyor
        self._switch = surveyor.switch
        self._journal = Journal(options["state_dir"])
        self._run_id = run_id
        self._options = options

    def rehearse(self) -> None:
        self.survey = self._surveyor.survey()
        self.warnings += self._surveyor.selection.blind_spots(self.survey.judged)
        enforce_max_ports(self.survey.findings, self._options["max_ports"])
        self.removed = stale(self.survey.findings)
        self.rewired = [row.name for row in self._to_rewire(self.survey)]

    def run(self) -> None:
        survey = self.survey = self._surveyor.survey()
        self.warnings += self._surveyor.selection.blind_spots(survey.judged)
        self._note_sightings(survey)
        for attempt in range(1, MAX_ATTEMPTS + 1):
            enforce_max_ports(survey.findings, self._options["max_ports"])
            try:
                self._remove(survey)
                break
            except bundle.PortCameBack as refusal:
                if attempt == MAX_ATTEMPTS:
                    raise Failure(
                        f"The switch refused the delete {MAX_ATTEMPTS} times, as it does when a port comes back. "
                        "Nothing was removed. Run again; if it persists, look for other tools' flows in table 71."
                    ) from refusal
                self._surveyor.settle()
                survey = self.survey = self._surveyor.look_again(survey)
        self._rewire(self._to_rewire(survey))
        if self.removed or self.rewired:
            self._verify(survey)
        if self.removed:
            self._journal.prune(self._options["keep_runs"], self._run_id)

    def _note_sightings(self, survey: Survey) -> None:
        try:
            self._surveyor.sightings.write(survey.sightings)
        except OSError as error:
            self.warnings.append(f"First sightings cannot be noted ({error}), so orphaned rows will not come of age.")

    def _to_rewire(self, survey: Survey) -> List[Row]:
        chosen = self._surveyor.selection.rewirable(survey.findings) if self._options["rewire"] else []
        if len(chosen) > self._options["max_ports"]:
            raise Failure(f"{len(chosen)} ports are miswired, more than max_ports. Restart the agent instead.")
        return [finding.row for finding in chosen if finding.row]

    def _remove(self, survey: Survey) -> None:
        doomed = stale(survey.findings)
        by_row = {finding.row.uuid: finding for finding in doomed if finding.kind == "row" and finding.row}
        copies = rows.copies(self._switch, [finding.row for finding in by_row.values() if finding.row])
        of_flows = [finding for finding in doomed if finding.kind != "row"]
        records = {finding.id: _record(finding, None, survey) for finding in of_flows}
        records.update((by_row[uuid].id, _record(by_row[uuid], copy, survey)) for uuid, copy in copies.items())
        if records:
            bridge = self._switch.bridge
            path = self._journal.write(self._run_id, bridge, list(records.values()))
            try:
                self._remove_flows(survey, of_flows)
            except bundle.PortCameBack:
                self._journal.narrow(path, self._run_id, bridge, [])
                raise
            for batch in rows.delete(self._switch, [row for row in survey.snapshot.rows if row.uuid in copies]):
                self.removed += [by_row[row.uuid] for row in batch]
            if len(self.removed) < len(records):
                self._journal.narrow(path, self._run_id, bridge, [records[finding.id] for finding in self.removed])
        if len(self.removed) < len(doomed):
            self.warnings.append(f"{len(doomed) - len(self.removed)} rows changed after the last look and were left.")

    def _remove_flows(self, survey: Survey, findings: List[Finding]) -> None:
        if not findings:
            return
        port_flows = [port_flow for finding in findings for port_flow in finding.port_flows]
        try:
            bundle.commit(
                self._switch, bundle.deletion(survey.snapshot.flows, survey.snapshot.live_ofports, port_flows)
            )
        except CommandFailed as error:
            raise Failure(
                f"The delete was not confirmed: {error}. It is atomic, so all of it happened or none, and run "
                f"{self._run_id} is journalled. Check ovs-vswitchd, then run again."
            ) from error
        self.removed += findings

    def _rewire(self, ports: List[Row]) -> None:
        self.rewired += [row.name for row in ports if rows.rewire(self._switch, row)]

    def _slipped_past_guards(self, before: Survey, after: Survey) -> List[Row]:
        """Ports that came back around the delete in a way that no guard can see."""
        flows = [port_flow for finding in self.removed for port_flow in finding.port_flows]
        dead = {each.ofport for each in flows if each.ofport} - before.snapshot.live_ofports
        numbers = bundle.unguarded_ofports(before.snapshot.flows, dead)
        macs = {each.mac for each in flows if each.shape.names_port_by == shapes.MAC_ONLY}
        known = {(row.uuid, row.ofport) for row in before.snapshot.rows}
        return [
            row
            for row in after.snapshot.rows
            if row.is_live and row.is_vm_port and (row.uuid, row.ofport) not in known
            if row.ofport in numbers or row.mac in macs
        ]

    def _verify(self, before: Survey) -> None:
        removed_flows = sum(len(finding.port_flows) for finding in self.removed)
        if self._switch.still_matches(before.snapshot, removed_flows):
            self.remaining = [finding for finding in before.findings if not finding.is_stale]
            return
        after = self._surveyor.look(before)
        self.remaining = after.findings
        returned = self._slipped_past_guards(before, after)
        if returned:
            self._rewire(returned)
            self.warnings.append(
                f"Plugged during the delete, and rewired to be safe: {', '.join(r.name for r in returned)}."
            )
        rows_gone = {finding.id for finding in self.removed if finding.kind == "row"}
        flows_gone = {each.flow[:4] for finding in self.removed for each in finding.port_flows}
        for finding in stale(after.judged):
            if finding.id in rows_gone or any(each.flow[:4] in flows_gone for each in finding.port_flows):
                raise Failure(f"{finding.id} is still there after its removal. Find out what writes it again.")
        deadline = time.monotonic() + self._options["timeout"]
        while self._still_miswired(after):
            if time.monotonic() > deadline:
                raise Failure(
                    f"The agent has not rewired {', '.join(self._still_miswired(after))}. Check it, or restart it."
                )
            time.sleep(1)
            after = self._surveyor.look(after)
            self.remaining = after.findings

    def _still_miswired(self, survey: Survey) -> List[str]:
        return [f.row.name for f in survey.judged if f.kind == "miswired" and f.row and f.row.name in self.rewired]
