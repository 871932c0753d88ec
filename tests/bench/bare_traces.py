"""Runs on the bench's host. `record` notes one audit's traces, and a number sends them over so many connections."""

import glob
import importlib
import json
import select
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
    switch.tracer.traces = lambda packets: traces(asked.append(each) or each for each in packets)
    product("_audit.survey").Surveyor(switch, settings, product("_findings.selection").Selection(), []).look()
    REQUESTS.write_text(json.dumps([[packet.method, packet.arguments] for packet in asked]))
    return len(asked)


def send(connections):
    """The answers are counted, and not read."""
    calls = ({"method": method, "params": words, "id": 0} for method, words in json.loads(REQUESTS.read_text()))
    requests = [json.dumps(call).encode() for call in calls]
    waiting = {socket.socket(socket.AF_UNIX): 0 for _ in range(connections)}
    for connection in waiting:
        connection.connect(glob.glob("/run/openvswitch/ovs-vswitchd.*.ctl")[0])
    start, sent = time.perf_counter(), 0
    while sent < len(requests) or any(waiting.values()):
        for connection, count in waiting.items():
            batch = requests[sent : sent + (1 if connections == 1 else 2) - count]
            connection.sendall(b"".join(batch))
            sent, waiting[connection] = sent + len(batch), count + len(batch)
        for connection in select.select(list(waiting), [], [])[0]:
            waiting[connection] -= connection.recv(1 << 20).count(b"}")  # No trace has a brace.
    return time.perf_counter() - start


print(record() if sys.argv[1] == "record" else send(int(sys.argv[1])))
