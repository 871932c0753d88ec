"""The few settings of the agent that matter here."""

import re
from typing import Dict, List, Optional, Sequence, Tuple

from .locate import Agent
from .staging import Staging

DEFAULT_FILES = ["/etc/neutron/neutron.conf", "/etc/neutron/plugins/ml2/openvswitch_agent.ini"]
RABBITMQ_PORT = 5672

Settings = Dict[Tuple[str, str], str]


def _files(argv: Sequence[str], staging: Staging) -> List[str]:
    files: List[str] = []
    for kind, path in re.findall(r"--config-(file|dir)[=\0]([^\0]+)", "\0".join(argv)):
        files += staging.files_in(path) if kind == "dir" else [path]
    return files


def read_settings(agent: Agent, staging: Optional[Staging] = None) -> Settings:
    """From the files as they are now, or as the next start will find them. The last value wins."""
    staging = staging or Staging(agent.place)
    running = agent.process.argv if agent.process else ()
    settings = {}
    for path in _files(staging.command, staging) or _files(running, staging) or DEFAULT_FILES:
        section = ""
        for line in staging.text(path).splitlines():
            heading = re.match(r"\[(.+)\]", line)
            setting = re.match(r"(\w+)\s*[=:](.*)", line)
            if heading:
                section = heading.group(1).lower()
            elif setting:
                settings[section, setting.group(1)] = setting.group(2).strip().strip("\"'")
    return settings


def is_on(settings: Settings, section: str, name: str) -> bool:
    return settings.get((section, name), "").lower() in ("true", "1", "yes", "on")


def brokers(settings: Settings) -> List[Tuple[str, int]]:
    """The hosts and ports in transport_url. Its passwords go no further."""
    url = re.match(r"(?:rabbit|kombu)://([^/?]+)", settings.get(("default", "transport_url"), ""))
    found = (
        (re.fullmatch(r"\[?(.+?)\]?(?::(\d+))?", part.rpartition("@")[2]) for part in url.group(1).split(","))
        if url
        else ()
    )
    return [(each.group(1), int(each.group(2) or RABBITMQ_PORT)) for each in found if each]
