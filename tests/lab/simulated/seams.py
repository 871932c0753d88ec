"""Connects the product to a simulated host. This is the only file of the simulation that names the product's code."""

import functools
import io
import json
import os
import re
import select
import shutil
import signal
import socket
import sys
import syslog
import threading
import time
from unittest import mock

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._agent import keeper, places, rollout
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._cleanup import rescue
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._command import configuration
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._install import install, uninstall, unit
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._model import flow, shapes
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._settings.groups import WatchCommandSettings
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._system import (
    clock,
    processes,
    programs,
    runner,
    systemd,
)
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._watcher import watcher

from .host import BUNDLE, DUMP, PORTS, QUERY, RESCUER, TRANSACTION, WAIT
from .openflow import Refused

_INSTALLED = ("ovs-ofctl", "ovs-vsctl", "virsh")
_packed = functools.cache(programs.packed)


def _ovs_ofctl(host, arguments, stdin):
    words = arguments[arguments.index("--") + 1 :]
    moment = {"dump-flows br-int": DUMP, "dump-ports-desc br-int": PORTS, "add-flows br-int -": BUNDLE}
    host.reach(moment.get(" ".join(words), " ".join(words)))
    assert words[0] != "add-flows" or "--bundle" in arguments, "flows may change only in a bundle"
    return host.switch.ovs_ofctl(stdin, *words)


def _ovsdb_client(host, request):
    host.reach(QUERY if all(each["op"] == "select" for each in json.loads(request)[1:]) else TRANSACTION)
    known = {row["name"]: row["_uuid"] for row in host.switch.database.tables["Interface"]}
    answer = host.switch.ovsdb_client(request)
    for name in () if host.agent.is_deaf else host.agent.ports.keys() & host.switch.row_names:
        if host.switch.row(name)["_uuid"] != known.get(name):
            host.agent.wire(name)
    return answer


def _run_rescuer(path, stdin):
    """In this process, as if it were the forked one."""
    with (
        mock.patch.multiple(sys, argv=[path], stdin=io.StringIO(stdin)),
        mock.patch.multiple(os, fork=lambda: 0, dup2=lambda *_streams: None),
        mock.patch.multiple(syslog, openlog=mock.DEFAULT, syslog=mock.DEFAULT),
    ):
        rescue.main()


def _answer(host, program, arguments, stdin):
    if program == "ovs-ofctl":
        return _ovs_ofctl(host, arguments, stdin)
    if program == "ovsdb-client":
        return _ovsdb_client(host, arguments[-1])
    if program == "virsh":
        return host.libvirt.virsh(*arguments)
    if program == "systemctl":
        return host.agent.systemctl(*arguments)
    if "-I" in arguments:
        host.reach(RESCUER)
        host.rescuer = functools.partial(_run_rescuer, arguments[-1], stdin)
        return ""
    if program in ("tar", "rm") or "pip" in arguments:
        return host.venv.run(program, *arguments)
    if program == "python3":
        return host.agent.python(arguments[-1], stdin)
    if program == "ip":
        return host.ip(*arguments)
    if program == "sh":  # It would run ovs-appctl. Only a real switch can trace a packet.
        return "\x1e"
    if program == "stat":  # Of the bridge's socket.
        return str(host.switch.starts)
    assert program == "ls", f"{program} {arguments} is not simulated"
    return "3 -> socket:[7]"


def _connect_commands(host, patch):
    one_at_a_time = threading.Lock()

    def lines(_runner, argv, stdin=b""):
        try:
            with one_at_a_time:
                host.clock.sleep(0.01)
                output = _answer(host, os.path.basename(argv[0]), list(argv[1:]), stdin.decode())
        except Refused as error:
            raise runner.CommandFailed(argv[0], f"exited with 1: {error}") from error
        yield from output.splitlines(True)

    patch(runner.Runner, "lines", lines)
    patch(runner.Runner, "raw", lambda *arguments: "".join(lines(*arguments)).encode())
    patch(shutil, "which", lambda name, path=None: f"/usr/bin/{name}" if name in _INSTALLED else None)


