"""What a clean-up or an undo did, as return values."""

from typing import Any, Dict, List

from .._audit.result import steered_macs, summary
from .._base.text import amount, listed
from .._settings.task import Result
from .outcome import Outcome

MAX_DIFF_LINES = 300


def proof(outcome: Outcome) -> Dict[str, Any]:
    return {
        "outcome": outcome.state,
        "harmed": [{"port_name": harm.row and harm.row.name, "harm": harm.what} for harm in outcome.harms],
        "rewired": outcome.rewired,
        "stop_run": outcome.stops_the_run,
    }


def removal(run_id: str, outcome: Outcome) -> Dict[str, Any]:
    removed, counts = outcome.removed, summary(outcome.removed)
    return {
        **proof(outcome),
        "changed": bool(removed or outcome.unconfirmed or outcome.rewired or outcome.put_back),
        "run_id": run_id,
        "removed": {
            "flows": counts["stale_flows"],
            "rows": counts["stale_rows"],
            "ids": [finding.id for finding in removed],
            "macs": sorted({mac for finding in removed for mac in steered_macs(finding)}),
            "port_ids": [row.port_id for finding in removed for row in finding.remedy.rows if row.port_id],
        },
        "unconfirmed": [finding.id for finding in outcome.unconfirmed],
        "put_back": outcome.put_back,
    }


def diff_text(lines: List[str]) -> str:
    omitted = [f"... and {len(lines) - MAX_DIFF_LINES} more lines"] if len(lines) > MAX_DIFF_LINES else []
    return "".join(line + "\n" for line in lines[:MAX_DIFF_LINES] + omitted)


def removal_diff(bridge: str, outcome: Outcome) -> Dict[str, str]:
    remedies = [finding.remedy for finding in outcome.removed]
    lines = [f"row {row.name!r} of port {row.port_id!r}" for remedy in remedies for row in remedy.rows]
    lines += [f"bridge {remedy.remove_extras.bridge!r}" for remedy in remedies if remedy.remove_extras.bridge]
    lines += [f"QoS row {remedy.remove_extras.qos}" for remedy in remedies if remedy.remove_extras.qos]
    lines += [each.flow.text for remedy in remedies for each in remedy.remove_flows]
    after = [f"rewired {name!r}" for name in outcome.rewired] + [f"put back {each}" for each in outcome.put_back]
    return {"before_header": bridge, "after_header": bridge, "before": diff_text(lines), "after": diff_text(after)}


def done_by(result: Result) -> str:
    """Empty if a clean-up did nothing."""
    removed = result["removed"]
    parts = [f"removed {amount(removed['flows'], removed['rows']) or listed(removed['ids'])}"] if removed["ids"] else []
    parts += [f"rewired {listed(result['rewired'])}"] if result["rewired"] else []
    return "; ".join(parts + ([f"put back {listed(result['put_back'])}"] if result["put_back"] else []))
