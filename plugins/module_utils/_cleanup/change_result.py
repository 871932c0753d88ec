"""Makes results of what a clean-up or an undo did."""

from typing import List

from .._audit.result import steered_macs, summary
from .._results.changes import Diff, HarmedPort, Proof, Removed
from .outcome import Outcome

MAX_DIFF_LINES = 300


def proof(outcome: Outcome) -> Proof:
    harmed = [HarmedPort(harm.row.name if harm.row else None, harm.what) for harm in outcome.harms]
    return Proof(outcome.state, harmed, outcome.rewired, outcome.stops_the_run)


def removed(outcome: Outcome) -> Removed:
    findings, counts = outcome.removed, summary(outcome.removed)
    return Removed(
        flows=counts.stale_flows,
        rows=counts.stale_rows,
        ids=[finding.id for finding in findings],
        macs=sorted({mac for finding in findings for mac in steered_macs(finding)}),
        port_ids=[row.port_id for finding in findings for row in finding.remedy.rows if row.port_id],
    )


def diff_text(lines: List[str]) -> str:
    omitted = [f"... and {len(lines) - MAX_DIFF_LINES} more lines"] if len(lines) > MAX_DIFF_LINES else []
    return "".join(line + "\n" for line in lines[:MAX_DIFF_LINES] + omitted)


def removal_diff(bridge: str, outcome: Outcome) -> Diff:
    remedies = [finding.remedy for finding in outcome.removed]
    lines = [f"row {row.name!r} of port {row.port_id!r}" for remedy in remedies for row in remedy.rows]
    lines += [f"bridge {remedy.remove_extras.bridge!r}" for remedy in remedies if remedy.remove_extras.bridge]
    lines += [f"QoS row {remedy.remove_extras.qos}" for remedy in remedies if remedy.remove_extras.qos]
    lines += [each.flow.text for remedy in remedies for each in remedy.remove_flows]
    after = [f"rewired {name!r}" for name in outcome.rewired] + [f"put back {each}" for each in outcome.put_back]
    return Diff(diff_text(lines), diff_text(after), before_header=bridge, after_header=bridge)
