"""What a rollout decides about one host, from what neutron_agent_info says of it. No I/O."""

from typing import NamedTuple, Optional, Sequence

from .._results.agent import AgentDescription, DueHost
from .._settings.groups import AgentRolloutSettings


class Need(NamedTuple):
    """What is not yet as it was asked for."""

    changes_files: bool
    needs_restart: bool
    fixes: Sequence[str] = ()  # Those that a restart would bring in or take out.


def restarts(agent: AgentDescription, need: Need, settings: AgentRolloutSettings) -> bool:
    remembers = settings.restart == "remembering" and agent.details.remembers_leaks
    return bool(need.needs_restart or settings.restart == "always" or remembers)


def refusal(agent: AgentDescription, settings: AgentRolloutSettings) -> Optional[str]:
    """Why this agent must not be restarted."""
    found = agent.preflight.risks if agent.preflight else ()
    risks = [risk for risk in found if risk.code not in settings.accept_risks]
    if risks:
        reasons, codes = " ".join(risk.reason for risk in risks), ",".join(risk.code for risk in risks)
        return f"Skipped, untouched. {reasons} To restart it anyway, set neutron_ovs_accept_risks={codes}."
    if not (agent.details.service or agent.details.container):
        return "Skipped, untouched. No systemd unit or container is known to run the agent. Set neutron_ovs_service."
    return None


def due_host(agent: AgentDescription, restart: bool, fixes: Sequence[str], interrupted: bool) -> DueHost:
    wiring, has_routers = agent.ports or ({}, False)
    return DueHost(agent.details.layout, agent.details.release, bool(wiring), has_routers, restart, fixes, interrupted)


def complaint(after: AgentDescription, site_packages: str, fixes: Sequence[str], present: bool) -> Optional[str]:
    """What is wrong with an agent that has restarted and synced."""
    runs_from = after.details.site_packages
    if runs_from != site_packages:
        return f"The agent now runs from {runs_from}, not {site_packages}. Its unit had been changed; run again."
    if any(after.fixes[name].running != present or after.fixes[name].withdrawn_form for name in fixes):
        return "The restart undid the edit. Find what recreates the container or the file."
    return None
