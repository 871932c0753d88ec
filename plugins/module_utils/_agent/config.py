"""The few settings of the agent that matter here."""

import re
from typing import Dict, List, Tuple

from .locate import Agent

DEFAULT_FILES = ["/etc/neutron/neutron.conf", "/etc/neutron/plugins/ml2/openvswitch_agent.ini"]
RABBITMQ_PORT = 5672

Settings = Dict[Tuple[str, str], str]


def _files(agent: Agent) -> List[str]:
    files: List[str] = []
    for kind, path in re.findall(
        r"--config-(file|dir)[=\0]([^\0]+)", "\0".join(agent.process.argv if agent.process else ())
    ):
        files += agent.place.glob(path, "*.conf") if kind == "dir" else [path]
    return files or DEFAULT_FILES


def read_settings(agent: Agent) -> Settings:
    """As a restart would read them: from the files as they are now, the last value winning."""
    settings = {}
    for path in _files(agent):
        section = ""
        for line in agent.place.text(path).splitlines():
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
