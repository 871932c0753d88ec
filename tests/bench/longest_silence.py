"""Runs on the bench's host: runs a command, asks ovs-vswitchd for its version all the while, and times each answer."""

import json
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

pid = Path("/run/openvswitch/ovs-vswitchd.pid").read_text().strip()
longest = 0.0
with socket.socket(socket.AF_UNIX) as control, tempfile.TemporaryFile("w+") as output:
    control.connect(f"/run/openvswitch/ovs-vswitchd.{pid}.ctl")
    start = time.perf_counter()
    with subprocess.Popen(["bash", "-c", sys.argv[1]], stdout=output) as command:
        while command.poll() is None:
            asked = time.perf_counter()
            control.sendall(b'{"method": "version", "params": [], "id": 0}')
            control.recv(4096)
            longest = max(longest, time.perf_counter() - asked)
            time.sleep(0.01)
    output.seek(0)
    print(json.dumps({"silence": longest, "seconds": time.perf_counter() - start, "output": output.read()}))
