"""Reads the answers that the controller got from Neutron's API."""

from typing import Any, Dict, Optional

from .._core.errors import Failure
from .._core.snapshot import NeutronAnswers, NeutronPort

ANSWERS_LAST_SECONDS = 300


def read_answers(given: Optional[Dict[str, Any]], now: float) -> Optional[NeutronAnswers]:
    if given is None:
        return None
    if given.get("error"):
        return NeutronAnswers(str(given["error"]), frozenset(), [])
    try:
        ports = [NeutronPort(*(port[name] for name in NeutronPort._fields)) for port in given["ports"]]
        # `as_of` is this host's own clock at the first look, so skew against the controller does not matter.
        fresh = 0 <= now - float(given["as_of"]) <= ANSWERS_LAST_SECONDS
        asked = frozenset(given["asked_port_ids"])
    except (KeyError, TypeError, ValueError) as error:
        raise Failure(f"The option neutron is not an answer of neutron_port_info ({error!r}).") from error
    return NeutronAnswers("" if fresh else f"its answers are more than {ANSWERS_LAST_SECONDS} s old", asked, ports)
