"""The OVS agent's process: whether it runs, and whether it can hear Neutron."""

from typing import Optional

from .._agent import config
from .._agent.locate import locate_process
from .._agent.risks import is_connected_to_rabbitmq
from .._base.errors import Failure
from .._findings.look import AgentProcess, Evidence, Witness
from .._model.snapshot import Snapshot
from .._settings.groups import AgentSettings


class AgentSeen(Evidence):
    def __init__(self, process: Optional[AgentProcess], error: str = "") -> None:
        self.agent = process
        self.gaps = [f"Not checked: whether the agent runs. {error}"] if error else []


class AgentWitness(Witness):
    def ask(self, snapshot: Snapshot) -> Evidence:
        try:
            return AgentSeen(None if snapshot.is_ovn else self._process())
        except Failure as error:
            return AgentSeen(None, str(error))

    def _process(self) -> Optional[AgentProcess]:
        values = self.settings.values
        agent = locate_process(AgentSettings({**values, **(values.get("agent") or {})}))
        if agent is None or agent.process is None:
            return agent and AgentProcess(None)
        configured = config.read_settings(agent)
        is_cut_off = bool(config.brokers(configured)) and not is_connected_to_rabbitmq(agent, agent.process, configured)
        return AgentProcess(agent.process.age, is_cut_off)
