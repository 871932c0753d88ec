"""Faults of the agent."""

from .scene import ACTION, HELD, NO_ACTION, provokes


@provokes(HELD, ACTION)
def agent_not_running(host, vm):
    host.agent.is_running = False


@provokes(HELD, ACTION)
def agent_not_connected(host, vm):
    host.switch.database.tables["Controller"][0]["is_connected"] = False


@provokes(HELD, ACTION)
def agent_without_rabbitmq(host, vm):
    host.agent.is_connected_to_rabbitmq = False


@provokes(HELD, NO_ACTION)
def agent_starting(host, vm):
    host.agent.restart()
    host.agent.is_connected_to_rabbitmq = False
