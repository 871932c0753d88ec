"""What holds for as long as one agent process runs. It is apart from the journal, so pruning lifts no hold."""

from typing import Any, Dict, NamedTuple, Optional

from .state_dir import BridgeFile


class Held(NamedTuple):
    agent: Optional[int]  # Its marker's cookie. Unlike a flow's age, that outlasts a restart of Open vSwitch.
    former_ofports: Dict[str, int]
    of_findings: Dict[str, Any]

    @classmethod
    def of(cls, document: Dict[str, Any]) -> "Held":
        numbers = {mac: int(number) for mac, number in document["former_ofports"].items()}
        agent = document["agent"]
        return cls(None if agent is None else int(agent, 16), numbers, dict(document["of_findings"].items()))

    def as_document(self) -> Dict[str, Any]:
        return {**self._asdict(), "agent": None if self.agent is None else hex(self.agent)}

    def joined(self, other: "Held") -> "Held":
        """With what `other` knows of the same agent."""
        if other.agent != self.agent:
            return self
        return Held(
            self.agent, {**other.former_ofports, **self.former_ofports}, {**other.of_findings, **self.of_findings}
        )


class Holds(BridgeFile[Held]):
    stem = "holds"

    def decode(self, document: Dict[str, Any]) -> Held:
        return Held.of(document) if document else Held(None, {}, {})

    def encode(self, content: Held) -> Dict[str, Any]:
        return content.as_document()
