"""What happens next to the VMs. Within a round, each event is another VM's."""

import random
from collections import Counter

from .guests import CLOSED, NETWORKS, NUMBERS, OPEN, PAIR

MAX_LIVE = 20
REMEMBERED_DEPARTURES = 20  # So few that a VM which returns, or takes a number, often meets the watcher at work.


class Events:
    def __init__(self, guests, seed):
        self.guests, self.random = guests, random.Random(seed)
        self.live, self.stopped, self.departed = [], [], []
        self.touched = []  # In this round.
        self.counts = Counter()
        self._promised = set()  # The ofports that arrivals of this round have asked for.

    def _free(self, vms):
        return [vm for vm in vms if vm not in self.touched]

    def _unused(self, network, numbers):
        vms = [*self.live, *self.stopped, *self.departed, *self.touched]
        used = {vm.port.number for vm in vms if vm.port.network == network}
        return [number for number in numbers if number not in used]

    def _taken_ofports(self):
        return {vm.stay.ofport for vm in [*self.live, *self.touched]} | self._promised

    def _arrive(self, vm, ofport=None):
        self.guests.plug(vm, ofport)
        self.live.append(vm)
        return vm

    def _new(self, network, number, ofport=None, pairs=()):
        group = self.random.choice([OPEN, CLOSED] if pairs else [OPEN, CLOSED, None])
        vm = self.guests.new(network, number, groups=(group,), is_secured=bool(group), pairs=pairs)
        return self._arrive(vm, ofport)

    def _depart(self, vm, among):
        among.remove(vm)
        vm.was_restarted = False
        self.departed = [*self.departed, vm][-REMEMBERED_DEPARTURES:]
        return vm

    def plug(self, number):
        return self._new(NETWORKS[0], number)

    def share_an_address_pair(self, number):
        return self._new(NETWORKS[0], number, pairs=(PAIR,))

    def share_a_mac(self, number):
        return self._new(NETWORKS[1], number)

    def reuse_an_ofport(self, ofport):
        self._promised.add(ofport)
        return self._new(NETWORKS[0], self.random.choice(self._unused(NETWORKS[0], NUMBERS)), ofport)

    def come_back(self, vm):
        self.departed.remove(vm)
        return self._arrive(vm)

    def come_back_to_a_taken_ofport(self, vm):
        return self.come_back(vm)

    def unplug(self, vm):
        self.guests.unplug(vm)
        return self._depart(vm, self.live)

    def stop(self, vm):
        self.guests.stop(vm)
        self.live.remove(vm)
        self.stopped.append(vm)
        return vm

    def start(self, vm):
        self.guests.start(vm)
        self.stopped.remove(vm)
        self.live.append(vm)
        vm.was_restarted = True
        return vm

    def leak(self, vm):
        """Its row goes after the agent has seen it at -1."""
        self.guests.delete_row(vm)
        self.guests.undefine(vm)
        return self._depart(vm, self.stopped)

    def leave_a_dead_row(self, vm):
        self.guests.stop(vm)
        self.guests.undefine(vm)
        return self._depart(vm, self.live)

    def change_group(self, vm):
        vm.port = vm.port._replace(groups=(OPEN if vm.port.groups == (CLOSED,) else CLOSED,))
        self.guests.update(vm)
        return vm

    def _choices(self):
        """For each event, its weight and what it can happen to."""
        live, stopped, departed = map(self._free, (self.live, self.stopped, self.departed))
        room, taken, unused = len(self.live) < MAX_LIVE, self._taken_ofports(), self._unused(NETWORKS[0], NUMBERS)
        with_macs = [vm.port.number for vm in live + departed if vm.port.network == NETWORKS[0]]
        return {
            self.plug: (2 * room, unused),
            self.share_an_address_pair: (room, unused),
            self.share_a_mac: (room, self._unused(NETWORKS[1], with_macs)),
            self.reuse_an_ofport: (2 * room, sorted({vm.stay.ofport for vm in stopped + departed} - taken - {0})),
            self.come_back: (2 * room, departed),
            self.come_back_to_a_taken_ofport: (room, [vm for vm in departed if vm.stay.ofport in taken]),
            self.unplug: (2, live),
            self.stop: (6, live),
            self.start: (2 * room, stopped),
            self.leak: (5, stopped),
            self.leave_a_dead_row: (1, live),
            # The stock 14.0.0 agent wires a restarted VM but has forgotten it, and ignores its updates.
            self.change_group: (2, [vm for vm in live if vm.port.is_secured and not vm.was_restarted]),
        }

    def round(self, count, broken):
        """The broken VMs are unplugged first, which is no event. Returns each event's name and VM."""
        self.touched, self._promised, happened = [], set(), []
        self.touched += map(self.unplug, broken)
        for _ in range(count):
            choices = {event: choice for event, choice in self._choices().items() if all(choice)}
            if not choices:
                break
            [event] = self.random.choices(list(choices), [weight for weight, _subjects in choices.values()])
            self.touched.append(event(self.random.choice(choices[event][1])))
            happened.append((event.__name__, self.touched[-1]))
        self.counts.update(name for name, _vm in happened)
        return happened
