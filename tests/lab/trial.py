"""One seed's churn on a host that is being cleaned.

Whatever goes wrong near a clean-up is its harm, unless the wiretap or a control host shows that the agent did it.
"""

import bisect
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from .churn import VRRP, Churn
from .shell import wait_for
from .traffic import Episode, Traffic
from .wiretap import PREFIX, REACH_OF_A_CHANGE_SECONDS, Wiretap, numbers_in

EVENTS_PER_ROUND = 8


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
        self.wiretap = Wiretap(host)
        self.history, self.event_times = [], []
        self.changes = []  # The start and the end of each clean-up that changed something.
        self.noticed = []  # By the round's check or by the clean-up's own.
        self._episodes, self.faults = [], []
        self.error = None

    def note(self, text):
        self.history.append(f"{_clock(time.time())} {text}")

    def notice(self, row_name, fault, since, until=None):
        name = next((name for vm, name in self.churn.names.items() if vm.row_name == row_name), row_name)
        self.noticed.append(Episode(name or "every VM", fault, since, until or time.time(), 0))

    def clean(self, **settings):
        start = time.time()
        settings.setdefault("ovs_command_prefix", [PREFIX])
        # Yielding the CPU lets events keep their pace, and widens the window between look and delete.
        result = self.host.clean(min_row_age=0, before="renice -n 19 $$ >/dev/null", fails=None, **settings)
        assert not result.get("failed") or result.get("harmed"), result["msg"]
        removed = result["removed"]
        self.churn.counts.update(cleanups=1, removed_flows=removed["flows"], removed_rows=removed["rows"])
        if result["changed"]:
            self.note(f"clean-up removed {removed['ids']} and rewired {result['rewired']}. {result.get('msg', '')}")
        if result["changed"] and "kinds" not in settings:
            self.changes.append((start, time.time()))
        self.notice_harms(result, start)

    def notice_harms(self, result, since, until=None):
        for harm in result["harmed"]:
            self.notice(harm["port_name"], f"harmed, by the clean-up's own check ({harm['harm']})", since, until)

    def clean_until(self, done):
        while self.cleans and not done.is_set():
            self.clean()

    def mend(self):
        """Both runs undo the agent's own damage in the same way, so that they stay comparable."""
        self.clean(kinds=[], rewire=True, settle_seconds=1, ovs_command_prefix=["env"])
        for vm in self.churn.vms:
            if not (self.churn.guards_against_spoofing(vm) or self.churn.guards_against_spoofing(vm)):
                self.notice(vm.row_name, "spoofing or mute", time.time())
                self.neutron.update_port(vm.port, name=str(time.time()))
                wait_for(f"{vm.row_name} to work", lambda vm=vm: self.churn.guards_against_spoofing(vm), timeout=30)

    def _left_by_a_clean_up(self):
        self.clean()
        return [f for f in self.host.audit(min_row_age=0, settle_seconds=1)["findings"] if f["needs_action"]]

    def require_nothing_stale(self):
        left = self._left_by_a_clean_up()
        if left and all(finding["kind"] == "miswired" for finding in left):
            # An agent that waits for its server looks settled, and takes a shared MAC's steering only afterwards.
            self.churn.counts.update(["mended_late"])
            self.note(f"mended late: {[finding['port_name'] for finding in left]}")
            self.mend()
            left = self._left_by_a_clean_up()
        assert not left, left
        # Not by the product's own judgement.
        ports = self.host.sh("ovs-ofctl -O OpenFlow13 dump-ports-desc br-int")
        # Only its MAC ties a stopped VM to its flows, so it holds those of every number that had that MAC.
        stopped = {vm.mac for vm in self.churn.stopped}
        held = {ofport for _at, vm, ofport in self.churn.numbers if vm.mac in stopped}
        in_use = {*map(int, re.findall(r"(?m)^ (\d+)\(", ports)), *held}
        flows = "\n".join(flow for flow in self.host.flows() if VRRP["mac_address"] not in flow)
        assert numbers_in(flows) <= in_use, (numbers_in(flows) - in_use, self.host.audit()["findings"])
        left = [vm.mac for vm in self.churn.departed if vm.mac not in self.churn.shared_macs and vm.mac in flows]
        assert not left, (left, self.host.audit()["findings"])

    def round(self, events):
        done = threading.Event()
        with ThreadPoolExecutor(1) as pool:
            cleaner = pool.submit(self.clean_until, done)
            try:
                for _ in range(events):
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

    def run(self, events):
        # While it starts, the agent has the switch drop every connection.
        has_started = "grep -rq 'Agent initialized successfully' /var/log/neutron"
        wait_for("the agent to start", lambda: self.host.succeeds(has_started), timeout=240, interval=1)
        with self.wiretap:
            self.play(events)
        episodes = self._episodes + self.noticed
        self.faults = [Fault(bisect.bisect(self.event_times, each.start), each) for each in episodes]
        self.history = sorted(self.history + [f"{_clock(fault.episode.start)} {fault}" for fault in self.faults])
        return self

    def play(self, events):
        with Traffic(self.host) as traffic:
            self.churn = Churn(self.neutron, self.host, traffic, **self._churn_settings)
            try:
                while len(self.event_times) < events:
                    self.round(min(EVENTS_PER_ROUND, events - len(self.event_times)))
            except (AssertionError, TimeoutError) as error:
                error.add_note("\n".join([f"The last events on {self.host.name}:", *self.history[-40:]]))
                self.error = error
                self.note(f"stopped early: {error}")
            for arrival in self.churn.mute_arrivals:
                self.notice(*arrival)
            self._episodes = traffic.episodes()
            self.churn.counts.update(pings=traffic.sent)

    def could_have_caused(self, fault):
        name, _fault, began, ended, pings = fault.episode
        if not any(start <= began <= end + REACH_OF_A_CHANGE_SECONDS for start, end in self.changes):
            return False
        port = self.churn.port_of(name, began if pings else ended)
        if not port:
            return True
        vm, ofport = port
        # Pings show just when a fault began. A check shows only that it began before the check ended.
        span = (began, began if pings else ended)
        # A check also misses the steering of an address pair, which names only one of the ports that share it.
        pairs = [] if pings else [pair["mac_address"] for pair in vm.port["allowed_address_pairs"]]
        return not any(self.wiretap.shows_the_agent_did_it(ofport, mac, vm.id, *span) for mac in [vm.mac, *pairs])


class Trial:
    def __init__(self, neutron, host, control_host, events, **churn):
        """A control host plays the same seed with no clean-up. A fault that recurs there is the agent's own."""
        self.cleaned, self.control = Run(neutron, host, True, **churn), Run(neutron, control_host, False, **churn)
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda run: run.host and run.run(events), (self.cleaned, self.control)))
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
        lines += [f"HARM BY THE CLEAN-UP: {len(self.harm)}", *(f"    {fault}" for fault in self.harm)]
        lines += [f"The agent's own: {len(self.agents_own)}", f"In the control: {len(self.control.faults)}"]
        lines += [f"{run.host.name} stopped early: {run.error}" for run in (self.cleaned, self.control) if run.error]
        return "\n".join(lines + (self.cleaned.history[-60:] if self.harm else []))
