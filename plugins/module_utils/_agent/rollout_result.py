"""What one host reports of its part in a rollout."""

from typing import Mapping, NamedTuple, Optional, Sequence

from .._base.json_form import JsonForm
from .description import AgentDescription

UNCHANGED, SKIPPED, WAITING = "unchanged", "skipped", "waiting"  # A preflight says the last of a host that is due.
CHANGED, RESTARTED, ROLLED_BACK, ROLLBACK_FAILED = "changed", "restarted", "rolled_back", "rollback_failed"


@JsonForm(optional=["name", "failure_domain"])
class DueHost(NamedTuple):
    """What decides a host's place in the rollout. The role adds its name and its failure domain."""

    layout: Optional[str]
    release: Optional[str]
    has_ports: bool
    has_routers: bool
    restart: bool
    fixes: Sequence[str] = ()
    interrupted: bool = False
    name: str = ""
    failure_domain: str = ""


@JsonForm(optional=["agent", "agent_after", "due", "diff", "msg", "unreachable"], derived=["changed"])
class RolloutResult(NamedTuple):
    outcome: str = ""  # Empty if the module did not get to run.
    agent: Optional[AgentDescription] = None
    agent_after: Optional[AgentDescription] = None
    due: Optional[DueHost] = None
    notes: Sequence[str] = ()
    diff: Mapping[str, str] = {}
    msg: Optional[str] = None  # Ansible adds these two to a task that has failed.
    unreachable: bool = False

    @property
    def changed(self) -> bool:
        return self.outcome in (CHANGED, RESTARTED, ROLLED_BACK, ROLLBACK_FAILED)
