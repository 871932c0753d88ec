"""For each reason code of a live host, a fault that provokes it on a host that was healthy."""

from . import agent, bridges, choices, flows, idle_ports, live_ports, rows  # noqa: F401  # They fill SCENES.
from .scene import SCENES  # noqa: F401
