"""The names by which an operator points at a VM or a finding."""

import contextlib
import ipaddress
import re
from typing import Iterable, Set

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
MAC = re.compile(r"[0-9a-f]{2}(?::[0-9a-f]{2}){5}")
PORT_PREFIXES = ("tap", "qvo", "vhu", "tpi-", "spi-", "qr-", "qg-", "sg-", "fg-", "ha-")
PORT_NAME = re.compile(f"(?:{'|'.join(PORT_PREFIXES)})[0-9a-f]{{8}}-[0-9a-f]{{2}}")
# Cards as Linux names them, and the agent's own patch ports and tunnels.
HOSTS_OWN_PORT = re.compile(
    r"(?:eth|en[opsxP]|em|p|ib|nic|bond|team|vlan|dpdk)[0-9][\w.-]*|(?:int-|phy-|patch-|br-|vxlan-|gre-|geneve-)[\w.-]+"
)
FINDING_ID = re.compile(rf"[a-z_]+:(?:[0-9]+(?::[0-9a-f]{{12}})*|{UUID.pattern}(?::[\w.%-]+)?|t?br-[\w.%-]+)")

_ADDRESS = re.compile(r"(?:[0-9]+(?:\.[0-9]+){3}|[0-9a-f:]*::[0-9a-f:]*|(?:[0-9a-f]+:){7}[0-9a-f]+)(?:/[0-9]+)?")
_OTHER_MAC = re.compile(r"[0-9a-f]{2}(?:-[0-9a-f]{2}){5}|[0-9a-f]{4}(?:\.[0-9a-f]{4}){2}|[0-9a-f]{12}")


def _normal(name: str) -> str:
    name = name.strip().lower()
    if _ADDRESS.fullmatch(name):
        with contextlib.suppress(ValueError):
            return str(ipaddress.ip_interface(name).ip)
    return ":".join(re.findall("[0-9a-f]{2}", name)) if _OTHER_MAC.fullmatch(name) else name


def normal(names: Iterable[str]) -> Set[str]:
    """In lower case, each MAC with colons however a switch or Windows prints it, and each IP in its short form."""
    return {_normal(name) for name in names if name}


def encoded(name: str) -> str:
    """As in a URL."""
    return re.sub(rb"[^\w.-]", lambda odd: b"%%%02x" % ord(odd.group()), name.encode("utf-8", "replace")).decode()


def port_names(port_id: str) -> Set[str]:
    return {prefix + port_id[:11] for prefix in PORT_PREFIXES} if port_id else set()


def is_address(name: str) -> bool:
    return bool(_ADDRESS.fullmatch(name))


def is_identifier(name: str) -> bool:
    """Anything but the name that somebody gave a VM."""
    name = _normal(name)
    return any(pattern.fullmatch(name) for pattern in (MAC, UUID, PORT_NAME, FINDING_ID, _ADDRESS))


def to_look_up(names: Iterable[str]) -> Set[str]:
    """Leftover flows have only a MAC, so every other name of a VM must be turned into one."""
    return {name for name in normal(names) if not MAC.fullmatch(name) and not FINDING_ID.fullmatch(name)}
