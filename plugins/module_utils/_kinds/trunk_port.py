"""A trunk's patch port whose peer is gone."""

from typing import Iterator

from .._findings import cures
from .._findings.finding import Finding, Kind, Remedy, Step, about_row, alarms, removes
from .._findings.look import Look
from .._findings.orphans import abandoned
from .._model.parts import PEERS

KIND = Kind("trunk_port", removable=True, transient=True, step=Step.ROW, needs=[PEERS], checks="patch ports")

TRUNK_WITHOUT_PEER = alarms(
    "trunk_without_peer",
    "Its peer {peer} is gone. If the trunk's VM has left this host, delete it with ovs-vsctl del-port.",
    cures.DELETE_PORT,
)
ORPHANED_PATCH_PORT = removes(
    "orphaned_patch_port",
    "The peer of {name} is gone, and no VM claims its port. A clean-up removes it if kinds names trunk_port.",
    cures.CLEAN_UP_KIND,
)
TRUNK_CUT = alarms(
    "trunk_cut",
    "{name} of {domain} has lost its peer {peer}, so it has no network. Hard-reboot the VM.",
    cures.HARD_REBOOT,
)


def judge(look: Look) -> Iterator[Finding]:
    names = {row.name for row in look.snapshot.every_row}
    for row in look.snapshot.rows:
        if row.type == "patch" and row.name.startswith(("tpi-", "spi-")) and row.peer not in names:
            alarm, domain = TRUNK_WITHOUT_PEER(peer=row.peer), look.domain_of(row)
            finding = about_row(KIND, row, alarm)._replace(captures=look.wiring.by_ofport.get(row.ofport or 0, ()))
            if domain and domain.running:
                why = TRUNK_CUT(name=row.name, peer=row.peer, domain=domain.name, instance=domain.uuid)
                finding = finding._replace(why=why, hurts=[row])
            elif row.port_id:
                finding = finding._replace(remedy=Remedy(remove_row=row))
                finding = abandoned(look, finding, [row], ORPHANED_PATCH_PORT(name=row.name), alarm)
            yield finding
