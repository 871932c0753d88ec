"""What one host wants to know of Neutron."""

import time
from typing import Any, Mapping, NamedTuple, Optional, Sequence

from ...module_utils._results.route import Route


class Question(NamedTuple):
    host_names: Sequence[str]  # The likeliest first.
    observed_at: float  # When the host looked, by its own clock.
    put_at: float  # By the controller's.
    port_ids: Sequence[str] = ()  # These two are of its findings. What may be removed depends on them, so they are
    macs: Sequence[str] = ()  # always asked after the look.
    live_ids: Sequence[str] = ()
    is_whole_host: bool = False  # `live_ids` has all of its ports.
    networks: Optional[Sequence[str]] = None  # None unless it is to be compared with Neutron.
    suspected: Optional[Sequence[str]] = None  # See Intent.suspected.
    not_before: float = 0.0
    services: Sequence[str] = ()  # Unless it is the whole host: the ids of routers, and of DHCP servers' networks.

    def along(self, route: Route) -> "Question":
        """For one path."""
        ports = {*self.live_ids, *route.receiver_ids, *filter(None, [route.sender_id])}
        networks = None if self.networks is None else sorted(set(self.networks) & set(route.networks))
        return self._replace(live_ids=sorted(ports), networks=networks, services=[leg.subject for leg in route.legs])

    @property
    def is_empty(self) -> bool:
        return not (self.port_ids or self.macs or self.live_ids or (self.is_whole_host and self.networks is not None))


def question_of(
    look: Mapping[str, Any],
    host_names: Sequence[str],
    compares: bool,
    suspected: Optional[Sequence[str]],
    not_before: float = 0.0,
) -> Question:
    """`look` is what a module returned on that host."""
    names = [look.get("agent", {}).get("neutron_host"), *host_names, look.get("hostname")]
    to_compare = look.get("to_compare") if compares else None
    return Question(
        host_names=list(dict.fromkeys(str(name) for name in names if name)),
        observed_at=look["observed_at"],
        put_at=time.time(),
        port_ids=look["subjects"]["port_ids"],
        macs=look["subjects"]["macs"],
        live_ids=look.get("ports_to_ask_about", ()),
        is_whole_host="bridge" in look,
        networks=to_compare["networks"] if to_compare else None,
        suspected=suspected,
        not_before=not_before,
    )
