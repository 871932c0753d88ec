"""Every witness outside the switch, in the order in which their objections count."""

from typing import Sequence

from .._findings.look import Witness
from . import agent, devices, iptables, libvirt, namespaces, neutron, routers

WITNESSES: Sequence[Witness] = (
    devices.ask,
    libvirt.ask,
    neutron.ask,
    neutron.intent,
    neutron.known_vms,
    agent.ask,
    iptables.ask,
    namespaces.ask,
    routers.ask,
)
