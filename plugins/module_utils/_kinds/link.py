"""The Linux devices between a running VM and its row: its tap, and a hybrid plug's bridge and veth pair."""

from typing import Iterator, Optional

from .._findings import cures
from .._findings.finding import Finding, Kind, Step, Why, about_row, alarms
from .._findings.look import Look
from .._model.domain import Domain
from .._model.parts import DOMAINS
from .._model.snapshot import Row

KIND = Kind("link", transient=True, step=Step.DEVICE, needs=[DOMAINS], checks="the links of running VMs")

LINK_DOWN = alarms(
    "link_down",
    "{domain} is running, but its {device} is down. Set it up.",
    cures.on_host("ip link set dev {device} up"),
)
NOT_IN_LINUX_BRIDGE = alarms(
    "not_in_linux_bridge",
    "{domain} is running, but its {device} is not a member of the Linux bridge {bridge}. Add it again.",
    cures.on_host("ip link set dev {device} master {bridge}"),
)
NO_LINUX_BRIDGE = alarms(
    "no_linux_bridge",
    "{domain} is running, but its Linux bridge {bridge} is gone. Hard-reboot the VM, so that Nova plugs it again.",
    cures.HARD_REBOOT,
)


def _why(look: Look, row: Row, domain: Domain) -> Optional[Why]:
    devices, suffix = look.devices, row.name[3:]
    bridge = f"qbr{suffix}"
    members = [name for name in (f"tap{suffix}", f"qvb{suffix}") if name in devices] if bridge in domain.claims else []
    if members and bridge not in devices:
        return NO_LINUX_BRIDGE(domain=domain.name, bridge=bridge, instance=domain.uuid)
    for name in [row.name, *members, *([bridge] if members else [])]:
        if name in devices and not devices[name].is_up:
            return LINK_DOWN(domain=domain.name, device=name)
    loose = next((name for name in members if devices[name].master != bridge), None)
    return NOT_IN_LINUX_BRIDGE(domain=domain.name, device=loose, bridge=bridge) if loose else None


def judge(look: Look) -> Iterator[Finding]:
    for port in look.topology.ports if look.devices else ():
        row = None if port.name.startswith("spi-") else look.topology.device_of(port)
        domain = look.running_domain(row) if row and row.has_kernel_device else None
        why = _why(look, row, domain) if row and domain and not domain.paused else None
        if row and why:
            yield about_row(KIND, row, why)._replace(hurts=[port])
