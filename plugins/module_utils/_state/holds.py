"""Facts that are kept until the agent restarts. They are apart from the journal, so pruning does not lose them."""

from typing import Any, Dict, NamedTuple, Optional

from .state_dir import BridgeFile


class Held(NamedTuple):
    agent: Optional[int]  # Its marker's cookie. Unlike a flow's age, that outlasts a restart of Open vSwitch.
    former_ofports: Dict[str, int]
    of_findings: Dict[str, Any]

    def joined(self, other: "Held") -> "Held":
        """With what `other` knows of the same agent."""
        if other.agent != self.agent:
            return self
        numbers = {**other.former_ofports, **self.former_ofports}
        return Held(self.agent, numbers, {**other.of_findings, **self.of_findings})


class Holds(BridgeFile[Held]):
    stem = "holds"

    def decode(self, document: Dict[str, Any]) -> Held:
        if not document:
            return Held(None, {}, {})
        agent, numbers = document["agent"], {mac: int(number) for mac, number in document["former_ofports"].items()}
        return Held(None if agent is None else int(agent, 16), numbers, dict(document["of_findings"].items()))

    def encode(self, content: Held) -> Dict[str, Any]:
        return {**content._asdict(), "agent": None if content.agent is None else hex(content.agent)}
