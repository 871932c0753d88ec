"""The installed watcher with its default settings. This needs the lab of the scenario `default`."""

import os
import re
import time
from statistics import median

from lab.cloud import Neutron
from lab.host import Host
from lab.shell import say
from lab.watching import seconds_to_cure

from .figures import show

ROUNDS = 3
IDLE_SECONDS = 60
SETTLE_SECONDS = 5


def cpu_seconds(host, pid):
    """Its own, and that of its looks."""
    fields = host.sh(f"cat /proc/{pid}/stat").rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def run():
    neutron, here, there = Neutron(), Host("novs-compute1"), Host("novs-compute2")
    for host in (here, there):  # An agent that starts makes its bridge's socket anew.
        host.wait_for_sync()
    here.clean(min_row_age=0)
    here.module("neutron_ovs_command", watcher="clean")
    try:
        pid = here.sh("systemctl show --value -p MainPID neutron-ovs-watch").strip()
        before = cpu_seconds(here, pid)
        time.sleep(IDLE_SECONDS)
        idle = cpu_seconds(here, pid) - before
        cures = [seconds_to_cure(neutron.network(), here, there) for _ in range(ROUNDS)]
        kilobytes = int(re.search(r"VmHWM:\s+(\d+)", here.sh(f"cat /proc/{pid}/status")).group(1))
    finally:
        here.module("neutron_ovs_command", state="absent", purge=True)
        neutron.tidy()
    say(f"The watcher beside a real 14.0.0 agent; {ROUNDS} black holes")
    show("row gone to first answer, median", median(cures), "s", ("the settle time", SETTLE_SECONDS), limit=2)
    show("row gone to first answer, longest", max(cures), "s", ("the settle time", SETTLE_SECONDS), limit=2)
    show("idle CPU", 100 * idle / IDLE_SECONDS, "% of a core", limit=0.1)
    show("peak memory between looks", kilobytes / 1024, "MB", limit=40)
