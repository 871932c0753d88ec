"""Random life on a host with a real agent. One seed always gives the same events, whatever the host does."""

import random
import time
from collections import Counter

from .cloud import Vm
from .shell import wait_for
from .trunks import Trunk

MAX_LIVE = 7
REMEMBERED_DEPARTURES = 10
VRRP = {"ip_address": "198.19.255.1", "mac_address": "00:00:5e:00:01:07"}


class Churn:
    def __init__(self, neutron, host, traffic, seed, prefix="tap", trunks=False):
        self.neutron, self.host, self.traffic, self.prefix = neutron, host, traffic, prefix
        self.random = random.Random(seed)
        self.networks = neutron.network("198.18.0.0/16"), neutron.network("198.19.0.0/16")
        self.witnesses = {network.id: network.boot(host, prefix) for network in self.networks}
        self.closed_group = neutron.security_group(allow_ping=False)
        self.names = {}  # The same in each run of a seed.
        self.numbers = []  # When each VM was seen at which number.
        self.live, self.stopped, self.departed, self.free_numbers = [], [], [], []
        self.trunk, self.has_trunks = None, trunks
        self.restarted, self.shared_macs = set(), set()
        self.counts, self.mute_arrivals = Counter(), []

    @property
    def vms(self):
        return [*self.live, *(self.trunk.vms if self.trunk else ())]

    def take(self, vms):
        return vms.pop(self.random.randrange(len(vms)))

    def witness(self, vm):
        return self.witnesses[vm.port["network_id"]]

    def is_filtered(self, vm):
        # The hybrid firewall keeps only its anti-spoofing in flows. Its groups are on a Linux bridge, which these lack.
        return vm.port["security_groups"] == [self.closed_group] and self.prefix == "tap"

    def name(self, vm):
        self.numbers.append((time.time(), vm, vm.ofport))
        return self.names.setdefault(vm, f"vm{len(self.names)}")

    def port_of(self, name, moment):
        """A VM, and the number that it had then."""
        seen = [(vm, ofport) for at, vm, ofport in self.numbers if self.names[vm] == name and at <= moment]
        return seen[-1] if seen else None

    def watch(self, vm):
        vm.meet(self.witness(vm))
        self.traffic.watch(self.name(vm), vm, self.witness(vm), self.is_filtered(vm))
        return vm

    def mend_missed(self, vm, fault, since):
        """An unpatched agent can miss a port. That is noted, and judged like any other fault."""
        self.mute_arrivals.append((vm.row_name, fault, since))
        self.neutron.update_port(vm.port, name=str(since))

    def arrive(self, vm, come, *settings):
        since = time.time()
        try:
            come(*settings)
        except TimeoutError:
            self.mend_missed(vm, "not wired on arrival", since)
            vm.wait_until_wired()
        self.live.append(vm)
        self.name(vm)
        since = time.time()
        if not vm.reaches(self.witness(vm), 15):
            self.mend_missed(vm, "mute on arrival", since)
            vm.wait_to_reach(self.witness(vm))
        return self.watch(vm)

    def leave(self):
        vm = self.take(self.live)
        self.traffic.forget(self.names[vm])
        return vm

    def depart(self, vm):
        self.restarted.discard(vm)
        self.departed = [*self.departed, vm][-REMEMBERED_DEPARTURES:]
        self.free_numbers = [*self.free_numbers, vm.ofport][-REMEMBERED_DEPARTURES:]
        return vm

    def plug(self, *settings, network=0, **fields):
        kinds = [{}, {"security_groups": [self.closed_group]}, {"port_security_enabled": False}]
        kind = self.random.choice(kinds[:2] if "allowed_address_pairs" in fields else kinds)
        port = self.networks[network].port(self.host, **kind, **fields)
        vm = Vm(self.neutron, port, self.host, self.prefix)
        return self.arrive(vm, vm.plug, *settings)

    def share_an_address_pair(self):
        return self.plug(allowed_address_pairs=[VRRP])

    def unshared_macs(self):
        return [vm.mac for vm in self.live + self.departed if vm.mac not in self.shared_macs]

    def share_a_mac(self):
        mac = self.random.choice(self.unshared_macs())
        self.shared_macs.add(mac)
        return self.plug(network=1, mac_address=mac)

    def reuse_number(self):
        vm = self.plug(f"ofport_request={self.take(self.free_numbers)}")
        self.host.vsctl("clear", "Interface", vm.tap, "ofport_request")
        return vm

    def unplug(self):
        vm = self.leave()
        vm.unplug()
        return self.depart(vm)

    def leak(self):
        vm = self.leave().lose_device(at_once=True)
        self.host.vsctl("--if-exists", "del-port", vm.tap)
        return self.depart(vm)

    def come_back(self, vm=None):
        vm = vm or self.random.choice(self.departed)
        self.departed.remove(vm)
        return self.arrive(vm, vm.plug)

    def displaced(self):
        return [vm for vm in self.departed if vm.ofport in {other.ofport for other in self.live}]

    def come_back_to_a_taken_number(self):
        return self.come_back(self.random.choice(self.displaced()))

    def stop(self):
        self.stopped.append(self.leave())
        return self.stopped[-1].lose_device(at_once=True, keeps_domain=True)

    def start(self):
        vm = self.take(self.stopped)
        assert vm.tap in self.host.rows(), "the row of a stopped VM was removed"
        self.restarted.add(vm)
        return self.arrive(vm, vm.start)

    def able_to_change_group(self):
        # The unpatched Stein agent wires a restarted VM but has forgotten it, and ignores its updates.
        return [vm for vm in self.live if vm.port["port_security_enabled"] and vm not in self.restarted]

    def change_group(self):
        vm = self.random.choice(self.able_to_change_group())
        self.traffic.forget(self.names[vm])
        is_closed = vm.port["security_groups"] == [self.closed_group]
        self.neutron.update_port(
            vm.port, security_groups=[self.networks[0].open_group if is_closed else self.closed_group]
        )
        wait_for("the new group to apply", lambda: self.filters_as_it_should(vm), timeout=30)
        return self.watch(vm)

    def plug_a_trunk(self):
        self.trunk = Trunk(*self.networks, self.host, security_groups=[self.closed_group])
        for vm in self.trunk.vms:
            wait_for(f"{vm.row_name} to get an answer", lambda vm=vm: vm.reaches(self.witness(vm), 1), timeout=30)
            self.watch(vm)
        return self.trunk.vms[1]

    def unplug_a_trunk(self):
        trunk, self.trunk = self.trunk, None
        for vm in trunk.vms:
            self.traffic.forget(self.names[vm])
        trunk.unplug()
        return trunk.vms[1]

    def filters_as_it_should(self, vm):
        return bool(self.witness(vm).pings_delivered_to(vm)) != self.is_filtered(vm)

    def guards_against_spoofing(self, vm):
        gateway = next(n.subnet["gateway_ip"] for n in self.networks if n.id == vm.port["network_id"])
        return vm.can_spoof_to(self.witness(vm), gateway) != vm.port["port_security_enabled"]

    def event(self):
        """Returns the event's name and its VM."""
        room = len(self.live) < MAX_LIVE
        weights = {
            self.plug: 2 * room,
            self.share_an_address_pair: room,
            self.share_a_mac: room and bool(self.unshared_macs()),
            self.reuse_number: 2 * (room and bool(self.free_numbers)),
            self.come_back: 2 * (room and bool(self.departed)),
            self.come_back_to_a_taken_number: room and bool(self.displaced()),
            self.unplug: 2 * bool(self.live),
            self.leak: 4 * bool(self.live),
            self.stop: 2 * bool(self.live),
            self.start: 3 * bool(self.stopped),
            self.change_group: 2 * bool(self.able_to_change_group()),
            self.plug_a_trunk: self.has_trunks and not self.trunk,
            self.unplug_a_trunk: bool(self.trunk),
        }
        possible = [event for event, weight in weights.items() for _ in range(weight)]
        untried = [event for event in possible if not self.counts[event.__name__]]
        chosen = self.random.choice(untried or possible)
        self.counts.update([chosen.__name__, "events"])
        return chosen.__name__, chosen()
