"""The host's network devices, as `ip -d address` lists them."""

import re
from typing import Dict, Mapping, NamedTuple, Optional, Sequence

_LISTED = re.compile(r"^[0-9]+: ([^:@\s]+)(?:@\S+)?:(?=\s)", re.MULTILINE)
_HEAD = re.compile(r"(?:<([^>]*)>)?(?:mtu([0-9]{1,9}))?(?:[^/]*?master(\S+?)state)?")
_ADDRESS = re.compile(r"\binet6? ([0-9a-f.:]+)")
_DUMMY = re.compile(r"^ +dummy\b", re.MULTILINE)
_SWITCH_PORT = re.compile(r"\bportname (\S+) switchid (\w+)")
_FUNCTION = re.compile(r"\bvf ([0-9]+) +(?:link/ether|MAC) ([0-9a-f:]{17})")


class Device(NamedTuple):
    master: str = ""  # The Linux bridge that it is in.
    is_up: bool = True  # As `ip link set` has it, whatever its carrier.
    mtu: Optional[int] = None
    addresses: Sequence[str] = ()
    # A card in switchdev mode has a switch of its own, whose ports are its uplink and its representors.
    switch_id: str = ""
    switch_port: str = ""
    functions: Mapping[str, str] = {}  # By MAC, the numbers of its virtual functions.
    is_dummy: bool = False  # It only holds an address, as in a routed network, and carries nothing.


def _device(details: str) -> Device:
    head = _HEAD.match("".join(details[:500].split()))  # A paste may be wrapped anywhere, so spaces tell nothing.
    flags, mtu, master = head.groups("") if head else ("", "", "")
    port, switch = next(iter(_SWITCH_PORT.findall(details)), ("", ""))
    functions = {mac: number for number, mac in _FUNCTION.findall(details)}
    is_up = not flags or "UP" in flags.split(",")
    return Device(
        master,
        is_up,
        int(mtu) if mtu else None,
        _ADDRESS.findall(details),
        switch,
        port,
        functions,
        bool(_DUMMY.search(details)),
    )


def parse_devices(listing: str) -> Dict[str, Device]:
    pieces = _LISTED.split(listing)
    return dict(zip(pieces[1::2], map(_device, pieces[2::2])))


def representors(devices: Mapping[str, Device]) -> Dict[str, str]:
    """By the MAC of each virtual function that has one. Older drivers name its port by the function's number alone."""
    names = {(each.switch_id, each.switch_port): name for name, each in devices.items() if each.switch_id}
    found = {}
    for card in (each for each in devices.values() if each.switch_id):
        for mac, number in card.functions.items():
            ports = (f"pf{card.switch_port.lstrip('p')}vf{number}", number)
            for port in (port for port in ports if (card.switch_id, port) in names):
                found[mac] = names[card.switch_id, port]
    return found
