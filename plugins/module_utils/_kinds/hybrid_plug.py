"""A qvo that no domain has. It is never removed: it looks the same while a VM is being plugged."""

from typing import Iterator

from .._findings import cures
from .._findings.finding import Finding, Kind, Step, about_row, alarms
from .._findings.look import YES, Look, objection
from .._model.parts import NEUTRON
from .._model.snapshot import Row

KIND = Kind("hybrid_plug", transient=True, step=Step.DEVICE, uses=[NEUTRON])

QVO_WITHOUT_VM = alarms(
    "qvo_without_vm",
    "No domain has this hybrid plug. Unless a VM is arriving, delete the port, its veth pair and its qbr bridge.",
    cures.DELETE_PORT,
)


def _is_unused(look: Look, row: Row) -> bool:
    if row.serves_a_container:  # libvirt knows nothing of it.
        members = look.members_of("qbr" + row.name[3:])
        return members is not None and members <= {"qvb" + row.name[3:]}
    is_claimed = objection(look.owners(row)) or any(answer.says == YES for answer in look.answers(row))
    return row.has_ids and not is_claimed  # Only its ids would show that it is a container's.


def judge(look: Look) -> Iterator[Finding]:
    for row in look.topology.ports:
        if row.is_vm_port and row.name.startswith("qvo"):
            why = QVO_WITHOUT_VM() if _is_unused(look, row) else look.left_behind(row)
            if why:
                finding = about_row(KIND, row, why)._replace(captures=look.wiring.by_ofport.get(row.ofport or 0, ()))
                # A resize leaves the stopped domain's qvo until it is confirmed. Unless it captures, that is no harm.
                if why.reason is QVO_WITHOUT_VM or finding.steering:
                    yield finding
