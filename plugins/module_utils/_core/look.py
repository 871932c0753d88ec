"""Everything seen at one moment: the switch, and what the witnesses say."""

from abc import ABC, abstractmethod
from typing import List, NamedTuple, Optional, Sequence

from .finding import Finding, Why, alarms, waits
from .leftovers import Leftovers
from .memory import Memory
from .settings import Judging, Witnesses
from .snapshot import NeutronPort, Row, Snapshot
from .wiring import Wiring

YES, NO, CANNOT_TELL = "yes", "no", "cannot tell"

# Reasons that several kinds give.
PORT_ARRIVING = waits("port_arriving", "{name} is being plugged. Nothing to do.")
NUMBER_INHERITED = alarms(
    "number_inherited",
    "{heir} has the old ofport of {name}. If the row went, the agent could delete the flows of {heir}. "
    "Restart the agent first (patch_agent with neutron_ovs_restart=always).",
)


class Answer(NamedTuple):
    says: str
    why: Optional[Why] = None  # A no that has one is proof enough, with no wait.


class Testimony:
    """What one witness says. None is no opinion."""

    def owns(self, row: Row) -> Optional[Answer]:
        """Does a VM on this host own this row?"""
        return None

    def expects(self, row: Row) -> Optional[Answer]:
        """Is a port about to come to this row?"""
        return None

    def ports_of(self, finding: Finding) -> Optional[List[NeutronPort]]:
        return None

    def gaps(self) -> List[str]:
        """What this witness could not see, and what was therefore not checked."""
        return []


class Witness(ABC):
    def __init__(self, settings: Witnesses) -> None:
        self.settings = settings

    @abstractmethod
    def ask(self, snapshot: Snapshot) -> Testimony:
        """All of its I/O happens here. A witness that cannot be reached testifies that it cannot tell."""


def objection(answers: Sequence[Answer]) -> Optional[Why]:
    return next((answer.why for answer in answers if answer.says != NO), None)


class Look:
    def __init__(self, snapshot: Snapshot, testimonies: Sequence[Testimony], memory: Memory, settings: Judging) -> None:
        self.snapshot = snapshot
        self.testimonies = testimonies
        self.memory = memory
        self.settings = settings
        self.wiring = Wiring(snapshot)
        self.leftovers = Leftovers(snapshot, self.wiring)

    def owners(self, row: Row) -> List[Answer]:
        return list(filter(None, (testimony.owns(row) for testimony in self.testimonies)))

    def answers(self, row: Row) -> List[Answer]:
        return answers_about(row, self.testimonies)

    @property
    def gaps(self) -> List[str]:
        return [gap for testimony in self.testimonies for gap in testimony.gaps()]


def answers_about(row: Row, testimonies: Sequence[Testimony]) -> List[Answer]:
    return [answer for each in testimonies for answer in (each.owns(row), each.expects(row)) if answer]
