"""The controller's own work on a large fleet."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._report import artifacts, files, table
from lab.fleets import built, fleet, replay
from lab.playbooks import own_environment
from lab.shell import say

from .figures import seconds, show


def controller(folder, size):
    """Seconds, and the megabytes of its largest process."""
    folder.mkdir()
    command, runs = replay(folder, {}), []
    command[2].write_text("".join(json.dumps(host) + "\n" for host in fleet(size).items()))
    plugin = {
        "ANSIBLE_INVENTORY_PLUGINS": str(Path(__file__).with_name("inventory")),
        "ANSIBLE_INVENTORY_ENABLED": "replayed",
    }
    for _ in range(3):
        start = time.perf_counter()
        process = subprocess.Popen(
            command, env=own_environment() | plugin, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL
        )
        _pid, process.returncode, usage = os.wait4(process.pid, 0)
        runs.append((time.perf_counter() - start, usage.ru_maxrss / 1024))
        assert not process.returncode
    assert json.loads((folder / "audit.json").read_text())["totals"]["findings"] == size // 5
    return [median(figures) for figures in zip(*runs, strict=True)]


def run():
    results = fleet(5000)
    text = json.dumps(results)

    def build():
        report = built(results)
        return files.render(report, report), table.lines(report), artifacts.of(report)

    loads, builds = zip(*((seconds(lambda: json.loads(text)), seconds(build)) for _ in range(5)), strict=True)
    say("5,000 hosts, a fifth of them leaking; medians of 5")
    show("report", median(builds), "s", ("loading the results", median(loads)), limit=10)
    with tempfile.TemporaryDirectory() as folder:
        small, large = (controller(Path(folder, str(size)), size) for size in (1000, 10_000))
    say("The report's plays under ansible-playbook, with their history, for 10,000 replayed hosts; medians of 3")
    show("time", large[0], "s", ("1,000 hosts", small[0]), limit=12)
    show("peak memory", large[1], "MB", ("1,000 hosts", small[1]), limit=12)
    show("peak memory", large[1], "MB", limit=710)
