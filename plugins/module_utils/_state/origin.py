"""Who changed this host, from where and on whose word."""

import getpass
import os
import socket
from typing import Any, Dict, Mapping

from .._settings.groups import OriginSettings

Origin = Dict[str, str]

PLAYBOOK, MODULE, COMMAND, WATCHER = "playbook", "module", "command", "watcher"


def login() -> str:
    """Under sudo, the person and not root."""
    return os.environ.get("SUDO_USER") or getpass.getuser()


def read(stored: Any) -> Origin:
    return {str(key): str(value) for key, value in stored.items() if value} if isinstance(stored, Mapping) else {}


def of(settings: OriginSettings) -> Origin:
    approval = settings.values.get("approval") or {}
    here = {"user": login(), "controller": os.environ.get("SSH_CLIENT", "").partition(" ")[0] or socket.gethostname()}
    labels = {"fleet": settings.fleet, "note": settings.note, "login": login()}
    approved = {"approval": approval.get("source"), "approval_id": approval.get("id")}
    return read({**here, "tool": MODULE, **(settings.origin or {}), **labels, **approved})
