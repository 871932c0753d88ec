"""A port whose firewall admits more or less than Neutron's rules do."""

from typing import Iterator

from .._base.text import capped
from .._findings import cures
from .._findings.finding import Finding, Kind, Remedy, Step, about_row, alarms
from .._findings.look import CHANGE_ON_ITS_WAY, Look
from .._firewall.comparison import Drift
from .._model.parts import AGENT, DUMP_END, INTENT, WHOLE_FLOWS

KIND = Kind(
    "firewall_drift",
    transient=True,
    step=Step.FIREWALL,
    needs=[INTENT, AGENT, WHOLE_FLOWS, DUMP_END],
    checks="firewalls against Neutron's rules",
    fails_traces=False,
)

_WHOSE = "The firewall of {name} (VM {vm} of project {project}) is too "
TOO_OPEN = alarms(
    "too_open", _WHOSE + "open. {causes} One such packet is {packet}.", cures.RESYNC_WITH_NEUTRON
)._replace(lets_strangers_through=True)
TOO_CLOSED = alarms("too_closed", _WHOSE + "closed. {causes} One such packet is {packet}.", cures.RESYNC_WITH_NEUTRON)
BRIDGES_NOT_FILTERED = alarms(
    "bridges_not_filtered",
    "{sysctl} is 0, so the hybrid firewall's rules do not see the VMs' packets, and every port is open. Set it to 1, "
    "and find what cleared it.",
    cures.on_host("sysctl -w {sysctl}=1"),
)._replace(lets_strangers_through=True)


def _of_drift(look: Look, drift: Drift) -> Finding:
    row, port, domain = drift.row, drift.port, look.domain_of(drift.row)
    why = CHANGE_ON_ITS_WAY(what=f"The firewall of {row.name}")
    if drift.causes:
        why = (TOO_OPEN if drift.is_too_open else TOO_CLOSED)(
            name=row.name,
            vm=(domain and domain.display_name) or port.device_id or "unknown",
            project=port.project_id or "unknown",
            causes=" ".join(capped([each.text for each in drift.causes], 3, "more.")),
            packet=drift.shown_by,
        )
    can_rewire = drift.causes and row.can_be_rewired and all(each.is_the_ports for each in drift.causes)
    return about_row(KIND, row, why)._replace(
        id=f"{KIND.name}:{row.uuid}:{'open' if drift.is_too_open else 'closed'}",
        claims=drift.claims,
        shown_by=drift.trace,
        hurts=[row] if drift.causes and not drift.is_too_open else [],
        remedy=Remedy(rewire=row if can_rewire else None),
    )


def judge(look: Look) -> Iterator[Finding]:
    iptables = look.driver.iptables
    for sysctl in iptables.bypassed if iptables and look.driver.is_on else ():
        yield Finding(f"{KIND.name}:{6 if 'ip6' in sysctl else 4}", KIND, BRIDGES_NOT_FILTERED(sysctl=sysctl))
    yield from (_of_drift(look, drift) for drift in look.comparison.drifts)
