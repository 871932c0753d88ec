"""Every witness outside the switch, in the order in which their objections count."""

from typing import Sequence

from .._findings.look import Witness
from . import agent, devices, libvirt, neutron, routers

WITNESSES: Sequence[Witness] = (devices.ask, libvirt.ask, neutron.ask, neutron.known_vms, agent.ask, routers.ask)
