"""Reads what `ovs-ofctl show` and `dump-ports-desc` print."""

import re
from typing import Dict, List

_PORT = re.compile(r"^ (\d+)\((.*)\): addr:", re.MULTILINE)
_CONFIG = re.compile(r"^ *([0-9]{1,10})\(.*\): addr:.*\n *config: +(.*)", re.MULTILINE)
# Each with the word by which `ovs-ofctl mod-port` clears it. Only OpenFlow 1.0 shows the last.
CLEARED_BY = {"NO_FWD": "forward", "NO_RECV": "receive", "NO_FLOOD": "flood"}


def switch_ports(description: str) -> Dict[int, str]:
    return {int(number): name for number, name in _PORT.findall(description)}


def port_flags(description: str) -> Dict[int, List[str]]:
    """By ofport, of the ports that have any flag which stops packets."""
    flags = (
        (number, [each for each in config.split() if each in CLEARED_BY])
        for number, config in _CONFIG.findall(description)
    )
    return {int(number): own for number, own in flags if own}
