"""Commands and waiting, with errors that show what happened."""

import subprocess
import time
from pathlib import Path

REPO = Path(__file__).resolve().parents[2]


def run(*argv, stdin=None, check=True, timeout=900, **options):
    done = subprocess.run(
        [str(word) for word in argv], input=stdin or "", capture_output=True, text=True, timeout=timeout, **options
    )
    if check and done.returncode:
        raise RuntimeError(f"{argv} exited {done.returncode}:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return done


def wait_for(what, probe, timeout=90, interval=0.2):
    deadline = time.monotonic() + timeout
    while not (answer := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up after {timeout} s waiting for {what}")
        time.sleep(interval)
    return answer


def say(text):
    print(f"\n==> {text}", flush=True)
