"""Runs on the host. For the arguments of each trace on its input, prints whether the packet leaves the switch."""

import glob
import json
import re
import socket
import sys

control = socket.socket(socket.AF_UNIX)
control.connect(glob.glob("/run/openvswitch/ovs-vswitchd.*.ctl")[0])
verdicts = []
for arguments in json.load(sys.stdin):
    control.sendall(json.dumps({"method": "ofproto/trace", "params": arguments, "id": 0}).encode())
    reply = b""
    while not reply.endswith(b"}"):
        reply += control.recv(1 << 20)
    text = json.loads(reply).get("result")
    assert text, (arguments, reply)
    verdicts.append(
        bool(re.search(r"(?:^|,)[0-9]+(?:,|$)", text.rpartition("Datapath actions: ")[2].partition("\n")[0]))
    )
print(json.dumps(verdicts))
