"""The agent's settings, read as oslo.config reads them."""

import os
import re
from typing import Dict, Iterator, List, Optional, Tuple

from .launch import Launch, launch_of
from .locate import Agent
from .process import PROGRAM
from .staging import Staging

PROJECT = "neutron"
RABBITMQ_PORT = 5672

Config = Dict[Tuple[str, str], str]  # By section, in lower case, and name.

# argparse takes any start of an option that is not ambiguous.
_OPTION = re.compile(r"(?<![^\0])(--config-(?:f|fi|fil|file|d|di|dir))[=\0]([^\0]+)")
_VARIABLE = re.compile(r"OS_([A-Z0-9_]+?)__([A-Z0-9_]+)")
_REFERENCE = re.compile(r"[$\\]\$|\$([A-Za-z_][\w.]*)|\$\{([A-Za-z_][\w.]*)\}", re.ASCII)


def _defaults(launch: Launch, staging: Staging, extension: str) -> List[str]:
    """Of the project's name and then the program's, the first that these folders have."""
    folders = [os.path.join(launch.home, f".{PROJECT}"), launch.home] if launch.home else []
    folders += [f"/etc/{PROJECT}", "/etc"]
    snap = (launch.environment.get(name) for name in ("SNAP_COMMON", "SNAP"))
    folders += [os.path.join(root, "etc", PROJECT) for root in snap if root]
    found: Dict[str, str] = {}
    for folder in folders:
        for name in staging.names_in(folder, f"{PROJECT}*{extension}"):
            found.setdefault(name, os.path.join(folder, name))
    return [found[name] for name in (PROJECT + extension, PROGRAM + extension) if name in found]


def _files(launch: Launch, staging: Staging) -> Iterator[str]:
    """Default files, default folders, and then the arguments in order. Only an option in full replaces its default."""

    def files_in(folder: str) -> List[str]:
        return [os.path.join(folder, name) for name in staging.names_in(folder, "*.conf")]

    given = _OPTION.findall("\0".join(launch.argv))
    options = {option for option, _path in given}
    if "--config-file" not in options:
        yield from _defaults(launch, staging, ".conf")
    if "--config-dir" not in options:
        for folder in _defaults(launch, staging, ".conf.d"):
            yield from files_in(folder)
    for option, path in given:
        yield from files_in(launch.absolute(path)) if option.startswith("--config-d") else [launch.absolute(path)]


def _assignments(text: str) -> Iterator[Tuple[Tuple[str, str], str]]:
    section = ""
    # An indented line continues the value before it.
    for line in re.split(r"\n(?![ \t])", re.sub(r"(?m)[ \t\r]+$", "", text)):
        heading = re.fullmatch(r"\[(.+)\]", line)
        setting = re.fullmatch(r"(\w+)\s*[=:][ \t]*([\"']?)(.*)\2", line, re.DOTALL)
        if heading:
            # Only DEFAULT must be in capitals.
            name = heading.group(1)
            section = "" if name.lower() == "default" and name != "DEFAULT" else name.lower()
        elif setting and section:
            yield (section, setting.group(1)), setting.group(3)


def _expanded(settings: Config, key: Tuple[str, str], within: Tuple[Tuple[str, str], ...] = ()) -> str:
    """A value can name another, as $name or ${section.name}. One that is set nowhere stays as it is written."""

    def value_of(reference: "re.Match[str]") -> str:
        section, _dot, name = (reference.group(1) or reference.group(2) or "").rpartition(".")
        if not name:
            return "$"
        candidates = [(section.lower() or key[0], name), ("default", name)]
        target = next((each for each in candidates if each in settings and each not in within), None)
        return _expanded(settings, target, (*within, target)) if target else reference.group(0)

    return _REFERENCE.sub(value_of, settings[key])


def read_settings(agent: Agent, next_start: Optional[Staging] = None) -> Config:
    """As the process was started, or as the next start will find them. The last value wins."""
    launch, staging = launch_of(agent, next_start), next_start or Staging(agent.place)
    settings: Config = {}
    for path in _files(launch, staging):
        settings.update(_assignments(staging.text(path)))
    for variable, value in launch.environment.items():
        named = _VARIABLE.fullmatch(variable)
        if named:
            settings[named.group(1).lower(), named.group(2).lower()] = value
    return {key: _expanded(settings, key) for key in settings}


def is_on(settings: Config, section: str, name: str) -> bool:
    return settings.get((section, name), "").lower() in ("true", "1", "yes", "on")


def brokers(settings: Config) -> List[Tuple[str, int]]:
    """The hosts and ports in transport_url. Its passwords go no further."""
    url = re.match(r"(?:rabbit|kombu)://([^/?]+)", settings.get(("default", "transport_url"), ""))
    addresses = (part.rpartition("@")[2] for part in (url.group(1).split(",") if url else ()))
    found = (re.fullmatch(r"\[?(.+?)\]?(?::(\d+))?", address) for address in addresses)
    return [(each.group(1), int(each.group(2) or RABBITMQ_PORT)) for each in found if each]
