"""Tells a host that the product does not concern from one whose switch is down."""

import contextlib
import os
import shutil
import socket
from typing import Iterator

from .._agent.locate import locate
from .._core import settings
from .._core.errors import Failure
from .._core.names import PORT_NAME
from .._host import processes
from .._host.switch import RUN_DIRS, NoSuchBridge, Switch, find_switch
from .._witnesses.libvirt import Libvirt


class NotConcerned(Exception):
    """Its message says why the host is passed over."""


def _has_agent(chosen: settings.Looking) -> bool:
    place = chosen.values.get("agent") or {}
    return locate(settings.Agent({**chosen.values, **place})) is not None


def _has_vms(chosen: settings.Looking) -> bool:
    has_taps = any(PORT_NAME.fullmatch(name) for _index, name in socket.if_nameindex())
    return has_taps or processes.qemu_is_running() or Libvirt(chosen).runs_a_domain()


def _is_installed(chosen: settings.Looking) -> bool:
    return bool(shutil.which("ovs-vsctl")) or any(map(os.path.isdir, (chosen.ovs_run_dir, *RUN_DIRS)))


@contextlib.contextmanager
def switch_of(chosen: settings.Looking) -> Iterator[Switch]:
    """Raises NotConcerned only where nothing depends on a switch."""
    switch = find_switch(chosen, chosen.bridge)
    if switch is None:
        users = "an OVS agent" if _has_agent(chosen) else "VMs" if _is_installed(chosen) and _has_vms(chosen) else ""
        if users:
            raise Failure(
                f"Open vSwitch is down, and this host has {users}. Start ovsdb-server and ovs-vswitchd. If they run, "
                "set ovs_run_dir."
            )
        raise NotConcerned("Open vSwitch does not run, and no VM or OVS agent needs it.")
    try:
        yield switch
    except NoSuchBridge as missing:
        if chosen.bridge != settings.Bridge().bridge or _has_agent(chosen) or _has_vms(chosen):
            raise
        raise NotConcerned(f"It has no {chosen.bridge}, no OVS agent and no VM.") from missing
