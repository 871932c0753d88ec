"""One seed's churn on two hosts: one under back-to-back clean-ups, and a control with none.

Whatever goes wrong on both is the agent's own doing. What goes wrong only under the clean-ups is theirs.
"""

import bisect
import contextlib
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from .churn import VRRP, Churn
from .command import Command
from .shell import wait_for
from .traffic import Episode, Traffic

EVENTS_PER_ROUND = 8
# The agent reacts to a removed row within its polling interval.
REACH_OF_A_CHANGE_SECONDS = 3
_NUMBERS = re.compile(r"(?:reg5=|in_port=|output:)(\w+)|(0x\w+)->reg5")


class Fault(NamedTuple):
    event: int
    episode: Episode

    def __str__(self):
        vm, fault, start, end, pings = self.episode
        return f"event {self.event}: {vm} was {fault} for {end - start:.2f} s ({pings} pings) from {_clock(start)}"

    def recurs_in(self, others):
        return any(other.episode.vm == self.episode.vm and abs(other.event - self.event) <= 1 for other in others)


def _clock(moment):
    return time.strftime("%T", time.localtime(moment)) + f"{moment % 1:.2f}"[1:]


class Run:
    def __init__(self, neutron, host, cleans, **churn):
        self.neutron, self.host, self.cleans, self._churn_settings = neutron, host, cleans, churn
        self.churn = None
        self.history, self.event_times = [], []
        self.changes = []  # The start and the end of each clean-up that changed something.
        self.noticed = []  # By the round's check or by the clean-up's own.
        self.faults = []
        self.error = None

    def note(self, text):
        self.history.append(f"{_clock(time.time())} {text}")

    def notice(self, row_name, fault, since):
        name = next((name for vm, name in self.churn.names.items() if vm.row_name == row_name), row_name)
        self.noticed.append(Episode(name or "every VM", fault, since, time.time(), 0))

    def clean(self, **settings):
        start = time.time()
        # Yielding the CPU lets events keep their pace, and widens the window between look and delete.
        result = self.host.clean(min_row_age=0, before="renice -n 19 $$ >/dev/null", fails=None, **settings)
        assert not result.get("failed") or result.get("harmed"), result["msg"]
        removed = result["removed"]
        self.churn.counts.update(cleanups=1, removed_flows=removed["flows"], removed_rows=removed["rows"])
        if result["changed"]:
            self.note(f"clean-up removed {removed['ids']} and rewired {result['rewired']}. {result.get('msg', '')}")
        if result["changed"] and "kinds" not in settings:
            self.changes.append((start, time.time()))
        for harm in result["harmed"]:
            self.notice(harm["port_name"], f"harmed, by the clean-up's own check ({harm['harm']})", start)

    def clean_until(self, done):
        while self.cleans and not done.is_set():
            self.clean()

    def mend(self):
        """Both runs undo the agent's own damage in the same way, so that they stay comparable."""
        self.clean(kinds=[], rewire=True, settle_seconds=1)
        for vm in self.churn.vms:
            if not (self.churn.guards_against_spoofing(vm) or self.churn.guards_against_spoofing(vm)):
                self.notice(vm.row_name, "spoofing or mute", time.time())
                self.neutron.update_port(vm.port, name=str(time.time()))
                wait_for(f"{vm.row_name} to work", lambda vm=vm: self.churn.guards_against_spoofing(vm), timeout=30)

    def require_nothing_stale(self):
        self.clean()
        left = [f for f in self.host.audit(min_row_age=0, settle_seconds=1)["findings"] if f["needs_action"]]
        assert not left, left
        # Not by the product's own judgement.
        ports = self.host.sh("ovs-ofctl -O OpenFlow13 dump-ports-desc br-int")
        in_use = {*map(int, re.findall(r"(?m)^ (\d+)\(", ports)), *(vm.ofport for vm in self.churn.stopped)}
        flows = "\n".join(flow for flow in self.host.flows() if VRRP["mac_address"] not in flow)
        assert {int(a or b, 0) for a, b in _NUMBERS.findall(flows)} <= in_use
        assert not [vm.mac for vm in self.churn.departed if vm.mac not in self.churn.shared_macs and vm.mac in flows]

    def round(self):
        done = threading.Event()
        with ThreadPoolExecutor(1) as pool:
            cleaner = pool.submit(self.clean_until, done)
            try:
                for _ in range(EVENTS_PER_ROUND):
                    self.event_times.append(time.time())
                    name, vm = self.churn.event()
                    port = f"{vm.row_name} {vm.mac} ofport {vm.ofport}"
                    self.note(f"{len(self.event_times)} {name} {self.churn.names[vm]} {port}")
            finally:
                done.set()
        cleaner.result()
        self.host.settle(1)
        self.mend()
        if self.cleans:
            self.require_nothing_stale()

    def run(self, events, progress):
        with Traffic(self.host) as traffic:
            self.churn = Churn(self.neutron, self.host, traffic, **self._churn_settings)
            try:
                while len(self.event_times) < events:
                    self.round()
                    progress(self)
            except (AssertionError, TimeoutError) as error:
                error.add_note("\n".join([f"The last events on {self.host.name}:", *self.history[-40:]]))
                self.error = error
            for arrival in self.churn.mute_arrivals:
                self.notice(*arrival)
            episodes = traffic.episodes() + self.noticed
            self.faults = [Fault(bisect.bisect(self.event_times, each.start), each) for each in episodes]
            self.churn.counts.update(pings=traffic.sent)
        return self

    def could_have_caused(self, fault):
        return any(start <= fault.episode.start <= end + REACH_OF_A_CHANGE_SECONDS for start, end in self.changes)


