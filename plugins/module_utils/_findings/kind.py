"""What a kind of finding declares about itself."""

from typing import NamedTuple, Sequence

# The steps of a VM's path, in order.
DOMAIN, DEVICE, ROW, TAG, FLOWS, PATCH, UPLINK = "domain", "device", "row", "tag", "flows", "patch port", "uplink"
STEPS = (DOMAIN, DEVICE, ROW, TAG, FLOWS, PATCH, UPLINK)


class Kind(NamedTuple):
    """All that the engine and the reports know of a kind."""

    name: str
    removable: bool = False  # It is removed if the setting `kinds` names it.
    passing: bool = False  # A port that is being plugged passes through this state, so two looks must show it.
    is_dead_row: bool = False  # It counts among the stale or held rows.
    is_broken_port: bool = False  # A live port does not work as it should.
    step: str = FLOWS  # Where it breaks the path of a VM that it hurts.
    is_root_cause: bool = False  # It explains whatever else is broken about its port, so that is left out.
    needs: Sequence[str] = ()  # Parts of the evidence. Without one of them it is not judged,
    checks: str = ""  # and the result says that this was not checked.
    uses: Sequence[str] = ()  # Parts that it can do without. They are fetched too, where they can be.
    takes_qos: str = ""  # A removed row's QoS goes with it if the setting `kinds` names this kind too.
