"""The job templates, and the nightly workflow that is made of some of them."""

from typing import Any, List, Mapping, NamedTuple, Sequence

from ...module_utils._base.json_form import Json


def _question(variable: str, text: str, kind: str = "text", **limits: Any) -> Json:
    """None has a default: an answer is an extra variable, and would override the inventory."""
    return {"variable": f"neutron_ovs_{variable}", "question_name": text, "type": kind, "required": False, **limits}


ONLY = _question("only", "Only these MACs, ports or instances (comma-separated)")
MAX_PORTS = _question("max_ports", "Most stale ports to remove on one host", "integer", min=0, max=100000)
REWIRE = _question("rewire", "Rewire miswired ports", "multiplechoice", choices=["no", "yes"])
MAX_BATCH = _question("max_batch", "Most agents to restart at one time", "integer", min=1, max=1000)
RESTART = _question("restart", "Which agents to restart", "multiplechoice", choices=["needed", "remembering", "always"])
RUN_ID = _question("run_id", "The run to undo, or last (leave empty to list the runs)")
NOTE = _question("note", "A note for the record, such as a ticket's number")
VM = _question("vm", "The VM: an instance id or name, a port id, a tap, a MAC or an IP")
FAIL_ON_FINDINGS = {"neutron_ovs_fail_when": "totals.needs_action"}


class Template(NamedTuple):
    name: str
    playbook: str
    survey: Sequence[Json] = ()
    extra_vars: Json = {}
    # A sliced job takes no limit, since a slice that the limit leaves empty fails.
    sliced: bool = False
    by_hand: bool = True
    notifies_on: str = "error"


TEMPLATES = [
    Template("audit", "audit", [ONLY], FAIL_ON_FINDINGS),
    Template("why", "why", [{**VM, "required": True}]),
    Template("history", "history", [VM]),
    Template("clean up", "cleanup", [ONLY, MAX_PORTS, REWIRE, NOTE]),
    Template("undo a clean-up", "restore", [RUN_ID, NOTE]),
    Template("remediate", "remediate", [MAX_PORTS, MAX_BATCH, NOTE]),
    Template("patch the agent", "patch_agent", [MAX_BATCH, RESTART, NOTE]),
    Template("unpatch the agent", "unpatch_agent", [MAX_BATCH, NOTE]),
    Template("resync", "resync", [MAX_BATCH, NOTE]),
    Template("nightly audit", "audit", sliced=True, by_hand=False, notifies_on=""),
    Template("review", "awx_review", extra_vars=FAIL_ON_FINDINGS, by_hand=False),
    Template("propose", "awx_propose", by_hand=False, notifies_on="success"),
    Template("clean up what was approved", "cleanup", (), {"neutron_ovs_approved_from": "artifacts"}, True, False, ""),
]


RESYNC_TEMPLATES = [
    Template("propose a resync", "awx_propose_resync", by_hand=False, notifies_on="success"),
    Template(
        "resync what was approved", "resync", extra_vars={"neutron_ovs_approved_from": "artifacts"}, by_hand=False
    ),
]


class Node(NamedTuple):
    identifier: str
    template: str  # For an approval, its question.
    followers: Mapping[str, str] = {}  # The node that comes next, by how this one ends.
    approves: str = ""  # What an approval's description says.


NIGHT: List[Node] = [
    Node("audit", "nightly audit", {"always": "review"}),
    Node("review", "review", {"failure": "propose"}),
    Node("propose", "propose", {"success": "approval", "failure": "propose-resync"}),
    Node(
        "approval",
        "remove what the audit found?",
        {"success": "cleanup"},
        "The job before this one lists the hosts, VMs and counts. Only what is still stale goes.",
    ),
    Node("cleanup", "clean up what was approved", {"always": "cleanup-review"}),
    Node("cleanup-review", "review", {"always": "second-audit"}),
    Node("second-audit", "nightly audit", {"always": "second-review"}),
    Node("second-review", "review", {"failure": "propose-resync"}),
]
# Without these nodes, the edges that lead to them are left out.
RESYNC: List[Node] = [
    Node("propose-resync", "propose a resync", {"success": "resync-approval"}),
    Node(
        "resync-approval",
        "restart these agents?",
        {"success": "resync"},
        "The job before this one lists the hosts. Only an agent that still needs it restarts, canaries first.",
    ),
    Node("resync", "resync what was approved"),
]
APPROVAL_SECONDS = 20 * 3600  # It lapses before the next night's run.
