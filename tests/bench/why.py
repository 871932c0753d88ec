"""Whether `why` grows with the inventory. This needs the lab of the scenario `default`."""

from statistics import median

from lab.cloud import Neutron
from lab.host import Host
from lab.playbooks import playbook
from lab.shell import say

from .figures import seconds, show

ROUNDS = 3


def run():
    neutron = Neutron()
    real = [Host(name, neutron_ovs_neutron_host=f"hv-{name}") for name in ("novs-compute1", "novs-compute2")]
    try:
        vm, peer = (each.finish_booting() for each in map(neutron.network().boot, real))

        def ask(count):
            # The others do not exist, so a visit to one would show in the answer.
            others = [Host(f"absent{n}", neutron_ovs_neutron_host=f"hv-absent{n}") for n in range(count - len(real))]
            hosts, question = [*others, *real], {"vm": vm.id, "peer": peer.id}
            answer = playbook("why", hosts, environment=neutron.credentials, **question).report
            assert (answer["verdict"], answer["errors"]) == ("fine", {}), answer["lines"]

        small, large = zip(*([seconds(lambda n=n: ask(n)) for n in (10, 1000)] for _ in range(ROUNDS)), strict=True)
    finally:
        neutron.tidy()
    say(f"why between two VMs, with a real Neutron and the whole of Ansible's run; medians of {ROUNDS}")
    show("an inventory of 1,000 hosts", median(large), "s", ("one of 10", median(small)), limit=2)
