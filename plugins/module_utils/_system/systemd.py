"""What systemd says about units."""

import json
import os
from typing import Dict, Iterable

from .runner import Runner

UNITS = "/etc/systemd/system"


def is_running() -> bool:
    return os.path.isdir("/run/systemd/system")


def word(text: str) -> str:
    """As systemd reads a word of a command line."""
    return json.dumps(text.replace("%", "%%").replace("$", "$$"), ensure_ascii=False)


def properties(runner: Runner, unit: str, *names: str) -> Dict[str, str]:
    """Empty on a host without systemd."""
    if not is_running():
        return {}
    shown = runner.run(["systemctl", "show", "--property=" + ",".join(names), "--", unit])
    found: Dict[str, str] = {}
    for name, _equals, value in (line.partition("=") for line in shown.splitlines()):
        found[name] = f"{found[name]} {value}" if name in found else value
    return found


def first_loaded(runner: Runner, units: Iterable[str]) -> str:
    return next((unit for unit in units if properties(runner, unit, "LoadState").get("LoadState") == "loaded"), "")


def keepers_drop_in(service: str) -> str:
    unit = service if service.endswith(".service") else f"{service}.service"
    return os.path.join(UNITS, f"{unit}.d", "neutron-ovs-keep-fixed.conf")
