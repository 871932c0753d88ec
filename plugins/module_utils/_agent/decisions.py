"""What a rollout decides about one host, from what neutron_agent_info says of it. No I/O."""

from typing import Any, Dict, Mapping, NamedTuple, Optional, Sequence

from .._settings.groups import AgentRolloutSettings

Info = Mapping[str, Any]


class Need(NamedTuple):
    """What is not yet as it was asked for."""

    changes_files: bool
    needs_restart: bool
    fixes: Sequence[str] = ()  # Those that a restart would bring in or take out.


def restarts(agent: Info, need: Need, settings: AgentRolloutSettings) -> bool:
    remembers = settings.restart == "remembering" and agent["remembers_leaks"]
    return bool(need.needs_restart or settings.restart == "always" or remembers)


def refusal(agent: Info, settings: AgentRolloutSettings) -> Optional[str]:
    """Why this agent must not be restarted."""
    risks = [risk for risk in agent["risks"] if risk["code"] not in settings.accept_risks]
    if risks:
        reasons, codes = " ".join(risk["reason"] for risk in risks), ",".join(risk["code"] for risk in risks)
        return f"Skipped, untouched. {reasons} To restart it anyway, set neutron_ovs_accept_risks={codes}."
    if not (agent["service"] or agent["container"]):
        return "Skipped, untouched. No systemd unit or container is known to run the agent. Set neutron_ovs_service."
    return None


def place_in_line(agent: Info, restart: bool, fixes: Sequence[str], interrupted: bool) -> Dict[str, Any]:
    return {
        "layout": agent.get("layout"),
        "release": agent.get("release"),
        "has_ports": bool(agent.get("wiring")),
        "has_routers": agent.get("has_routers", False),
        "restart": restart,
        "fixes": list(fixes),
        "interrupted": interrupted,
    }


def complaint(after: Info, site_packages: str, fixes: Sequence[str], present: bool) -> Optional[str]:
    """About an agent that has restarted and synced."""
    if after.get("site_packages") != site_packages:
        return (
            f"The agent now runs from {after.get('site_packages')}, not {site_packages}. "
            "Its unit had been changed; run again."
        )
    if any(after["fixes"][name]["running"] != present or after["fixes"][name].get("withdrawn_form") for name in fixes):
        return "The restart undid the edit. Find what recreates the container or the file."
    return None
