"""What a clean-up is going to do, as data. Check mode, the diff, the journal and the real run all read this."""

from typing import List, NamedTuple, Sequence

from .._base.errors import Failure
from .._findings.finding import Finding, count_ports, stale
from .._model.memory import RemovedRow
from .._model.snapshot import Row


class Plan(NamedTuple):
    removals: Sequence[Finding] = ()
    rewirings: Sequence[Row] = ()
    rescues: Sequence[RemovedRow] = ()


def rescues_in(findings: List[Finding]) -> List[RemovedRow]:
    return [finding.remedy.put_back for finding in findings if finding.remedy.put_back]


def make_plan(findings: List[Finding], rewire: bool, max_ports: int) -> Plan:
    removals = stale(findings)
    ports = count_ports(removals)
    if ports > max_ports:
        raise Failure(
            f"{ports} ports are stale, more than max_ports ({max_ports}). Nothing was removed. Read the audit, "
            "then raise max_ports (neutron_ovs_max_ports) or narrow the run with only."
        )
    rewirings = [finding.remedy.rewire for finding in findings if rewire and finding.remedy.rewire]
    if len(rewirings) > max_ports:
        raise Failure(f"{len(rewirings)} ports are miswired, more than max_ports. Restart the agent instead.")
    return Plan(removals, rewirings, rescues_in(findings))
