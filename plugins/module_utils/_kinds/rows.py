"""Judges Interface rows that have no ofport, and the other rows that a lost port leaves."""

from typing import Dict, List, Optional

from .._core.finding import Finding, Why, about_row, why
from .._core.snapshot import Evidence, NeutronPort, Row, Snapshot
from .owners import Owners


class _RowJudge:
    def __init__(self, snapshot: Snapshot, evidence: Evidence, owners: Owners, min_row_age: int) -> None:
        self.evidence = evidence
        self.owners = owners
        self.min_row_age = min_row_age
        # A row that the switch has not handled yet may be live in a moment.
        self.live_by_port_id = {r.port_id: r for r in snapshot.rows + snapshot.other_rows if r.ofport != -1}
        self.neutron_ports: Dict[str, NeutronPort] = (
            {p.id: p for p in evidence.neutron.ports} if evidence.neutron else {}
        )

    def judge(self, row: Row) -> Finding:
        objection = self._objection(row)
        known = (self.evidence.first_seen or {}).get(row.uuid)
        if objection:
            # While libvirt is away an earlier sighting is kept, but no new one is made.
            kept = known if objection.code == "libvirt_unavailable" else None
            return about_row("row", row, objection)._replace(first_seen=kept)
        if self.evidence.first_seen is None:
            return about_row("row", row, why("age_unknown"))
        first_seen = self.evidence.now if known is None else min(known, self.evidence.now)
        return about_row("row", row, self._orphan(row, int(self.evidence.now - first_seen)))._replace(
            first_seen=first_seen
        )

    def _objection(self, row: Row) -> Optional[Why]:
        if "skip_cleanup" in row.external_ids:
            return why("skip_cleanup")
        if not row.is_vm_port:
            return why("not_vm_port", error=row.error or "no error given")
        if "No such device" not in row.error:
            return why("other_error", error=row.error or "no error given")
        if row.port_id in self.live_by_port_id:
            return why("shared_iface_id", other=self.live_by_port_id[row.port_id].name)
        if row.name in self.evidence.devices:
            return why("port_arriving", name=row.name)
        port = self.neutron_ports.get(row.port_id)
        return self.owners.objection(row) or (why("expected_here") if port and port.expected_here else None)

    def _orphan(self, row: Row, age: int) -> Why:
        neutron = self.evidence.neutron
        if neutron:
            if neutron.error:
                return why("neutron_unavailable", error=neutron.error)
            if row.port_id not in neutron.asked_port_ids:
                return why("neutron_not_asked")
            port = self.neutron_ports.get(row.port_id)
            if port is None:
                return why("port_gone")
            if port.host:  # An unbound port may be bound here at any moment, so it waits like any other.
                return why("bound_elsewhere", host=port.host)
        if age < self.min_row_age:
            return why("too_young", age=age, limit=self.min_row_age)
        return why("orphaned_row", age=age)


def judge_rows(snapshot: Snapshot, evidence: Evidence, owners: Owners, min_row_age: int) -> List[Finding]:
    judge = _RowJudge(snapshot, evidence, owners, min_row_age)
    return [judge.judge(row) for row in sorted(snapshot.rows, key=lambda row: row.name) if row.ofport == -1]


def judge_leftovers(snapshot: Snapshot, owners: Owners) -> List[Finding]:
    """What is reported and never removed: each looks the same while a VM is being plugged."""
    names = {row.name for row in snapshot.rows + snapshot.other_rows}
    found = []
    for row in snapshot.rows:
        if row.is_live and row.is_vm_port and row.name.startswith("qvo") and not owners.objection(row):
            found.append(about_row("hybrid_plug", row, why("qvo_without_vm")))
        elif row.type == "patch" and row.name.startswith(("tpi-", "spi-")) and row.peer not in names:
            found.append(about_row("trunk_port", row, why("trunk_without_peer", peer=row.peer)))
    for loose in snapshot.loose_qos:
        found.append(Finding(f"qos:{loose.uuid}", "qos", why("unreferenced", table=loose.table, uuid=loose.uuid)))
    return found
