"""Traffic that never stops, to and from every watched VM, so that harm shows even if it heals."""

import json
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

from .prober import PATIENCE

SAME_EPISODE_SECONDS = 1


class Episode(NamedTuple):
    vm: str
    fault: str  # "cut off" or "unfiltered"
    start: float
    end: float
    pings: int


class Traffic:
    def __init__(self, host, seconds_between_pings=0.05):
        source = Path(__file__).with_name("prober.py").read_text()
        command = host.command("nice", "-n", "-5", "python3", "-c", source, str(seconds_between_pings))
        self._prober = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.sent = self.traced = 0

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        self._prober.communicate()

    def _call(self, *command):
        print(json.dumps(command), file=self._prober.stdin, flush=True)
        return json.loads(self._prober.stdout.readline())

    def watch(self, name, vm, witness, closed=False):
        """Both must know the other's MAC. A closed VM must get no ping from the witness, and every VM its answers."""
        self._call("watch", name, [vm.namespace, vm.ip], [witness.namespace, witness.ip], closed)

    def forget(self, name):
        self._call("forget", name)

    def trace(self, packets):
        self.traced += len(packets)
        return self._call("trace", packets)

    def episodes(self):
        time.sleep(PATIENCE + 0.2)
        report, episodes = self._call("report"), []
        self.sent = report["sent"]
        for vm, fault, at in sorted(report["faults"]):
            last = episodes[-1] if episodes else None
            if last and last[:2] == (vm, fault) and at - last.end < SAME_EPISODE_SECONDS:
                episodes[-1] = last._replace(end=at, pings=last.pings + 1)
            else:
                episodes.append(Episode(vm, fault, at, at, 1))
        return sorted(episodes, key=lambda episode: episode.start)
