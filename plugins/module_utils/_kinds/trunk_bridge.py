"""A trunk's bridge that has outlived its VM, or that leads nowhere while its VM runs."""

from typing import Iterator, List

from .._findings import cures
from .._findings.finding import Extras, Finding, Kind, Remedy, Step, alarms, bridge_id, removes, waits
from .._findings.look import Look
from .._findings.orphans import abandoned
from .._model.parts import EVERY_ROW
from .._model.snapshot import Row
from .._model.topology import TRUNK_BRIDGE

KIND = Kind("trunk_bridge", removable=True, transient=True, step=Step.ROW, needs=[EVERY_ROW], checks="trunks")

TRUNK_WITHOUT_VM = alarms(
    "trunk_without_vm",
    "The trunk bridge {bridge} has no VM's port in use, and no domain is known to have its parent. It is stale once "
    "that has lasted min_row_age and libvirt can be believed.",
    cures.CLEAN_UP_KIND,
)
TRUNK_ARRIVING = waits("trunk_arriving", "The trunk bridge {bridge} has no VM yet, and one may be arriving.")
TRUNK_CLAIMED = waits("trunk_claimed", "The trunk bridge {bridge} has no VM's port in use. {reason}")
ORPHANED_TRUNK = removes(
    "orphaned_trunk",
    "The trunk bridge {bridge} has outlived its VM. A clean-up removes it and its patch ports if kinds names "
    "trunk_bridge.",
    cures.CLEAN_UP_KIND,
)
TRUNK_NOT_WIRED = alarms(
    "trunk_not_wired",
    "{name} is on the trunk bridge {bridge}, which no patch port joins to {integration}. Hard-reboot the VM.",
    cures.HARD_REBOOT,
)


def _of_used_bridge(look: Look, bridge: str, tap: Row, patches: List[Row]) -> Iterator[Finding]:
    domain = look.domain_of(tap)
    is_due = look.snapshot.backend == "ovs_agent" and tap.is_neutron_port and not (domain and domain.paused)
    if is_due and not any(row.name.startswith("tpi-") for row in patches):
        why = TRUNK_NOT_WIRED(name=tap.name, bridge=bridge, integration=look.snapshot.bridge)
        yield Finding(bridge_id(KIND, bridge), KIND, why, row=tap, hurts=[tap])


def _of_idle_bridge(look: Look, bridge: str, rows: List[Row], patches: List[Row]) -> Finding:
    ports = [row for row in rows + patches if row.is_neutron_port]
    parents = [row for row in ports if not row.name.startswith("spi-")] or ports
    finding = Finding(
        bridge_id(KIND, bridge),
        KIND,
        TRUNK_WITHOUT_VM(bridge=bridge),
        macs=tuple(sorted({row.mac for row in ports} - {""})),
        row=next(iter(parents), None),
        remedy=Remedy(remove_extras=Extras(rows + patches, bridge)),
        captures=[each for row in patches for each in look.wiring.by_ofport.get(row.ofport or 0, ())],
    )
    finding = abandoned(look, finding, parents, ORPHANED_TRUNK(bridge=bridge), TRUNK_ARRIVING(bridge=bridge))
    if "bridge" not in finding.why.values and not finding.needs_action:
        return finding._replace(why=TRUNK_CLAIMED(bridge=bridge, reason=finding.reason))
    return finding


def judge(look: Look) -> Iterator[Finding]:
    trunks = {name: rows for name, rows in look.topology.rows_on.items() if name.startswith(TRUNK_BRIDGE)}
    by_peer = {row.peer: row for row in look.snapshot.rows if row.type == "patch"} if trunks else {}
    for bridge, rows in sorted(trunks.items()):
        patches = [by_peer[row.name] for row in rows if row.name in by_peer]
        taps = [row for row in rows if row.name != bridge and row.type != "patch" and row.ofport != -1]
        used = [row for row in taps if not row.is_closed and not look.lacks_device(row)]
        # A patch port to anywhere else is somebody's own doing.
        if any(row.type == "patch" and not row.name.startswith(("tpt-", "spt-")) for row in rows):
            continue
        if used:
            yield from _of_used_bridge(look, bridge, used[0], patches)
        else:
            yield _of_idle_bridge(look, bridge, rows, patches)
