"""The story that `make demo` tells, on the lab of the scenario `default`."""

import json
import shutil
import sys
from pathlib import Path

from .cloud import Neutron
from .host import Host
from .playbooks import playbook, started
from .shell import say


def expect(what, seen, wanted):
    print(f"    {what}: {seen}", flush=True)
    if seen != wanted:
        sys.exit(f"The demo expected {wanted}.")


def show_ping(sender, receiver, wanted):
    expect(f"ping {sender.ip} -> {receiver.ip}", "answered" if sender.reaches(receiver) else "LOST", wanted)


def remediate(hosts):
    with started("remediate", hosts, settle_seconds=5) as (run, report):
        output = run.communicate()[0]
        summary = output.rpartition("Show the report")[2].partition("\n")[2].partition("PLAY RECAP")[0]
        print(output if run.returncode else summary.strip(), flush=True)
        expect("exit code", run.returncode, 0)
        shutil.copytree(report.parent, Path("neutron-ovs-report"), dirs_exist_ok=True)
        return json.loads(report.read_text())


def main():
    old, new = Host("novs-compute1"), Host("novs-compute2")
    network = Neutron().network()

    say(f"Two VMs boot on {old.name}, under the unpatched Neutron 14.0.0 agent")
    neighbour, vm = network.boot(old), network.boot(old)
    neighbour.wait_to_reach(vm)
    show_ping(neighbour, vm, "answered")

    say("One VM's tap goes before its row does, and the agent loses track of the port")
    vm.leak()
    print(f"    flows left behind: {len(old.flows_of(vm.ofport, vm.mac))}")

    say(f"The VM comes up on {new.name}. Its old neighbour cannot reach it")
    moved = vm.move_to(new)
    show_ping(neighbour, moved, "LOST")

    say(f"ansible-playbook -i INVENTORY fleetops.neutron_ovs.why -e neutron_ovs_vm={moved.ip}")
    answer = playbook("why", [old, new], vm=moved.ip).report
    print(*answer["lines"], "", sep="\n")
    expect("the cause is on", answer["host"], old.name)

    say("ansible-playbook -i INVENTORY fleetops.neutron_ovs.remediate")
    expect("clean hosts", remediate([old, new])["totals"]["clean"], 2)
    show_ping(neighbour, moved, "answered")

    say("The same race again, now under the fixed agent")
    again = network.boot(old).leak()
    expect("flows left behind", len(old.flows_of(again.ofport, again.mac)), 0)
    say("Done. The report is in neutron-ovs-report/remediate.html")


main()
