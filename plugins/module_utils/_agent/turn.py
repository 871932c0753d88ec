"""Changes one agent, restarts it and checks it, or puts back what it had. It can go on from any step."""

import contextlib
from typing import Any, Dict, List, Union

from .._base.errors import Failure
from .._results.agent import CHANGED, RESTARTED, ROLLBACK_FAILED, ROLLED_BACK
from .._settings import groups
from .._state.turn_record import CHANGING, RESTARTING, ROLLING_BACK, Turn, TurnRecord
from . import decisions, status
from .deployment import Deployment
from .locate import require_agent
from .patch import Patch, checked_patch
from .restart import Restart, require_switch

# What a later process must take from the record, whatever it was given itself.
RECORDED = ("state", "fixes", "version", "files", "previous_files", "site_packages", "service", "container")


def change_for(values: Dict[str, Any]) -> Union[Patch, Deployment]:
    if values["version"]:
        package = groups.AgentPackageSettings(values)
        return Deployment(require_agent(package), package)
    return checked_patch(groups.AgentPatchSettings(values))


class TurnInProgress:
    """Carries a turn through its steps. The caller holds the lock."""

    def __init__(self, turn: Turn, settings: groups.AgentRolloutSettings, warnings: List[str]) -> None:
        self._turn = turn
        self._record = TurnRecord(settings.state_dir, [])
        self._values = {**settings.values, **turn.options, "preflight": False}
        self._site_packages = settings.site_packages
        self._warnings = warnings

    def finish(self) -> Turn:
        if self._turn.step != ROLLING_BACK:
            try:
                self._forward()
            except (Failure, OSError) as error:
                self._note(step=ROLLING_BACK, error=str(error))
        if self._turn.step == ROLLING_BACK:
            try:
                self._back()
                self._note(step=ROLLED_BACK, error=f"{self._turn.error} It was rolled back and is healthy.")
            except (Failure, OSError) as error:
                text = f"{self._turn.error} THE ROLLBACK FAILED, so look at this host now. {error}"
                self._note(step=ROLLBACK_FAILED, error=text)
        return self._turn

    def _note(self, **facts: Any) -> None:
        self._turn = self._turn._replace(**facts)
        with contextlib.suppress(OSError):  # A full disk must not stop a rollback.
            self._record.write(self._turn)

    def _change(self, **values: Any) -> None:
        change = change_for({**self._values, **values})
        if change.changes or isinstance(change, Patch):
            change.apply()

    def _restart(self) -> None:
        settings = groups.AgentRestartSettings({**self._values, "wiring": self._turn.wiring})
        switch = require_switch(settings)
        self._note(was_restarted=True)
        Restart(require_agent(settings), switch, settings).run()

    def _forward(self) -> None:
        turn = self._turn
        if turn.step == CHANGING:
            self._record.write(turn)
        self._change()  # Again after an interruption: an earlier release may have made the change.
        if turn.restart:
            self._note(step=RESTARTING)
            self._restart()
        # Not where the turn began, so that a unit which now starts another venv shows.
        after = status.describe(groups.AgentInfoSettings({**self._values, "site_packages": self._site_packages}), [])
        is_present = turn.options["state"] == "present"
        complaint = decisions.complaint(after, turn.options["site_packages"], turn.fixes, is_present)
        if complaint:
            raise Failure(complaint)
        self._note(step=RESTARTED if turn.restart else CHANGED)

    def _back(self) -> None:
        turn = self._turn
        if turn.is_new_code:
            self._change(state="absent" if turn.options["state"] == "present" else "present", fixes=turn.fixes)
        if turn.was_restarted:
            self._restart()
        if not status.describe(groups.AgentInfoSettings(self._values), self._warnings).details.synced:
            raise Failure("Its agent has not synced.")
