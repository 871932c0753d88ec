"""What a clean-up would cure, if somebody approved this audit."""

from typing import List, Mapping, NamedTuple

from ...module_utils._base.json_form import Json
from ...module_utils._base.text import amount, counted, listed, plain
from ...module_utils._settings.groups import CleanupSettings
from .document import Report
from .host_rows import HostRow
from .hurt_vms import HurtVm
from .registered import HostResults

MAX_HOSTS = 15


class Share(NamedTuple):
    """What the clean-up would cure on one host."""

    host: HostRow
    ids: List[str]
    over_the_limit: int  # Its stale ports, if they are more than max_ports.


def shares(report: Report, fleet: Mapping[str, HostResults], settings: CleanupSettings) -> List[Share]:
    found = []
    for host in (host for host in report.hosts if host.needs_action and not host.errors):
        left = fleet[host.name].last.verdicts
        ids = [each for each in host.stale_ids if each.partition(":")[0] in settings.kinds]
        ports = min(len(ids), left.tally.stale_ports)
        ids += [each for each in host.miswired_ids if settings.rewire or each in left.subjects.stranded_ids]
        found += [Share(host, ids, ports if ports > settings.max_ports else 0)] if ids else []
    return found


def _line(share: Share, hurt: List[HurtVm]) -> str:
    wanted = set(share.ids)
    findings = [row.finding for row in share.host.findings if row.finding.id in wanted]
    if len(findings) == len(wanted):
        stale = [finding for finding in findings if finding.verdict == "stale"]
        flows = sum(finding.flow_count for finding in stale)
        removed = amount(flows, sum(not finding.flow_count for finding in stale))
    else:
        removed = "up to " + amount(share.host.remaining.stale_flows, share.host.remaining.stale_rows)
    owners = {vm.mac: vm.instance_id for vm in hurt}
    vms = [" ".join(filter(None, [f.instance_id or owners.get(m), m])) for f in findings for m in f.macs]
    return f"{share.host.name}: {counted(len(wanted), 'finding')} ({removed or 'ports to mend'}); VMs: {listed(vms, 4)}"


def lines(report: Report, every: List[Share]) -> List[str]:
    hurt = report.hurt_by_host()
    curable = [share for share in every if not share.over_the_limit]
    findings, hosts = counted(sum(len(share.ids) for share in curable), "finding"), counted(len(curable), "host")
    lines = [f"Approving cures {findings} on {hosts}:" if curable else "A clean-up would cure nothing."]
    lines += [_line(share, hurt[share.host.name]) for share in curable[:MAX_HOSTS]]
    lines += [f"... and {len(curable) - MAX_HOSTS} more hosts in the report"] if curable[MAX_HOSTS:] else []
    refused = [f"{share.host.name} ({share.over_the_limit})" for share in every if share.over_the_limit]
    lines += [f"Left out, with more stale ports than neutron_ovs_max_ports: {listed(refused)}."] if refused else []
    return list(map(plain, lines))


def of_resync(report: Report) -> Json:
    """The hosts whose agents a resync would restart, and the words for that."""
    hosts = [host for host in report.hosts if host.restart_ids and not host.errors]
    lines = [
        f"Approving restarts the agent on {counted(len(hosts), 'host')}:" if hosts else "No agent needs a restart."
    ]
    for host in hosts[:MAX_HOSTS]:
        codes = listed(row.finding.reason_code for row in host.findings if row.finding.id in host.restart_ids)
        lines.append(f"{host.name}: {counted(len(host.restart_ids), 'finding')} ({codes})")
    lines += [f"... and {len(hosts) - MAX_HOSTS} more hosts in the report"] if hosts[MAX_HOSTS:] else []
    return {"hosts": [host.name for host in hosts], "lines": list(map(plain, lines))}
