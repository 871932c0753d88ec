"""AWX job artifacts. Slices are merged by top-level key, so each host has its own."""

import base64
import hashlib
import json
import re
import zlib
from typing import Any, Dict, Mapping, Sequence, Tuple

from ...module_utils._base.json_form import Json, to_json
from .document import VERSION, Report

SUMMARY, PROPOSAL, RESYNC, PENDING = (
    f"neutron_ovs_result_{name}" for name in ("summary", "proposal", "resync", "pending")
)
_SLICE = "neutron_ovs_result_slice_"
_OF_THE_HOST = ("name", "fleet", "database", "status", "status_words", "agent_state")
_KEPT = (*_OF_THE_HOST, "found", "removed", "remaining", "needs_action", "stale_ids", "miswired_ids", "run_id")


def prefix(playbook: str) -> str:
    return f"neutron_ovs_result_{re.sub(r'[^A-Za-z0-9]', '_', playbook)}__"


def key(playbook: str, host: str) -> str:
    """A valid variable name, since artifacts become extra variables. The hash keeps a-b apart from a.b."""
    return f"{prefix(playbook)}{re.sub(r'[^A-Za-z0-9]', '_', host)}_{hashlib.sha256(host.encode()).hexdigest()[:8]}"


def of(report: Report) -> Dict[str, Json]:
    of_the_run = {"version": VERSION, "id": report.id, "generated_at": report.generated_at}
    return {
        key(report.playbook, host.name): {**of_the_run, **{name: to_json(getattr(host, name)) for name in _KEPT}}
        for host in report.hosts
    }


def narrow(entries: Dict[str, Json], proposed: Mapping[str, Sequence[str]]) -> None:
    """The artifacts are the approval, so they keep only the ids that the approver is shown."""
    for entry in entries.values():
        ids = set(proposed.get(entry["name"], ()))
        entry.update({name: [each for each in entry[name] if each in ids] for name in ("stale_ids", "miswired_ids")})


def workflow_of(variables: Mapping[str, Any]) -> Any:
    """A slice's own awx_workflow_job_id is that of the workflow which AWX makes of the slices."""
    return variables.get(PROPOSAL, {}).get("workflow") or variables.get("awx_workflow_job_id")


def of_slice(job: Any, playbook: str, results: Mapping[str, Any], scope: Json) -> Dict[str, str]:
    """All that a slice has seen, for the job that reports on the whole fleet."""
    text = json.dumps({"version": VERSION, "results": results, "scope": scope}, default=str)
    return {f"{_SLICE}{job}": base64.b64encode(zlib.compress(text.encode())).decode(), PENDING: playbook}


def from_slices(variables: Mapping[str, Any]) -> Tuple[Json, Json, Dict[str, str]]:
    """The hosts' results, the run's scope, and the artifacts that keep later jobs from getting these again."""
    packed = {name: value for name, value in variables.items() if name.startswith(_SLICE) and value}
    slices = [json.loads(zlib.decompress(base64.b64decode(value))) for value in packed.values()]
    results = {name: own for each in slices for name, own in each["results"].items()}
    scope = {key: value for each in slices for key, value in each["scope"].items()}
    return results, scope, {**dict.fromkeys(packed, ""), PENDING: "audit"}
