"""One step of a VM's path, as `why` shows it."""

from typing import NamedTuple

FINE, BROKEN, NOT_CHECKED, FILTERED = "fine", "broken", "not checked", "filtered"
TRACE, OTHER_HOSTS, SECURITY_GROUP = "trace", "other hosts", "security group"


class PathStep(NamedTuple):
    name: str
    state: str
    text: str
    cure: str = ""
