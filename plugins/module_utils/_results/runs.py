"""The runs in a host's journal, and its watcher, as results describe them."""

from typing import Any, Mapping, NamedTuple, Optional, Sequence

from .._base.json_form import JsonForm


class RunVm(NamedTuple):
    mac: str
    ids: Sequence[str] = ()  # Of its port and its instance.


@JsonForm(derived=["undone_at"])
class JournalRun(NamedTuple):
    run_id: str
    time: str
    created: float = 0.0
    flows: int = 0
    rows: int = 0
    was_cut_off: bool = False
    origin: Mapping[str, str] = {}
    ids: Sequence[str] = ()  # Of the findings that it removed.
    vms: Sequence[RunVm] = ()
    vms_omitted: int = 0
    undos: Sequence[Mapping[str, Any]] = ()  # `time`, `only`, and the keys of the undo's origin.

    @property
    def undone_at(self) -> Optional[str]:
        return self.undos[-1]["time"] if self.undos else None


class WatcherSummary(NamedTuple):
    alive_at: float = 0.0
    cleans: bool = False
    halted: str = ""
    error: str = ""
    looks: int = 0
    removed_flows: int = 0
    removed_rows: int = 0
    needing_action: int = 0
    waiting_ports: int = 0
    running: bool = False
    stuck: str = ""  # The cause and the next step. Empty while it works.
