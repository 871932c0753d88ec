"""Random life on a host with a real agent, while clean-ups run back to back."""

import random
import threading
import time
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
        self.history = []
        self.closed_group = network.neutron.security_group(allow_ping=False)
        self.witness = network.boot(host, prefix)

    def take(self, vms):
        return vms.pop(self.random.randrange(len(vms)))

    def plug(self, *settings):
        kinds = [{}, {"port_security_enabled": False}, {"security_groups": [self.closed_group]}]
        port = self.network.port(self.host, **self.random.choice(kinds))
        return self.arrive(Vm(self.network.neutron, port, self.host, self.prefix).plug(*settings))

    def arrive(self, vm):
        self.live.append(vm)
        return vm

    def reuse_number(self):
        vm = self.plug(f"ofport_request={self.take(self.free_numbers)}")
        self.host.vsctl("clear", "Interface", vm.tap, "ofport_request")
        return vm

    def unplug(self):
        vm = self.take(self.live)
        vm.unplug()
        return self.depart(vm)

    def leak(self):
        vm = self.take(self.live).lose_device(at_once=True)
        self.host.vsctl("--if-exists", "del-port", vm.tap)
        return self.depart(vm)

    def depart(self, vm):
        self.restarted.discard(vm)
        self.departed.append(vm)
        self.free_numbers.append(vm.ofport)
        return vm

    def able_to_return(self):
        # The agent itself deletes the heir's flows when a port that it remembers returns. See docs/limits.md.
        return [vm for vm in self.departed if vm.ofport in self.free_numbers]

    def come_back(self):
        vm = self.random.choice(self.able_to_return())
        self.departed.remove(vm)
        self.free_numbers.remove(vm.ofport)
        return self.arrive(vm.plug())

    def stop(self):
        vm = self.take(self.live)
        self.stopped.append(Domain(vm))
        return vm.lose_device(at_once=True)

    def start(self):
        domain = self.take(self.stopped)
        assert domain.vm.tap in self.host.rows(), "the row of a stopped VM was removed"
        self.host.sh(domain.vm.device_script)
        self.host.nudge_switch()
        self.host.nudge_agent()
        self.restarted.add(domain.vm.wait_until_wired())
        domain.remove()
        return self.arrive(domain.vm)

    def able_to_change_group(self):
        # The unpatched Stein agent wires a restarted VM but has forgotten it, and ignores its updates.
        return [vm for vm in self.live if vm.port["port_security_enabled"] and vm not in self.restarted]

    def change_group(self):
        vm = self.random.choice(self.able_to_change_group())
        other = self.network.open_group if self.is_closed(vm) else self.closed_group
        self.network.neutron.update_port(vm.port, security_groups=[other])
        return vm

    def is_closed(self, vm):
        return vm.port["security_groups"] == [self.closed_group]

    def works(self, vm):
        # The hybrid firewall keeps only its anti-spoofing in flows. Its groups are on a Linux bridge, which these lack.
        filtered = self.is_closed(vm) and self.prefix == "tap"
        return (
            vm.reaches(self.witness, 1)
            and bool(self.witness.pings_delivered_to(vm)) != filtered
            and vm.can_spoof_to(self.witness, self.network.subnet["gateway_ip"]) != vm.port["port_security_enabled"]
        )

    def event(self):
        room = len(self.live) < MAX_LIVE
        weights = {
            self.plug: 2 * room,
            self.reuse_number: room and bool(self.free_numbers),
            self.come_back: 2 * (room and bool(self.able_to_return())),
            self.unplug: bool(self.live),
            self.leak: 2 * bool(self.live),
            self.stop: bool(self.live),
            self.start: 2 * bool(self.stopped),
            self.change_group: bool(self.able_to_change_group()),
        }
        possible = [event for event, weight in weights.items() for _ in range(weight)]
        untried = [event for event in possible if not self.counts[event.__name__]]
        chosen = self.random.choice(untried or possible)
        vm = chosen()
        self.counts.update([chosen.__name__, "events"])
        self.note(f"{chosen.__name__} {vm.tap} {vm.mac} ofport {vm.ofport}")

    def note(self, text):
        self.history.append(f"{time.strftime('%T')} {text}")

    def clean_until(self, done, errors):
        try:
            while not done.is_set():
                # Yielding the CPU lets events keep their pace, and widens the window between look and delete.
                result = self.host.clean(min_row_age=0, before="renice -n 19 $$ >/dev/null")
                removed = result["removed"]
                self.counts.update(cleanups=1, removed_flows=removed["flows"], removed_rows=removed["rows"])
                if result["changed"]:
                    self.note(f"clean-up removed {removed['ids']} and rewired {result['rewired']}")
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
        except (AssertionError, TimeoutError) as error:
            error.add_note("\n".join([f"The last events on {self.host.name}:", *self.history[-40:]]))
            raise
        finally:
            for domain in self.stopped:
                domain.remove()
        assert all(self.counts[kind] for kind in (*EVENTS, "removed_flows")), self.counts
        return self.counts
