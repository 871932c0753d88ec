"""AWX job artifacts. Slices are merged by top-level key, so each host has its own."""

import hashlib
import re
from typing import Dict

from .document import VERSION
from .hosts import Json

_KEPT = ("name", "status", "found", "removed", "remaining", "needs_action", "stale_ids", "miswired_ids", "run_id")


def prefix(playbook: str) -> str:
    return f"neutron_ovs_result_{re.sub(r'[^A-Za-z0-9]', '_', playbook)}__"


def key(playbook: str, host: str) -> str:
    """A valid variable name, since artifacts become extra variables. The hash keeps a-b apart from a.b."""
    return f"{prefix(playbook)}{re.sub(r'[^A-Za-z0-9]', '_', host)}_{hashlib.sha256(host.encode()).hexdigest()[:8]}"


def of(document: Json) -> Dict[str, Json]:
    return {
        key(document["playbook"], host["name"]): {
            "version": VERSION,
            "agent_state": host["agent"] and host["agent"]["state"],
            **{name: host[name] for name in _KEPT},
        }
        for host in document["hosts"]
    }
