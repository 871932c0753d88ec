"""A real ovs-vswitchd whose ports are dummies, and timing on its host."""

import contextlib
import json
import os
import random
import shlex
from pathlib import Path

from lab.bridges import PATCH_PORTS, SHARED_FLOWS, Port
from lab.host import container
from lab.images import NODE
from lab.modules import COLLECTION
from lab.switch import Switch

START = """
    /usr/share/openvswitch/scripts/ovs-ctl --no-ovs-vswitchd start
    ovs-vswitchd --enable-dummy={} --pidfile --detach --log-file 2>/dev/null
"""
OFCTL = "ovs-ofctl -O OpenFlow13"


@contextlib.contextmanager
def dummy_switch(level="override"):
    """At the level `system`, tunnels stay real."""
    name = f"novs-bench-{os.getpid()}"
    with container(name, NODE, "--network=none", command=["sleep", "infinity"]):
        switch = Switch(name)
        switch.sh(START.format(level))
        switch.install_modules()
        for script in ("timed.py", "longest_silence.py", "bare_traces.py"):
            switch.write(f"/tmp/{script}", Path(__file__).with_name(script).read_text())
        yield switch


def with_random_macs(count):
    """As Neutron draws them. How far apart they lie decides how many can share a probe."""
    macs = (f"fa:16:3e:{bits.to_bytes(3, 'big').hex(':')}" for bits in random.Random(1).sample(range(1 << 24), count))
    return [Port.numbered(number)._replace(mac=mac) for number, mac in enumerate(macs, 10)]


def load(switch, live_ports, flows):
    commands = [f"-- add-port br-int up{n} -- set Interface up{n} ofport_request={n}" for n in sorted(PATCH_PORTS)]
    commands += [f"{port.add_command()} ofport_request={port.number}" for port in live_ports]
    switch.reset().sh("xargs -s 1000000 ovs-vsctl 2>/dev/null", stdin="\n".join(commands))
    switch.sh(f"{OFCTL} --bundle add-flows br-int -", stdin="\n".join([*SHARED_FLOWS, *flows]))


def command_seconds(switch, command):
    return json.loads(switch.sh(f"python3 /tmp/timed.py command {shlex.quote(command)}"))["seconds"]


def timed_module(switch, name, **arguments):
    arguments = json.dumps({"ANSIBLE_MODULE_ARGS": {"settle_seconds": 0, **arguments}})
    script = f"PYTHONPATH=/opt/lab python3 /tmp/timed.py module {COLLECTION}.plugins.modules.{name}"
    figures = json.loads(switch.sh(script, stdin=arguments))
    return {**figures, "kilobytes": len(figures["output"]) / 1000, "result": json.loads(figures["output"])}


def record_traces(switch):
    """Notes those of one audit for `bare_trace_seconds`, and returns their number."""
    return int(switch.sh("PYTHONPATH=/opt/lab python3 /tmp/bare_traces.py record"))


def bare_trace_seconds(switch, connections=16):
    """Over one connection they go one by one. Each further one saves the switch rounds of its main loop."""
    return float(switch.sh(f"python3 /tmp/bare_traces.py {connections}"))
