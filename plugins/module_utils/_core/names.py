"""The names by which an operator points at a VM or a finding."""

import re
from typing import Iterable, Set

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
MAC = re.compile(r"[0-9a-f]{2}(?::[0-9a-f]{2}){5}")
PORT_PREFIXES = ("tap", "qvo", "vhu", "tpi-", "spi-", "qr-", "qg-", "sg-", "fg-", "ha-")
PORT_NAME = re.compile(f"(?:{'|'.join(PORT_PREFIXES)})[0-9a-f]{{8}}-[0-9a-f]{{2}}")

_OTHER_MAC = re.compile(r"[0-9a-f]{2}(?:-[0-9a-f]{2}){5}|[0-9a-f]{4}(?:\.[0-9a-f]{4}){2}|[0-9a-f]{12}")


def _normal(name: str) -> str:
    name = name.strip().lower()
    return ":".join(re.findall("[0-9a-f]{2}", name)) if _OTHER_MAC.fullmatch(name) else name


def normal(names: Iterable[str]) -> Set[str]:
    """In lower case, and each MAC with colons, however a switch or Windows prints it."""
    return {_normal(name) for name in names if name}


def port_names(port_id: str) -> Set[str]:
    return {prefix + port_id[:11] for prefix in PORT_PREFIXES} if port_id else set()
