"""Runs on the bench's host. `record` notes the traces of one audit. A number sends them bare, so many at a time."""

import glob
import importlib
import json
import socket
import sys
import time
from pathlib import Path

REQUESTS = Path("/tmp/traces.json")


def record():
    def product(name):
        return importlib.import_module(f"ansible_collections.fleetops.neutron_ovs.plugins.module_utils.{name}")

    settings, asked = product("_settings.groups").LookSettings({}), []
    switch = product("_switch.switch").find_switch(settings, "br-int")
    traces = switch.tracer.traces
    switch.tracer.traces = lambda packets: asked.extend(packets) or traces(packets)
    product("_audit.survey").Surveyor(switch, settings, product("_findings.selection").Selection(), []).look()
    REQUESTS.write_text(json.dumps([packet.arguments for packet in asked]))
    return len(asked)


def send(at_once):
    """The answers are counted, and not read."""
    requests = [
        json.dumps({"method": "ofproto/trace", "params": each, "id": 0}).encode()
        for each in json.loads(REQUESTS.read_text())
    ]
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(glob.glob("/run/openvswitch/ovs-vswitchd.*.ctl")[0])
        start, sent, answered = time.perf_counter(), 0, 0
        while answered < len(requests):
            batch = requests[sent : answered + at_once]
            connection.sendall(b"".join(batch))
            sent += len(batch)
            answered += connection.recv(1 << 20).count(b"}")  # No trace has a brace.
    return time.perf_counter() - start


print(record() if sys.argv[1] == "record" else send(int(sys.argv[1])))
