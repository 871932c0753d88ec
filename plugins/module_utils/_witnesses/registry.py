"""Every witness outside the switch, in the order in which their objections count."""

from typing import Callable, List

from .._findings.look import Witness
from .._settings.groups import WitnessSettings
from .agent import AgentWitness
from .devices import Devices
from .fleet import Fleet
from .libvirt import Libvirt
from .neutron import Neutron

WITNESSES: List[Callable[[WitnessSettings], Witness]] = [Devices, Libvirt, Neutron, Fleet, AgentWitness]
