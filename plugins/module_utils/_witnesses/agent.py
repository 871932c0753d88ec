"""The OVS agent's process: whether it runs, and whether it can hear Neutron."""

from typing import Optional

from .._agent import config
from .._agent.locate import locate_process
from .._agent.risks import is_connected_to_rabbitmq
from .._base.errors import Failure
from .._findings.look import AgentProcess, Evidence
from .._model.snapshot import Snapshot
from .._settings.groups import AgentSettings, WitnessSettings


def _process(settings: WitnessSettings) -> Optional[AgentProcess]:
    agent = locate_process(AgentSettings({**settings.values, **(settings.values.get("agent") or {})}))
    if agent is None or agent.process is None:
        return agent and AgentProcess(None)
    configured = config.read_settings(agent)
    is_cut_off = bool(config.brokers(configured)) and not is_connected_to_rabbitmq(agent, agent.process, configured)
    # A default is believed only if the file that would override it has been read.
    mappings, driver = configured.get(("ovs", "bridge_mappings")), configured.get(("securitygroup", "firewall_driver"))
    groups = ("securitygroup", "enable_security_group")
    return AgentProcess(
        agent.process.age,
        is_cut_off,
        config.is_on(configured, "agent", "l2_population") if ("agent", "tunnel_types") in configured else None,
        config.is_on(configured, *groups) if groups in configured else True if driver else None,
        None if mappings is None else {each.partition(":")[2].strip() for each in mappings.split(",")},
        driver or "",
    )


def ask(settings: WitnessSettings, snapshot: Snapshot) -> Evidence:
    evidence = Evidence()
    try:
        evidence.agent = None if snapshot.is_ovn else _process(settings)
    except Failure as error:
        evidence.gaps = [f"Not checked: whether the agent runs. {error}"]
    return evidence
