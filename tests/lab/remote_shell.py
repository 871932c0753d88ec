"""Shell scripts on a lab host. One `docker exec` serves many, since each costs a tenth of a second of CPU."""

import json
import subprocess
import threading

# Output goes through files, so that a script may leave a process running behind it.
_SERVER = """
import json, subprocess, sys, tempfile
for request in sys.stdin:
    script, stdin = json.loads(request)
    files = [tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace", dir="/dev/shm") for _ in range(3)]
    files[0].write(stdin)
    files[0].seek(0)
    command = ["timeout", "--foreground", "1000", "bash", "-ec", script]
    status = subprocess.call(command, stdin=files[0], stdout=files[1], stderr=files[2])
    for file in files:
        file.seek(0)
    print(json.dumps([status, files[1].read(), files[2].read()]), flush=True)
"""
_servers = threading.local()


def run_in(host, script, stdin=""):
    """The exit status, the output and the errors."""
    servers = vars(_servers)
    if host.name not in servers or servers[host.name].poll() is not None:
        command = host.command("python3", "-c", _SERVER)
        servers[host.name] = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    server = servers[host.name]
    try:
        print(json.dumps([script, stdin]), file=server.stdin, flush=True)
        return json.loads(server.stdout.readline())
    except (BrokenPipeError, ValueError):
        server.wait()
        return 125, "", f"{host.name} is not running"
