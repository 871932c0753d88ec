"""Finds the VMs that a host's findings hurt, on that host or on another."""

from typing import Iterable, Iterator, List, Mapping, Optional, Set

from ...module_utils._base.json_form import Written
from ...module_utils._results.audit import DescribedFinding, LivePort
from .fleet_verdicts import captured_elsewhere
from .host_rows import HostRow
from .registered import HostResults

_NO_FINDING = DescribedFinding("", "", "", False, "", "")  # Stands for one that max_findings left out.


class HurtVm(Written):
    def __init__(self, port: LivePort, cause: DescribedFinding, flows_on: str, lives_on: Optional[str]) -> None:
        self.mac = port.mac
        self.port_id = port.port_id or None
        self.instance_id = port.instance_id or None
        self.vm_name = port.vm_name or None
        self.ips = port.ips
        self.project_id = cause.project_id
        self.cause = cause.reason_code or None
        self.flows_on = flows_on
        self.lives_on = lives_on
        self.cleared = False
        self.dropping_traffic = False


def count(vms: Iterable[HurtVm]) -> int:
    """Those that are still hurt. A VM with several ports counts once."""
    return len({vm.instance_id or vm.mac for vm in vms if not vm.cleared})


def _captured(row: HostRow, fleet: Mapping[str, HostResults], homes: Mapping[str, List[str]]) -> Iterator[HurtVm]:
    """The VMs whose traffic this host's flows steer to the wrong place."""
    host = fleet[row.name]
    first, last = host.first.verdicts.subjects, host.last.verdicts.subjects
    alarms = [each.finding for each in row.findings if each.needs_action]
    by_mac = {mac: finding for finding in alarms if finding.steers_traffic for mac in finding.macs}
    dormant = {mac for finding in alarms for mac in finding.macs} & set(captured_elsewhere(row.name, host, homes))
    still_captured, dropping = {*last.steered_macs, *dormant}, {*first.dropping_macs, *last.dropping_macs}
    for mac in still_captured.union(first.steered_macs):
        finding = by_mac.get(mac, _NO_FINDING)
        miswired = finding.kind == "miswired"
        home = next((name for name in homes.get(mac, ()) if (name == row.name) == miswired), None)
        port = (fleet[home].live_ports({mac}) if home else {}).get(mac, LivePort(mac))
        # A port that Neutron still binds to the host that lost it is stopped or shelved, and has no traffic to lose.
        elsewhere = finding.present_host if finding.bound_elsewhere else None
        if home or elsewhere or miswired or mac in dropping:
            vm = HurtVm(port, finding, row.name, row.name if miswired else home or elsewhere)
            vm.port_id = port.port_id or finding.port_id
            vm.instance_id = port.instance_id or finding.instance_id
            vm.vm_name = port.vm_name or finding.vm_name
            vm.cleared = mac not in still_captured or (miswired and finding.port_name in row.rewired)
            vm.dropping_traffic = mac in dropping
            yield vm


def _cut_off(row: HostRow, host: HostResults, listed: Set[str]) -> Iterator[HurtVm]:
    """The host's own VMs. A finding names only its first ports, so the rest of a large host's have no cause here."""
    alarms = [each.finding for each in reversed(row.findings) if each.needs_action]
    causes = {hurt.port.mac: (hurt.port, finding) for finding in alarms for hurt in finding.hurts}
    still_cut_off = set(host.last.verdicts.subjects.cut_off_macs)
    macs = still_cut_off.union(host.first.verdicts.subjects.cut_off_macs) - listed
    ports = host.live_ports(macs)
    for mac in macs:
        port, finding = causes.get(mac) or (ports.get(mac, LivePort(mac)), _NO_FINDING)
        vm = HurtVm(port, finding, row.name, row.name)
        vm.cleared = mac not in still_cut_off
        yield vm


def hurt_by(row: HostRow, fleet: Mapping[str, HostResults], homes: Mapping[str, List[str]]) -> List[HurtVm]:
    captured = list(_captured(row, fleet, homes))
    return [*captured, *_cut_off(row, fleet[row.name], {vm.mac for vm in captured})]