def _connect_clocks(host, patch):
    def sleep(seconds):
        host.reach(WAIT)
        host.clock.sleep(seconds + 0.001)

    patch(time, "sleep", sleep)
    patch(time, "time", host.clock.time)
    patch(time, "monotonic", lambda: host.clock.uptime)
    patch(time, "clock_gettime", lambda _which: host.clock.uptime)
    patch(clock, "now", lambda: clock.Moment(host.clock.time(), "boot", host.clock.uptime))


def _connect_agent(host, patch):
    agent, read_file, find_files = host.agent, places.Place.read, places.Place.glob

    def read(place, path):
        in_proc = re.fullmatch(r"/proc/\w+/(.*)", path)
        return agent.proc_file(in_proc[1]).encode() if in_proc else read_file(place, host.path(path))

    def glob(place, folder, pattern):
        return [folder + path.removeprefix(host.path(folder)) for path in find_files(place, host.path(folder), pattern)]

    patch(processes, "pids", lambda: [agent.pid, *agent.stray_pids] if agent.is_running else [])
    patch(processes, "read", lambda _pid, name: agent.proc_file(name))
    patch(places.Place, "read", read)
    patch(places.Place, "glob", glob)
    patch(places.Place, "changed_at", lambda _place, _path: agent.source_changed_at())
    patch(systemd, "is_running", lambda: True)
    patch(socket, "create_connection", agent.connect_to_rabbitmq)
    patch(rollout, "detached", lambda work: work())  # A forked process would change only its own copy of the host.


def _connect_installed_files(host, patch):
    paths = {"UNITS": (systemd, keeper), "UNIT_FILE": (install, uninstall), "COMMAND": [unit], "PATH": [configuration]}
    for name, modules in paths.items():
        for module in modules:
            patch(module, name, host.path(getattr(module, name)))


def connect(host, patch):
    """`patch` is monkeypatch.setattr."""
    _connect_commands(host, patch)
    _connect_clocks(host, patch)
    _connect_agent(host, patch)
    _connect_installed_files(host, patch)
    patch(programs, "packed", _packed)
    patch(socket, "if_nameindex", lambda: list(enumerate(host.devices)))
    patch(os, "fsync", lambda descriptor: host.reach("fsync " + os.readlink(f"/proc/self/fd/{descriptor}")))


def watch(host, minutes, **options):
    """Runs the watcher for so long. It hears no event, so it looks every five minutes. Returns what it said."""
    end, handlers, said = host.clock.uptime + 60 * minutes, {}, []

    def wait(_readers, _writers, _errors, seconds):
        time.sleep(seconds)
        if host.clock.uptime > end:
            handlers[signal.SIGTERM](signal.SIGTERM, None)
        return [], [], []

    chosen = WatchCommandSettings({"state_dir": str(host.state_dir), "ovs_run_dir": str(host.run_dir), **options})
    with (
        mock.patch.multiple(signal, signal=handlers.__setitem__, set_wakeup_fd=mock.DEFAULT),
        mock.patch.multiple(watcher, Monitor=mock.DEFAULT, detached=lambda work: work()),
        mock.patch.object(select, "select", wait),
    ):
        watcher.Watcher(chosen, lambda text, _result: said.append(text)).run()
    return " ".join(said)


def misread_as_port(patch, text, ofport):
    """A fault in the table of shapes: this flow is taken for one of that port's."""
    recognise, key = shapes.recognise, flow.parse_flow(text.replace(",priority", ", priority")).key

    def misread(each):
        known = recognise(each)
        return known._replace(ofport=ofport, mac="") if each.key == key else known

    patch(shapes, "recognise", misread)


def forget_guards(patch):
    """A fault in the table of shapes: those of the flows that match no reg5 have no guards."""
    recognise = shapes.recognise

    def unguarded(each):
        known = recognise(each)
        return known and known._replace(shape=known.shape._replace(guards=()))

    patch(shapes, "recognise", unguarded)
