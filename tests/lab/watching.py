"""A black hole under a watcher, on real agents."""

import time

from .shell import wait_for


def seconds_to_cure(network, here, there):
    """A VM leaves `here` by the race, and runs on `there`. From its row's removal to its neighbour's first answer."""
    neighbour, vm = network.boot(here), network.boot(here)
    neighbour.wait_to_reach(vm)
    vm.lose_device(keeps_domain=True)  # As during a migration. While it is there, the flows are held.
    moved = vm.move_to(there)
    network.boot(there).wait_to_reach(moved)
    neighbour.learn(moved.ip, moved.mac)
    here.sh(f"{here.virsh} undefine {vm.instance}")
    assert not neighbour.reaches(moved, 1), "there is no black hole to cure"

    start = time.monotonic()
    here.vsctl("del-port", vm.tap)
    ping = f"ip netns exec {neighbour.namespace} ping -q -c1 -W0.2 {moved.ip}"
    wait_for("the first answer", lambda: here.succeeds(ping), timeout=60, interval=0)
    return time.monotonic() - start
