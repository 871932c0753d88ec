"""Random life on a host with a real agent, while clean-ups run back to back."""

import random
import threading
from collections import Counter

from .cloud import Vm
from .domains import Domain
from .shell import wait_for

EVENTS_PER_ROUND = 8
MAX_LIVE = 7
EVENTS = ("plug", "unplug", "leak", "stop", "start", "come_back", "reuse_number", "change_group")


class Churn:
    def __init__(self, network, host, seed, prefix="tap"):
        self.network, self.host, self.prefix = network, host, prefix
        self.random = random.Random(seed)
        self.live, self.stopped, self.departed = [], [], []
        self.free_numbers = []
        self.restarted = set()
        self.counts = Counter()
        self.closed_group = network.neutron.security_group(allow_ping=False)
        self.witness = network.boot(host, prefix)

    def take(self, vms):
        return vms.pop(self.random.randrange(len(vms)))

    def plug(self, *settings):
        kinds = [{}, {"port_security_enabled": False}, {"security_groups": [self.closed_group]}]
        port = self.network.port(self.host, **self.random.choice(kinds))
        self.live.append(Vm(self.network.neutron, port, self.host, self.prefix).plug(*settings))

    def reuse_number(self):
        self.plug(f"ofport_request={self.take(self.free_numbers)}")
        self.host.vsctl("clear", "Interface", self.live[-1].tap, "ofport_request")

    def unplug(self):
        vm = self.take(self.live)
        vm.unplug()
        self.depart(vm)

    def leak(self):
        vm = self.take(self.live).lose_device()
        self.host.vsctl("--if-exists", "del-port", vm.tap)
        self.depart(vm)

    def depart(self, vm):
        self.restarted.discard(vm)
        self.departed.append(vm)
        self.free_numbers.append(vm.ofport)

    def come_back(self):
        vm = self.take(self.departed)
        if vm.ofport not in self.free_numbers:
            # The agent itself deletes the heir's flows when a port that it remembers returns. See docs/limits.md.
            self.counts["not_returned"] += 1
            return
        self.free_numbers.remove(vm.ofport)
        self.live.append(vm.plug())

    def stop(self):
        vm = self.take(self.live)
        self.stopped.append(Domain(vm))
        vm.lose_device()

    def start(self):
        domain = self.take(self.stopped)
        assert domain.vm.tap in self.host.rows(), "the row of a stopped VM was removed"
        self.host.sh(domain.vm.device_script)
        self.host.nudge_switch()
        self.host.nudge_agent()
        self.live.append(domain.vm.wait_until_wired())
        self.restarted.add(domain.vm)
        domain.remove()

    def change_group(self):
        vm = self.random.choice(self.live)
        # The unpatched Stein agent wires a restarted VM but has forgotten it, and ignores its updates.
        if vm.port["port_security_enabled"] and vm not in self.restarted:
            other = self.network.open_group if self.is_closed(vm) else self.closed_group
            self.network.neutron.update_port(vm.port, security_groups=[other])

    def is_closed(self, vm):
        return vm.port["security_groups"] == [self.closed_group]

    def works(self, vm):
        # Under the hybrid firewall the filtering is on a Linux bridge, which these VMs do not have.
        filtered = self.is_closed(vm) and self.prefix == "tap"
        return vm.reaches(self.witness, 1) and bool(self.witness.pings_delivered_to(vm)) != filtered

    def event(self):
        room = len(self.live) < MAX_LIVE
        possible = [self.plug] * 2 * room + [self.unplug, self.leak, self.leak, self.stop, self.change_group] * bool(
            self.live
        )
        possible += [self.come_back] * 2 * bool(room and self.departed) + [self.start] * 2 * bool(self.stopped)
        possible += [self.reuse_number] * bool(room and self.free_numbers)
        untried = [event for event in possible if not self.counts[event.__name__]]
        chosen = self.random.choice(untried or possible)
        chosen()
        self.counts.update([chosen.__name__, "events"])

    def clean_until(self, done, errors):
        try:
            while not done.is_set():
                # Yielding the CPU lets events keep their pace, and widens the window between look and delete.
                result = self.host.clean(min_row_age=0, before="renice -n 19 $$ >/dev/null")
                self.counts.update(
                    cleanups=1, **{f"removed_{kind}": result["removed"][kind] for kind in ("flows", "rows")}
                )
        except AssertionError as error:
            errors.append(error)

    def check(self):
        self.host.settle()
        self.host.clean(min_row_age=0)
        for vm in self.live:
            wait_for(f"{vm.tap} at ofport {vm.ofport} to work", lambda vm=vm: self.works(vm), timeout=10)
        # These VMs have no domain while they run, which a hybrid plug is reported for.
        left = [
            f for f in self.host.audit(min_row_age=0)["findings"] if f["needs_action"] and f["kind"] != "hybrid_plug"
        ]
        assert not left, left
        for vm in self.departed:  # Not by the product's own judgement.
            assert not self.host.flows(f"dl_dst={vm.mac}"), vm.mac

    def run(self, events, progress=lambda counts: None):
        try:
            while self.counts["events"] < events:
                done, errors = threading.Event(), []
                cleaner = threading.Thread(target=self.clean_until, args=(done, errors))
                cleaner.start()
                try:
                    for _ in range(EVENTS_PER_ROUND):
                        self.event()
                finally:
                    done.set()
                    cleaner.join()
                assert not errors, errors
                self.check()
                self.departed, self.free_numbers = self.departed[-10:], self.free_numbers[-10:]
                progress(self.counts)
        finally:
            for domain in self.stopped:
                domain.remove()
        assert all(self.counts[kind] for kind in (*EVENTS, "removed_flows")), self.counts
        return self.counts
