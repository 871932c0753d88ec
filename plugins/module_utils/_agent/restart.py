"""Restarts the agent, and waits until it has really taken over."""

import time
from typing import Callable, Dict, List, Optional, Sequence

from .._base.errors import Failure
from .._results.agent import Wiring
from .._settings.groups import AgentRestartSettings
from .._switch.switch import Switch, find_switch
from .._system.runner import CommandFailed, Runner
from . import config, sweep, sync
from .locate import Agent, find_process, require_agent
from .patch import relabel_record
from .process import Process

POLL_SECONDS = 0.5
STEADY_SECONDS = 3
SWEEP_POLL_SECONDS = 2  # Each look reads every flow.
CONTAINER_STOP_SECONDS = 30


def restart_command(agent: Agent) -> List[str]:
    if agent.service:
        return ["systemctl", "restart", "--", agent.service]
    container = agent.place.container
    if container:
        return [container.engine, "restart", "-t", str(CONTAINER_STOP_SECONDS), container.name]
    raise Failure("No systemd unit or container is known to run this agent, so it cannot be restarted. Set service.")


def require_switch(settings: AgentRestartSettings) -> Switch:
    switch = find_switch(settings, settings.bridge)
    if switch is None:
        raise Failure("Open vSwitch is not running, so a restart could not be checked. Start it and run again.")
    return switch


class Restart:
    def __init__(self, agent: Agent, switch: Switch, settings: AgentRestartSettings) -> None:
        self._agent = agent
        self._switch = switch
        self._settings = settings
        self._sweeps_late = sync.source_sweeps_late(agent.place.text(agent.source_file))
        self._process: Optional[Process] = None

    def run(self) -> Dict[str, float]:
        timeout, sync_timeout = self._settings.timeout, self._settings.sync_timeout
        before = self._switch.look()
        expected = self._settings.wiring or sync.wiring(self._switch, before)
        relabel_record(self._settings.state_dir)
        started = time.monotonic()
        self._issue(sync_timeout)
        self._wait(timeout, self._unless_started)
        self._wait(sync_timeout, lambda: self._unless_synced(before.flows.marker))
        seconds = time.monotonic() - started
        time.sleep(STEADY_SECONDS)
        # A port whose details failed to load is wired in the agent's next round.
        self._wait(timeout, lambda: self._unless_wired(expected))
        # This comes last, so that the flows which the new process needs are there before the old ones go.
        agent = require_agent(self._settings)
        bridges = sweep.swept_tables(self._switch.bridge, config.read_settings(agent), self._sweeps_late)
        self._wait(sync_timeout, lambda: self._unless_swept(agent, bridges), SWEEP_POLL_SECONDS)
        self._wait(timeout, lambda: self._unless_wired(expected))  # An old flow may have stood in for a missing one.
        return {"sync_seconds": round(seconds, 1), "ports_checked": len(expected)}

    def _unless_wired(self, expected: Wiring) -> str:
        lost = sync.losses(expected, sync.wiring(self._switch, self._switch.look()))
        return f"did not give {len(lost)} ports back what they had: {', '.join(lost[:10])}" if lost else ""

    def _unless_swept(self, agent: Agent, bridges: Dict[str, Sequence[int]]) -> str:
        left = sweep.old_flow_counts(self._switch, bridges, agent.process) if agent.process else {}
        if left and self._sweeps_late:
            sweep.wake_agent(self._switch)
        counts = ", ".join(f"{count} on {bridge}" for bridge, count in left.items())
        return f"did not delete its predecessor's flows ({counts})" if left else ""

    def _issue(self, timeout: float) -> None:
        runner = Runner(timeout)
        try:
            if self._agent.service:  # After a crash loop, systemd refuses to start the unit.
                runner.ask(["systemctl", "reset-failed", "--", self._agent.service])
            runner.run(restart_command(self._agent))
        except CommandFailed as error:
            raise Failure(f"The agent did not restart: {error}. See its log.", changed=True) from error

    def _unless_started(self) -> str:
        process, old = find_process(self._settings), self._agent.process
        if process and not (old and old.identity == process.identity):
            self._process = process
        return "" if self._process else "did not start"

    def _unless_synced(self, old_cookie: Optional[int]) -> str:
        if old_cookie is not None:
            is_synced = sync.has_replaced(self._switch, old_cookie, self._sweeps_late)
        else:
            is_synced = self._process is not None and sync.has_synced(self._switch, self._process, self._sweeps_late)
        return "" if is_synced else "did not finish its first sync"

    def _wait(self, seconds: float, complain: Callable[[], str], pause: float = POLL_SECONDS) -> None:
        """Until `complain` has nothing to say."""
        deadline = time.monotonic() + seconds
        while True:
            complaint = complain()
            current = find_process(self._settings) if self._process else None
            if self._process and (current is None or current.identity != self._process.identity):
                raise Failure("The agent exited after its restart. See its log.", changed=True)
            if not complaint:
                return
            if time.monotonic() > deadline:
                raise Failure(f"After {seconds} s, the restarted agent {complaint}. See its log.", changed=True)
            time.sleep(pause)
