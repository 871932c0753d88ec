"""Every witness outside the switch, in the order in which their objections count."""

from typing import Callable, List

from .._core import settings
from .._core.look import Witness
from .agent import Agent
from .devices import Devices
from .fleet import Fleet
from .libvirt import Libvirt
from .neutron import Neutron

WITNESSES: List[Callable[[settings.Witnesses], Witness]] = [Devices, Libvirt, Neutron, Fleet, Agent]