class WatchedRun(Run):
    """The watcher cleans. What it has left at the end of a round is counted, and removed as a nightly job would."""

    FLAGS = ("--clean", "--settle-seconds=1", "--min-row-age=0", "--rescue-seconds=0", "--looks-per-minute=600")

    def clean_until(self, done):
        done.wait()

    def require_nothing_stale(self):
        with contextlib.suppress(TimeoutError):
            wait_for("the watcher", lambda: not self.host.audit()["summary"]["stale_flows"], timeout=10, interval=1)
        self.churn.counts.update(left_by_the_watcher=len(self.host.audit()["subjects"]["stale_ids"]))
        assert not self._watcher.state["halted"], self._watcher.said
        super().require_nothing_stale()

    def run(self, events, progress):
        with Command(self.host).watching(*self.FLAGS) as self._watcher:
            super().run(events, progress)
        changes = [event for event in self._watcher.events if event.get("changed")]
        for event in changes:
            self.history.append(f"{_clock(event['time'])} the watcher removed {event['removed']['ids']}")
        self.history.sort()
        self.changes += [(event["observed_at"], event["time"]) for event in changes]
        flows = sum(event["removed"]["flows"] for event in changes)
        self.churn.counts.update(watchers_runs=len(changes), watchers_flows=flows, removed_flows=flows)
        return self


class Trial:
    def __init__(self, neutron, host, control_host, events, progress=lambda run: None, cleaner=Run, **churn):
        """Without a control host, no fault is excused as the agent's own for recurring there."""
        self.cleaned, self.control = cleaner(neutron, host, True, **churn), Run(neutron, control_host, False, **churn)
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda run: run.host and run.run(events, progress), (self.cleaned, self.control)))
        self.counts = self.cleaned.churn.counts
        only_here = [fault for fault in self.cleaned.faults if not fault.recurs_in(self.control.faults)]
        self.harm = [fault for fault in only_here if self.cleaned.could_have_caused(fault)]
        self.agents_own = [fault for fault in self.cleaned.faults if fault not in self.harm]

    def require_no_harm(self):
        assert not self.harm, self
        for run in (self.cleaned, self.control):
            if run.error:
                raise run.error
        assert self.counts["removed_flows"] > 0 < self.counts["pings"], self

    def __repr__(self):
        lines = [str(dict(sorted(self.counts.items())))]
        lists = {"HARM BY THE CLEAN-UP": self.harm, "The agent's own": self.agents_own, "Control": self.control.faults}
        for title, faults in lists.items():
            lines += [f"{title}: {len(faults)}", *(f"    {fault}" for fault in faults)]
        lines += [f"{run.host.name} stopped early: {run.error}" for run in (self.cleaned, self.control) if run.error]
        return "\n".join(lines + (self.cleaned.history if self.harm else []))
