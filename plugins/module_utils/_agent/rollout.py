"""One host's part in a rollout: whether it is due, and its turn, which outlives the connection that started it."""

import contextlib
import time
from typing import Any, Dict, List, Optional

from .._base.errors import Failure
from .._base.text import timestamp
from .._results.agent import CHANGED, RESTARTED, SKIPPED, UNCHANGED, WAITING, AgentDescription, DueHost, RolloutResult
from .._settings.groups import AgentInfoSettings, AgentRolloutSettings, AgentSettings
from .._state.turn_record import CHANGING, RESTARTING, Turn, TurnRecord
from .._system.detached import detached
from .._system.files import locked
from . import decisions, status
from .decisions import Need
from .keeper import Keeper
from .locate import Agent, find_process, require_agent
from .patch import Patch
from .turn import RECORDED, TurnInProgress, change_for


class Rollout:
    """After `run`, also one that failed, `result` says what was found and done."""

    def __init__(self, settings: AgentRolloutSettings, warnings: List[str]) -> None:
        self.outcome = UNCHANGED
        self.agent: Optional[AgentDescription] = None
        self.agent_after: Optional[AgentDescription] = None
        self.due: Optional[DueHost] = None
        self.diff: Dict[str, str] = {}
        self.notes: List[str] = []
        self._settings = settings
        self._warnings = warnings
        self._record = TurnRecord(settings.state_dir, warnings)

    def result(self, with_diff: bool) -> RolloutResult:
        result = RolloutResult(self.outcome, self.agent, self.agent_after, self.due, self.notes)
        return result._replace(diff=self.diff) if with_diff and result.changed else result

    def run(self, rehearse: bool) -> None:
        settings = self._settings
        only_looks = rehearse or settings.preflight
        last = self._record.read()
        may_still_run = last is not None and last.is_unfinished  # Whoever started it may be gone.
        patience = 2 * settings.sync_timeout if may_still_run else settings.timeout
        with locked(settings.state_dir, patience, only_looks and not may_still_run):
            earlier = self._interrupted()
            if earlier:
                self.agent = self._preflight(earlier.options)
                self.due = decisions.due_host(self.agent, True, earlier.fixes, interrupted=True)
                self.outcome = WAITING if settings.preflight else RESTARTED
                if only_looks:
                    return
                self._take(earlier)
            self._plan_and_take(only_looks, is_done=earlier is not None)

    def _preflight(self, place: Dict[str, Any]) -> AgentDescription:
        return status.describe(AgentInfoSettings({**self._settings.values, **place, "preflight": True}), self._warnings)

    def _interrupted(self) -> Optional[Turn]:
        """One that left the agent's process as it was needs nothing but a new turn."""
        turn = self._record.read()
        if turn is None or turn.step in (CHANGED, RESTARTED):
            return None
        where = f"was interrupted while {turn.step.replace('_', ' ')}" if turn.is_unfinished else "failed here"
        self.notes.append(f"The last rollout, of {timestamp(turn.started)}, {where}. {turn.error}".strip())
        if not turn.is_unfinished:
            return None
        process = find_process(AgentSettings({**self._settings.values, **turn.options}))
        is_untouched = turn.step in (CHANGING, RESTARTING) and process and process.identity == turn.process
        return None if is_untouched else turn

    def _plan_and_take(self, only_looks: bool, is_done: bool) -> None:
        settings = self._settings
        agent = self._preflight({})
        self.agent = self.agent or agent
        if not agent.found:
            return
        change, located = change_for(settings.values), require_agent(settings)
        self.diff = change.diff()
        if isinstance(change, Patch):
            need = Need(change.changes, bool(change.pending), change.expected)
        else:
            need = Need(change.changes, change.changes or change.awaits_restart())
        restart = need.needs_restart if is_done else decisions.restarts(agent, need, settings)
        keeper = self._keeper(located, agent.details.keeps_fixes)
        if not (need.changes_files or restart or (keeper and keeper.changes)):
            return
        refusal = decisions.refusal(agent, settings) if restart else None
        if refusal:
            self.outcome = SKIPPED
            raise Failure(refusal)
        self.due = decisions.due_host(agent, restart, need.fixes, interrupted=False)
        self.outcome = WAITING if settings.preflight else RESTARTED if restart or is_done else CHANGED
        if only_looks:
            return
        if need.changes_files or restart:
            # As it is found now: an agent that has crashed has no process to find it from.
            place = {key: getattr(agent.details, key) or "" for key in ("site_packages", "service", "container")}
            options = {key: place.get(key, settings.values[key]) for key in RECORDED}
            process = located.process.identity if located.process else ""
            had = agent.ports.wiring if agent.ports else {}
            wiring = {name: [] if name in settings.disowned else marks for name, marks in had.items()}
            self._take(Turn(CHANGING, time.time(), options, process, wiring, need.fixes, restart, need.needs_restart))
        if keeper:
            keeper.apply(settings.timeout)
            self.agent_after = status.describe(AgentInfoSettings(settings.values), self._warnings)

    def _keeper(self, agent: Agent, is_installed: bool) -> Optional[Keeper]:
        """One that is installed is kept up to date, since it carries its own copy of the fixes."""
        settings = self._settings
        present = settings.state == "present"
        keeps = settings.keep_fixed or (is_installed and bool(settings.fixes))
        if not (keeps if present else "auto" in settings.fixes and not settings.version):
            return None
        keeper = Keeper(agent, settings.state_dir, settings.site_packages, present)
        if present and not keeper.is_possible:
            self.notes.append("keep_fixed needs a package or a venv under systemd. For a container, use export_fix.")
        return keeper

    def _take(self, turn: Turn) -> None:
        def finish(start: Turn) -> Turn:
            return TurnInProgress(start, self._settings, self._warnings).finish()

        ended = detached(lambda: finish(turn))
        if ended is None:
            recorded = self._record.read()
            last = recorded if recorded and recorded.started == turn.started else turn
            ended = finish(last) if last.is_unfinished else last
        self.outcome = ended.step
        with contextlib.suppress(Failure):
            self.agent_after = status.describe(AgentInfoSettings(self._settings.values), self._warnings)
        if ended.error:
            raise Failure(ended.error)
