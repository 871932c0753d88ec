"""Runs on the bench's host: times a module without its imports, or a command, and prints the figures as JSON."""

import contextlib
import importlib
import io
import json
import resource
import subprocess
import sys
import time

kind, what = sys.argv[1:]
output = io.StringIO()
module = importlib.import_module(what) if kind == "module" else None
del sys.argv[1:]
start, cpu_start = time.perf_counter(), time.process_time()
if module:
    with contextlib.redirect_stdout(output), contextlib.suppress(SystemExit):
        module.main()
else:
    subprocess.run(["bash", "-ec", what], check=True)
elapsed, cpu = time.perf_counter() - start, time.process_time() - cpu_start
megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
print(json.dumps({"seconds": elapsed, "cpu": cpu, "megabytes": megabytes, "output": output.getvalue()}))
