"""A qvo that no domain has. It is never removed: it looks the same while a VM is being plugged."""

from typing import Iterator

from .._core.finding import Finding, Kind, about_row, alarms
from .._core.look import Look, objection

KIND = Kind("hybrid_plug", passing=True)

QVO_WITHOUT_VM = alarms(
    "qvo_without_vm",
    "No domain has this hybrid plug. Unless a VM is arriving, delete the port, its veth pair and its qbr bridge.",
)


def judge(look: Look) -> Iterator[Finding]:
    for row in look.snapshot.rows:
        if row.is_live and row.is_vm_port and row.name.startswith("qvo") and not objection(look.owners(row)):
            yield about_row(KIND, row, QVO_WITHOUT_VM())
