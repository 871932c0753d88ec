"""Tells a host that the product does not concern from one whose switch is down."""

import contextlib
import os
import shutil
import socket
from typing import Iterator

from .._agent.locate import locate
from .._base.errors import Failure
from .._base.names import PORT_NAME
from .._settings.groups import AgentSettings, BridgeSettings, LookSettings
from .._switch.switch import RUN_DIRS, NoSuchBridge, Switch, find_switch
from .._system import processes
from .._witnesses import libvirt


class NotConcerned(Exception):
    """Its message says why the host is passed over."""


def _has_agent(settings: LookSettings) -> bool:
    place = settings.values.get("agent") or {}
    return locate(AgentSettings({**settings.values, **place})) is not None


def _has_vms(settings: LookSettings) -> bool:
    has_taps = any(PORT_NAME.fullmatch(name) for _index, name in socket.if_nameindex())
    return has_taps or processes.qemu_is_running() or libvirt.runs_a_domain(settings)


def _is_installed(settings: LookSettings) -> bool:
    return bool(shutil.which("ovs-vsctl")) or any(map(os.path.isdir, (settings.ovs_run_dir, *RUN_DIRS)))


@contextlib.contextmanager
def switch_of(settings: LookSettings) -> Iterator[Switch]:
    """Raises NotConcerned only where nothing depends on a switch."""
    switch = find_switch(settings, settings.bridge)
    if switch is None:
        has_agent = _has_agent(settings)
        users = "an OVS agent" if has_agent else "VMs" if _is_installed(settings) and _has_vms(settings) else ""
        if users:
            raise Failure(
                f"Open vSwitch is down, and this host has {users}. Start ovsdb-server and ovs-vswitchd. If they run, "
                "set ovs_run_dir."
            )
        raise NotConcerned("Open vSwitch does not run, and no VM or OVS agent needs it.")
    try:
        yield switch
    except NoSuchBridge as missing:
        if settings.bridge != BridgeSettings().bridge or _has_agent(settings) or _has_vms(settings):
            raise
        raise NotConcerned(f"It has no {settings.bridge}, no OVS agent and no VM.") from missing
