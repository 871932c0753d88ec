"""An OVS agent that is dead, or cut off from the switch or from Neutron. Its flows stay, and nothing changes them."""

from typing import Iterator, Optional

from .._findings import cures
from .._findings.finding import Finding, Kind, Why, alarms, waits
from .._findings.look import Look
from .._model.parts import AGENT
from .._model.tables import CANARY

KIND = Kind("agent", transient=True, step=AGENT)
STARTING_SECONDS = 60

_COST = "No new port is wired, and no change of a security group arrives."
AGENT_NOT_RUNNING = alarms(
    "agent_not_running", f"The OVS agent does not run. {_COST} Read its log, and start it.", cures.RESTART_AGENT
)
AGENT_NOT_CONNECTED = alarms(
    "agent_not_connected",
    f"The OVS agent is not connected to {{bridge}}, so it is dead or hangs. {_COST} Read its log, and restart it.",
    cures.RESTART_AGENT,
)
AGENT_WITHOUT_RABBITMQ = alarms(
    "agent_without_rabbitmq",
    f"The OVS agent has no connection to RabbitMQ. {_COST} Mend RabbitMQ or the way to it, and the agent connects "
    "again. Do not restart it before, since that can cut off provider networks.",
)
AGENT_DEAD_IN_NEUTRON = alarms(
    "agent_dead_in_neutron",
    "Neutron counts this host's OVS agent as dead, and so binds no port here. Its reports do not arrive. Read its log, "
    "check the clocks and RabbitMQ, and restart it.",
    cures.RESYNC_WITH_NEUTRON,
)
AGENT_STARTING = waits(
    "agent_starting",
    "The OVS agent started {age} s ago, and is not connected yet. If it keeps starting, read its log.",
)


def _why(look: Look) -> Optional[Why]:
    snapshot, process = look.snapshot, look.agent
    # A package may be installed on a host that does not use it.
    was_used = snapshot.backend == "ovs_agent" or snapshot.lacks_controller
    if process and process.age is None:
        return AGENT_NOT_RUNNING() if was_used else None
    if not snapshot.lacks_controller and not (process and process.lacks_rabbitmq):
        return None
    if process and process.age is not None and process.age < STARTING_SECONDS:
        # OVSDB shows a new connection some seconds late. The marker that this process has written shows it at once.
        has_written = any(flow.table == CANARY and flow.age < process.age for flow in snapshot.flows.others)
        return None if has_written and not process.lacks_rabbitmq else AGENT_STARTING(age=int(process.age))
    return AGENT_NOT_CONNECTED(bridge=snapshot.bridge) if snapshot.lacks_controller else AGENT_WITHOUT_RABBITMQ()


def judge(look: Look) -> Iterator[Finding]:
    why = None if look.snapshot.is_ovn else _why(look)
    if why:
        yield Finding(f"{KIND.name}:0", KIND, why, concerns_all=True)
    elif look.intent and look.intent.is_agent_alive is False:
        yield look.settled(
            Finding(f"{KIND.name}:0", KIND, AGENT_DEAD_IN_NEUTRON(), concerns_all=True), "The agent's state"
        )
