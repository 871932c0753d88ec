"""The answer of neutron_agent_info."""

import os
import socket
import time
from typing import Any, Dict, List, Optional

from .._base.errors import Failure
from .._model.snapshot import ROUTER_PORT_PREFIXES, Snapshot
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


def _where(agent: Agent) -> Dict[str, Any]:
    container = agent.place.container
    return {
        "running": agent.process is not None,
        "pid": agent.process and agent.process.pid,
        "layout": agent.layout,
        "release": agent.version if agent.site_packages else None,
        "python": agent.python or None,
        "site_packages": agent.site_packages or None,
        "service": agent.service or None,
        "container": container and container.name,
    }


def _fixes(agent: Agent, source: Optional[Source], state_dir: str, warnings: List[str]) -> Dict[str, Any]:
    if source is None:
        return {"state": "unknown", "fixes": {}, "source_changed": False, "notes": []}
    record = AgentRecord(state_dir).read(warnings)
    loaded = drift.loaded(agent, source, record)
    changed = agent.process is not None and not loaded.is_this_source
    described = drift.describe(source, loaded.fixes, record)
    notes = [WITHDRAWN_FORM.format(name) for name, fix in described["fixes"].items() if fix["withdrawn_form"]]
    warnings += notes
    return {**described, "source_changed": changed, "notes": notes}


def _cleaned_up_since(moment: float, state_dir: str) -> bool:
    return any(step.created > moment and step.records for step in Journal(state_dir).every_step([]))


def _has_leaked(switch: Switch, snapshot: Snapshot, process_age: float) -> bool:
    """Firewall flows that this process wrote have outlived their port."""
    absent = snapshot.flows.lines_by_reg5.keys() - snapshot.live_ofports
    dead = {n for n in absent if any(flow.age < process_age for flow in snapshot.flows.matching_reg5(n)[0])}
    if dead:
        time.sleep(UNPLUG_SECONDS)
        later = switch.look()
        dead &= later.flows.lines_by_reg5.keys() - later.live_ofports
    return bool(dead)


def _bridge(agent: Agent, source: Optional[Source], switch: Switch, preflight: bool) -> Dict[str, Any]:
    late = source is not None and sync.source_sweeps_late(source.agent)
    answer: Dict[str, Any] = {"synced": agent.process is not None and sync.has_synced(switch, agent.process, late)}
    if preflight:
        snapshot = switch.look()
        answer["wiring"] = sync.wiring(snapshot)
        answer["has_routers"] = any(row.name.startswith(ROUTER_PORT_PREFIXES) for row in snapshot.rows)
        if agent.process and _has_leaked(switch, snapshot, agent.process.age):
            answer["remembers_leaks"] = True
    return answer


def describe(settings: AgentInfoSettings, warnings: List[str]) -> Dict[str, Any]:
    agent = locate(settings)
    if agent is None:
        return {"found": False, "running": False, "state": "no_agent", "fixes": {}}
    configured = config.read_settings(agent)
    source = agent.source() if agent.site_packages else None
    answer = {
        "found": True,
        **_where(agent),
        **_fixes(agent, source, settings.state_dir, warnings),
        "neutron_host": configured.get(("default", "host")) or socket.gethostname(),
        "firewall_driver": configured.get(("securitygroup", "firewall_driver")),
        "remembers_leaks": bool(agent.process and _cleaned_up_since(agent.process.started_at, settings.state_dir)),
        "keeps_fixes": os.path.exists(systemd.keepers_drop_in(agent.service)),
        "synced": None,
        "observed_at": time.time(),
    }
    try:
        switch = find_switch(settings, settings.bridge)
        answer.update(_bridge(agent, source, switch, settings.preflight) if switch else {})
        held = Holds(settings.state_dir, settings.bridge, warnings).read()
        if switch and agent.process and held.former_ofports and held.agent == switch.marker():
            answer["remembers_leaks"] = True
    except Failure as error:
        answer["sync_error"] = str(error)
    if answer["fixes"].get(VACATED_NUMBER.name, {}).get("running"):
        answer["remembers_leaks"] = False
    if settings.preflight:
        answer["risks"] = find_risks(agent, configured, answer["synced"])
    return answer
