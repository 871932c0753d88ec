"""The one verdict that no host can make alone: flows that it holds as harmless capture a VM on another host."""

from collections import defaultdict
from typing import Dict, List, Mapping, NamedTuple

from ...module_utils._witnesses.libvirt import LIVE_ELSEWHERE, VM_DEFINED, VM_STOPPED
from .registered import HostResults


class FleetVerdict(NamedTuple):
    """The report shows these fields in place of those that the host gave its finding."""

    reason: str
    needs_action: bool = LIVE_ELSEWHERE.needs_action
    help: str = f"docs/reasons.md#{LIVE_ELSEWHERE.code}"


def homes(fleet: Mapping[str, HostResults]) -> Dict[str, List[str]]:
    """For each MAC that some host's findings steer, the hosts on which it is live."""
    subjects = [look.verdicts.subjects for host in fleet.values() for look in (host.first, host.last)]
    steered = {mac for each in subjects for mac in (*each.steered_macs, *each.dormant_macs)}
    found = defaultdict(list)
    for name, host in fleet.items():
        live = steered.intersection(host.first.seen.live_macs)
        for mac in live.difference(host.first.verdicts.subjects.dormant_macs):
            found[mac].append(name)
    return dict(found)


def captured_elsewhere(name: str, host: HostResults, homes_by_mac: Mapping[str, List[str]]) -> List[str]:
    """The MACs that this host steers to a VM which does not run, while they are live on another host."""
    return [mac for mac in host.last.verdicts.subjects.dormant_macs if set(homes_by_mac.get(mac, ())) - {name}]


def judge(name: str, host: HostResults, homes_by_mac: Mapping[str, List[str]]) -> Dict[str, FleetVerdict]:
    """By the id of the host's finding."""
    verdicts, macs = {}, captured_elsewhere(name, host, homes_by_mac)
    for finding in host.last.verdicts.findings:
        mac = next((mac for mac in macs if mac in finding.macs), None)
        is_dormant = finding.reason_code in (VM_STOPPED.code, VM_DEFINED.code) and finding.steers_traffic
        if mac and is_dormant and not finding.accepted:
            why = LIVE_ELSEWHERE(mac=mac, host=homes_by_mac[mac][0], code=finding.reason_code)
            verdicts[finding.id] = FleetVerdict(why.text)
    return verdicts
