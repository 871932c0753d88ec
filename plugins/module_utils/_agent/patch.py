"""Puts fixes into the agent's source, or takes them out."""

import contextlib
import difflib
import os
from typing import Dict, List, Sequence

from .._base.errors import Failure
from .._settings.groups import AgentPatchSettings
from .._state.agent_record import AgentRecord, AppliedFixes, checksum
from .._system.runner import CommandFailed
from . import drift, fixes
from .fixes import AGENT_FILE, FIXES
from .locate import Agent, require_agent

_COMPILE = "import sys; compile(getattr(sys.stdin, 'buffer', sys.stdin).read(), 'ovs_neutron_agent.py', 'exec')"
_UNCHECKED_HASH = b"\x01\0\0\0"


def unchecked_bytecode(agent: Agent) -> List[str]:
    """Python notices a changed source by itself, unless its cache was built not to look."""
    caches = agent.place.glob(os.path.dirname(agent.source_file), "__pycache__/ovs_neutron_agent.*.pyc")
    return [path for path in caches if agent.place.read(path)[4:8] == _UNCHECKED_HASH]


def unified_diff(before: str, after: str, old_name: str = f"a/{AGENT_FILE}", new_name: str = f"b/{AGENT_FILE}") -> str:
    return "".join(difflib.unified_diff(before.splitlines(True), after.splitlines(True), old_name, new_name))


def relabel_record(state_dir: str) -> None:
    """Keeps a keeper that an earlier release installed from putting a withdrawn form back at the agent's next start."""
    store = AgentRecord(state_dir, [])
    record = store.read()
    applied = set(record.applied)
    if applied != fixes.relabelled(applied):
        with contextlib.suppress(OSError):  # A full disk must not stop a rollback's restart.
            store.write(record._replace(applied=sorted(fixes.relabelled(applied))))


class Patch:
    """Plans on construction; `apply` carries the plan out."""

    def __init__(self, agent: Agent, state_dir: str, present: bool, names: Sequence[str]) -> None:
        self.agent = agent
        self.source = agent.source()
        self._store = AgentRecord(state_dir, [])
        self._record = self._store.read_to_change()
        self._runs_this_source, self.running = drift.loaded(agent, self.source, self._record)
        self.text = fixes.without_withdrawn(self.source.agent, names)
        applied = fixes.relabelled(self._record.applied)
        meant = fixes.meant_by(names)
        if present:
            wanted = [FIXES[name] for name in fixes.wanted(self.source._replace(agent=self.text), names)]
            for fix in wanted:
                self.text = self.text if fix.is_present(self.text) else fix.apply(self.text)
            pending = [fix for fix in wanted if fix.label not in self.running]
            self._applied = applied.union(fix.label for fix in wanted if fix.is_ours(self.text))
            self._may_run = []
        else:
            ours = [fix for fix in meant if fix.is_ours(self.text)]
            for fix in ours:
                self.text = fix.remove(self.text)
            gone = [fix for fix in meant if not fix.is_present(self.text)]
            pending = [fix for fix in gone if fix.label in self.running or (fix in ours and self._unknown_code())]
            self._applied = applied.difference(fix.label for fix in meant)
            self._may_run = [fix.label for fix in pending]
        self.pending = [fix.name for fix in meant if fix in pending or (fix.withdrawn and fix.name in self.running)]
        # Where its present form does not fit, a fix is pending only so that its withdrawn form goes.
        self.expected = [name for name in self.pending if FIXES[name].is_present(self.text) == present]
        if self.changes and not agent.place.is_writable(agent.source_file):
            raise Failure(
                f"{agent.source_file} is on a read-only file system or image, so it was left untouched. "
                "Build the fix into the image; the playbook export_fix writes what that takes."
            )

    def _unknown_code(self) -> bool:
        """The process predates the file, and no record says what it loaded."""
        process = self.agent.process
        return process is not None and self._record.process != process.identity and not self._runs_this_source

    @property
    def changes(self) -> bool:
        return self.text != self.source.agent

    def diff(self) -> Dict[str, str]:
        return {"prepared": unified_diff(self.source.agent, self.text, self.agent.source_file, self.agent.source_file)}

    def check(self) -> None:
        agent, content = self.agent, self.text.encode("latin-1")
        try:
            if agent.process or (not agent.place.container and os.access(agent.python, os.X_OK)):
                runner = agent.place.runner(agent.process.user if agent.process else None)
                runner.run([agent.python, "-B", "-c", _COMPILE], content)
            else:
                compile(content, agent.source_file, "exec")
        except (CommandFailed, SyntaxError) as error:
            raise Failure(
                f"The edited source does not compile ({error}), so {agent.source_file} was left untouched. "
                "Check that the file is whole, or reinstall it."
            ) from error

    def apply(self) -> Dict[str, str]:
        if not self.changes and self._applied == set(self._record.applied):
            return {}
        try:
            # The record goes first: whenever this is killed, the next run knows what the process still lacks.
            self._store.write(self._new_record())
            if not self.changes:
                return {}
            backup = self._store.keep_original(self.source.agent)
            self.agent.place.replace(self.agent.source_file, self.text.encode("latin-1"))
        except (OSError, CommandFailed) as error:
            with contextlib.suppress(OSError):
                self._store.write(self._record)
            raise Failure(
                f"{self.agent.source_file} was left as it is: {error}. Check the free space and the mounts."
            ) from error
        for path in unchecked_bytecode(self.agent):
            self.agent.place.delete(path)
        return {"backup_file": backup}

    def _new_record(self) -> AppliedFixes:
        applied, process = sorted(self._applied), self.agent.process
        if process is None or self._record.process == process.identity:
            return self._record._replace(applied=applied)
        loaded = checksum(self.source.agent) if self._runs_this_source else None
        return AppliedFixes(applied, process.identity, loaded, sorted({*self.running, *self._may_run}))


def checked_patch(settings: AgentPatchSettings) -> Patch:
    present = settings.state == "present"
    patch = Patch(require_agent(settings), settings.state_dir, present, settings.fixes)
    if patch.changes and present:
        patch.check()
    return patch
