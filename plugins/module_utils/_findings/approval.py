"""Whether an earlier audit may approve a clean-up of this host."""

import time
from typing import Any, List, Mapping, Sequence

from .._base.errors import BadSetting
from .._base.text import listed
from .._settings.groups import CleanupSettings

_AUDIT_AGAIN = "Nothing was changed. Audit again, and approve that audit."


def _fleet(name: str) -> str:
    return f"the fleet {name}" if name else "a fleet with no name"


def require_this_fleet(approval: Mapping[str, Any], fleet: str, database: str) -> None:
    """A report of 1.0.0 names no fleet and no database."""
    theirs, source = approval.get("fleet"), approval.get("source")
    if theirs is not None and theirs != fleet:
        raise BadSetting(
            f"The approval {source} is for {_fleet(theirs)}, and this run is for {_fleet(fleet)}. Nothing was changed. "
            "Correct neutron_ovs_fleet, or approve this fleet's own audit."
        )
    if database and approval.get("database", database) not in (database, None):
        raise BadSetting(
            f"The approval {source} is for a host of this name with another Open vSwitch database: of another fleet, "
            f"or since rebuilt. {_AUDIT_AGAIN}"
        )


def doubts(approval: Mapping[str, Any], settings: CleanupSettings, used_by: Sequence[str]) -> List[str]:
    source, hours = approval.get("source"), (time.time() - approval.get("audited_at", time.time())) / 3600
    found = []
    if hours > settings.max_approval_hours:
        age = f"{hours:.0f} hours" if hours < 72 else f"{hours / 24:.0f} days"
        found.append(f"The approval {source} is {age} old, more than max_approval_hours.")
    if used_by:
        found.append(f"The approval {source} was used before, by run {listed(used_by)}.")
    if settings.fleet and approval.get("fleet") is None and approval.get("has_host"):
        found.append(f"The approval {source} does not say which fleet it is for.")
    if found and settings.strict_approval:
        raise BadSetting(f"{' '.join(found)} strict_approval refuses it. {_AUDIT_AGAIN}")
    if approval.get("narrowed_to"):
        found.append(
            f"The approval {source} covers only {approval['narrowed_to']}. Earlier audits are in the report folder's "
            "history, and the playbook history lists them."
        )
    return found
