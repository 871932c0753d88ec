"""The answer of neutron_agent_info."""

import os
import socket
import time
from typing import List, Optional, Tuple

from .._base.errors import Failure
from .._model.snapshot import ROUTER_PORT_PREFIXES, Snapshot
from .._results.agent import AgentDescription, AgentDetails, LivePorts, Preflight
from .._settings.groups import AgentInfoSettings
from .._state.agent_record import AgentRecord
from .._state.holds import Holds
from .._state.journal import Journal
from .._switch.switch import Switch, find_switch
from .._system import systemd
from . import config, drift, sync
from .fixes import VACATED_NUMBER, Source
from .locate import Agent, locate
from .risks import find_risks

UNPLUG_SECONDS = 3  # The agent polls every two.
WITHDRAWN_FORM = (
    "The agent has the form of the fix {} that release 1.1.0 put in. It can leave a port unfiltered or without flows. "
    "Run patch_agent, which replaces it and restarts the agent. If it is built into an image, run export_fix again."
)


def _details(agent: Agent, configured: config.Config, state_dir: str) -> AgentDetails:
    """All that is known without the source and the bridge."""
    process, container, steps = agent.process, agent.place.container, Journal(state_dir).every_step([])
    return AgentDetails(
        layout=agent.layout,
        release=agent.version if agent.site_packages else None,
        pid=process.pid if process else None,
        python=agent.python or None,
        site_packages=agent.site_packages or None,
        service=agent.service or None,
        container=container.name if container else None,
        neutron_host=configured.get(("default", "host")) or socket.gethostname(),
        firewall_driver=configured.get(("securitygroup", "firewall_driver")),
        remembers_leaks=any(step.created > process.started_at and step.records for step in steps) if process else False,
        keeps_fixes=os.path.exists(systemd.keepers_drop_in(agent.service)),
        observed_at=time.time(),
    )


def _has_leaked(switch: Switch, snapshot: Snapshot, process_age: float) -> bool:
    """Firewall flows that this process wrote have outlived their port."""
    absent = snapshot.flows.lines_by_reg5.keys() - snapshot.live_ofports
    dead = {n for n in absent if any(flow.age < process_age for flow in snapshot.flows.matching_reg5(n)[0])}
    if dead:
        time.sleep(UNPLUG_SECONDS)
        later = switch.look()
        dead &= later.flows.lines_by_reg5.keys() - later.live_ofports
    return bool(dead)


def _with_bridge(
    details: AgentDetails, agent: Agent, source: Optional[Source], settings: AgentInfoSettings, warnings: List[str]
) -> Tuple[AgentDetails, Optional[LivePorts], Optional[Snapshot]]:
    switch, process, ports, snapshot = find_switch(settings, settings.bridge), agent.process, None, None
    held = Holds(settings.state_dir, settings.bridge, warnings).read()
    if switch is None:
        return details, None, None
    sweeps_late = source is not None and sync.source_sweeps_late(source.agent)
    synced = process is not None and sync.has_synced(switch, process, sweeps_late)
    remembers = bool(process and held.former_ofports and held.agent == switch.marker())
    if settings.preflight:
        snapshot = switch.look()
        has_routers = any(row.name.startswith(ROUTER_PORT_PREFIXES) for row in snapshot.rows)
        ports = LivePorts(sync.wiring(switch, snapshot), has_routers)
        if process and _has_leaked(switch, snapshot, process.age):
            remembers = True
    return details._replace(synced=synced, remembers_leaks=details.remembers_leaks or remembers), ports, snapshot


def describe(settings: AgentInfoSettings, warnings: List[str]) -> AgentDescription:
    agent = locate(settings)
    if agent is None:
        return AgentDescription()
    configured = config.read_settings(agent)
    details, ports, snapshot = _details(agent, configured, settings.state_dir), None, None
    source = agent.source() if agent.site_packages else None
    fixes = {}
    if source:
        record = AgentRecord(settings.state_dir, warnings).read()
        loaded = drift.loaded(agent, source, record)
        fixes = drift.describe(source, loaded.fixes, record)
        notes = [WITHDRAWN_FORM.format(name) for name, fix in fixes.items() if fix.withdrawn_form]
        warnings += notes
        details = details._replace(notes=notes, source_changed=agent.process is not None and not loaded.is_this_source)
    try:
        details, ports, snapshot = _with_bridge(details, agent, source, settings, warnings)
    except Failure as error:
        details = details._replace(sync_error=str(error))
    if fixes and fixes[VACATED_NUMBER.name].running:
        details = details._replace(remembers_leaks=False)
    state = min((fix.state for fix in fixes.values()), key=drift.WORST_FIRST.index, default="unknown")
    preflight = (
        Preflight(find_risks(agent, configured, details.synced, snapshot, source)) if settings.preflight else None
    )
    return AgentDescription(True, agent.process is not None, state, fixes, details, ports, preflight)
