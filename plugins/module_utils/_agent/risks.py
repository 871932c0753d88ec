"""What would make a restart of the agent dangerous."""

import re
import socket
from collections import Counter
from typing import Dict, List, Optional, Set, Tuple

from .._model.snapshot import Snapshot
from .._results.agent import Risk
from .._system import systemd
from .._system.runner import Runner
from . import config, fixes, staging
from .locate import Agent
from .process import Process

CLEANUP = "ovs-cleanup"
PROBE_SECONDS = 5
_ESTABLISHED = "01"
_AMQP_GREETING = b"AMQP\0\0\x09\x01"


def _connected_ports(agent: Agent, process: Process) -> Set[int]:
    runner = agent.place.runner(process.user if agent.place.container else None)
    inodes = set(re.findall(r"socket:\[(\d+)\]", runner.ask(["ls", "-l", f"/proc/{process.pid}/fd/"]) or ""))
    tables = "".join(agent.place.text(f"/proc/{process.pid}/net/{name}") for name in ("tcp", "tcp6"))
    sockets = [line.split() for line in tables.splitlines()]
    return {
        int(fields[2].rpartition(":")[2], 16)
        for fields in sockets
        if fields[3] == _ESTABLISHED and (fields[9] in inodes if inodes else fields[7] == str(process.user[0]))
    }


def _answers(broker: Tuple[str, int]) -> bool:
    """A connection outlives a cut link by minutes, so ask afresh. A TLS listener answers by hanging up."""
    try:
        with socket.create_connection(broker, PROBE_SECONDS) as connection:
            connection.sendall(_AMQP_GREETING)
            connection.recv(1)
    except ConnectionResetError:
        return True
    except (OSError, UnicodeError):
        return False
    return True


def is_connected_to_rabbitmq(agent: Agent, process: Process, present: config.Config) -> bool:
    ports = {port for _host, port in config.brokers(present)} or {config.RABBITMQ_PORT, config.RABBITMQ_PORT - 1}
    return bool(ports & _connected_ports(agent, process))


def _rabbitmq(agent: Agent, present: config.Config, coming: config.Config) -> Optional[str]:
    brokers = config.brokers(coming)
    if agent.process and not is_connected_to_rabbitmq(agent, agent.process, present):
        return "The agent has no connection to RabbitMQ, and a restart without one cuts provider traffic."
    if brokers and not any(map(_answers, brokers)):
        return "RabbitMQ does not answer this host, and a restart without it cuts provider traffic."
    return None


def _ovs_cleanup(runner: Runner, service: str) -> Optional[str]:
    own = systemd.properties(runner, service, "ExecStartPre", "ExecStopPost", "ConsistsOf", "RequiredBy", "BoundBy")
    if not own:
        return None
    pulled_in = runner.run(["systemctl", "list-dependencies", "--plain", "--all", "--full", "--", service]).split()
    restarted_too = " ".join(own.get(name, "") for name in ("ConsistsOf", "RequiredBy", "BoundBy")).split()
    culprits = [service] if CLEANUP in own.get("ExecStartPre", "") + own.get("ExecStopPost", "") else []
    for unit in sorted({unit for unit in pulled_in + restarted_too if CLEANUP in unit}):
        state = systemd.properties(runner, unit, "LoadState", "ActiveState")
        would_run = unit in (restarted_too if state["ActiveState"] == "active" else pulled_in)
        if state["LoadState"] == "loaded" and would_run:
            culprits.append(unit)
    return f"A restart would run neutron-ovs-cleanup ({culprits[0]}), which unplugs every VM." if culprits else None


def _shared_vlan(snapshot: Snapshot) -> Optional[str]:
    notes = (row.port_config or {} for row in snapshot.rows if row.is_enabled)
    tags = Counter(
        tag for tag, _network in {(each.get("tag"), each.get("net_uuid")) for each in notes if "net_uuid" in each}
    )
    shared = [tag for tag, count in tags.items() if tag and count > 1]
    return (
        f"Two networks share the local VLAN {shared[0]}, and an agent that starts so crashes. Audit the host."
        if shared
        else None
    )


def _no_tunnels(source: fixes.Source, coming: config.Config, snapshot: Snapshot) -> Optional[str]:
    has_networks = any("net_uuid" in (row.port_config or {}) for row in snapshot.rows if row.is_enabled)
    if has_networks and not coming.get(("agent", "tunnel_types")) and fixes.needs_tunnels_to_restart(source.agent):
        return "This agent crashes when it starts with ports and without tunnel_types. Upgrade to Neutron 28.0.1."
    return None


def find_risks(
    agent: Agent,
    settings: config.Config,
    synced: Optional[bool],
    snapshot: Optional[Snapshot],
    source: Optional[fixes.Source],
) -> List[Risk]:
    found: Dict[str, Optional[str]] = {}
    try:
        coming = config.read_settings(agent, staging.next_start(agent.place))
    except staging.WouldNotStart as error:
        found["staged_config"] = f"The agent's container would not start again: {error}."
        coming = settings
    if agent.process is None:
        found["unhealthy"] = "The agent is not running."
    elif not synced:
        found["unhealthy"] = "The agent has not finished its first sync, or its bridge cannot be read."
    found["rabbitmq"] = _rabbitmq(agent, settings, coming)
    found["shared_vlan"] = _shared_vlan(snapshot) if snapshot else None
    found["no_tunnels"] = _no_tunnels(source, coming, snapshot) if source and snapshot else None
    if config.is_on(coming, "agent", "drop_flows_on_start"):
        found["drop_flows_on_start"] = "drop_flows_on_start is set, so a restart cuts every VM off until the sync ends."
    if agent.service:
        found["ovs_cleanup"] = _ovs_cleanup(Runner(agent.place.timeout), agent.service)
    return [Risk(code, reason) for code, reason in found.items() if reason]
