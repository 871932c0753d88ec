"""The hybrid firewall's rules. They are read with the agent's own tools, since iptables has two separate stores."""

import os

from .._agent.locate import locate_process
from .._base.errors import Failure
from .._findings.look import Evidence
from .._firewall.firewalls import Driver
from .._firewall.hybrid import Iptables
from .._model.snapshot import Snapshot
from .._settings.groups import AgentSettings, WitnessSettings
from .._system.runner import Runner

SYSCTLS = "/proc/sys"
_ROOT = (0, 0)


def _is_zero(sysctl: str) -> bool:
    """A kernel without IPv6, or without br_netfilter, has no such setting."""
    try:
        with open(os.path.join(SYSCTLS, *sysctl.split("."))) as file:
            return file.read().strip() == "0"
    except FileNotFoundError:
        return False
    except OSError as error:
        raise Failure(f"{sysctl} cannot be read: {error.strerror}") from error


def _iptables(settings: WitnessSettings) -> Iptables:
    agent = locate_process(AgentSettings({**settings.values, **(settings.values.get("agent") or {})}))
    runner = agent.place.runner(_ROOT) if agent and agent.place.container else Runner(settings.timeout)
    has_ipv6 = _is_zero("net.ipv6.conf.default.disable_ipv6")
    programs = {4: "iptables", 6: "ip6tables"} if has_ipv6 else {4: "iptables"}
    filters = {version: runner.run([f"{name}-save", "-t", "filter"]) for version, name in programs.items()}
    uses_ipsets = any("--match-set" in each for each in filters.values())
    sysctls = (f"net.bridge.bridge-nf-call-{name}" for name in programs.values())
    bypassed = list(filter(_is_zero, sysctls))
    return Iptables(filters, runner.run(["ipset", "save"]) if uses_ipsets else "", bypassed)


def ask(settings: WitnessSettings, snapshot: Snapshot) -> Evidence:
    evidence = Evidence()
    has_hybrid_plugs = any(row.name.startswith("qvo") and row.is_enabled for row in snapshot.rows)
    if settings.intent and has_hybrid_plugs and not snapshot.flows.has_firewall:
        try:
            evidence.driver = Driver(iptables=_iptables(settings))
        except Failure as error:
            evidence.driver = Driver(unread=str(error))
    return evidence
