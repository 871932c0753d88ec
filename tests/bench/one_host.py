"""One large host, on a real ovs-vswitchd whose ports are dummies. No figure has a settle time in which to hide work."""

import json
import shlex
import tempfile
from pathlib import Path
from statistics import median

from ovs.flow.ofp import OFPFlow

from lab.bridges import Port
from lab.playbooks import inventory_of, own_environment
from lab.shell import run as command
from lab.shell import say

from .figures import seconds, show
from .switches import (
    OFCTL,
    bare_trace_seconds,
    command_seconds,
    dummy_switch,
    load,
    record_traces,
    timed_module,
    with_random_macs,
)

ROUNDS, ROUNDS_THROUGH_ANSIBLE = 3, 5
FLOWS_OF_A_PORT = 52  # So that 2,000 live ports have four fifths of 130,000 flows.
EVERY_PORT = {"max_ports": 10_000}


def flows_of(port, factor, leaked):
    """A port's flows, less some of ICMPv6, and security-group rules that make them `factor` times as many."""
    whole = port.flows()
    spare = [flow for flow in whole if "icmp6" in flow][: len(whole) - FLOWS_OF_A_PORT]
    flows = [flow for flow in port.flows(leaked) if flow not in spare]
    head = f"{flows[0].partition(',')[0]}, table=82, priority=77,ct_state=+new-est,tcp,reg5={port.number:#x}"
    actions = f"ct(commit,zone=NXM_NX_REG6[0..15]),output:{port.number},resubmit(,92)"
    return flows + [f"{head},tp_dst={1000 + rule} actions={actions}" for rule in range(len(flows) * (factor - 1))]


class LargeHost:
    """A fifth of its flows are stale."""

    def __init__(self, switch, live_count, rules_factor=1):
        self.switch = switch
        lost_count = round(live_count * FLOWS_OF_A_PORT / 4 / len(flows_of(Port.numbered(10), 1, leaked=True)))
        ports = with_random_macs(lost_count + live_count)
        lost = set(ports[:: len(ports) // lost_count][:lost_count])
        flows = [flow for port in ports for flow in flows_of(port, rules_factor, leaked=port in lost)]
        load(switch, [port for port in ports if port not in lost], flows)
        self.stale = [flow for port in lost for flow in flows_of(port, rules_factor, leaked=True)]
        self.selectors = [flow.partition(", ")[2].partition(" actions")[0].replace(" ", "") for flow in self.stale]
        cookie = f"cookie={int(flows[0].partition(',')[0].partition('=')[2], 16) & ~1:#x}/0xfffffffffffffffe"
        switch.write("/tmp/deletes", "".join(f"delete_strict {cookie},{each}\n" for each in self.selectors))
        switch.write("/tmp/stale", "\n".join(self.stale))
        self.flow_count = self._count_flows()
        record_traces(switch)
        say(f"{self.flow_count:,} flows, {len(self.stale):,} stale, {live_count:,} live ports")

    def _count_flows(self):
        return int(self.switch.sh(f"{OFCTL} dump-aggregate br-int").rpartition("=")[2])

    def removing(self, work):
        """Returns what the work does, once the stale flows have gone and are back."""
        result = work()
        assert self._count_flows() == self.flow_count - len(self.stale)
        self.switch.sh(f"{OFCTL} --bundle add-flows br-int /tmp/stale")
        return result

    def baselines(self):
        bundle = f"{OFCTL} --bundle add-flows br-int /tmp/deletes"
        return {
            "dump": command_seconds(self.switch, f"{OFCTL} dump-flows br-int > /tmp/dump"),
            "traces": bare_trace_seconds(self.switch),
            "bundle": self.removing(lambda: command_seconds(self.switch, bundle)),
        }

    def playbook_seconds(self, playbook, *arguments):
        """`playbook` is a name, or the tasks of a play."""
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "hosts.json").write_text(json.dumps(inventory_of([self.switch])))
            Path(folder, "own.yml").write_text(json.dumps([{"hosts": "all", "gather_facts": False, "tasks": playbook}]))
            name = "own.yml" if isinstance(playbook, list) else f"fleetops.neutron_ovs.{playbook}"
            words = ["ansible-playbook", "-i", "hosts.json", name, *arguments]
            return seconds(lambda: command(*words, cwd=folder, env=own_environment()))


def medians(rounds):
    return {name: median(each[name] for each in rounds) for name in rounds[0]}


def modules_alone(host):
    rounds, runs = [], []
    for _ in range(ROUNDS):  # In turn, so that a slow moment hits figure and baseline alike.
        audit = timed_module(host.switch, "ovs_stale_info")
        cleanup = host.removing(lambda: timed_module(host.switch, "ovs_stale", **EVERY_PORT))
        assert audit["result"]["summary"]["stale_flows"] == len(host.stale)
        runs += [audit, cleanup]
        own = {"audit": audit["seconds"], "clean-up": cleanup["seconds"], "clean-up's own CPU time": cleanup["cpu"]}
        rounds.append({**own, **host.baselines()})
    times, memory = medians(rounds), max(run["megabytes"] for run in runs)
    look = times["dump"] + times["traces"]
    print(f"The modules alone; medians of {ROUNDS}")
    show("audit", times["audit"], "s", ("a dump and the bare traces", look))
    show("clean-up", times["clean-up"], "s", ("those and a bare bundle", look + times["bundle"]))
    show("peak memory", memory, "MB", limit=200)
    show("largest result", max(run["kilobytes"] for run in runs), "KB", limit=300)
    return {**{name: times[name] for name in (*own, "bundle")}, "memory": memory}


def through_ansible(host):
    def play(module, **options):
        """The seconds that its task adds. Ansible packs a module once in a run, here for a call that is refused."""
        name = f"fleetops.neutron_ovs.{module}"
        packing = {name: {"settle_seconds": -1}, "failed_when": False}
        start = host.playbook_seconds([packing, {"ansible.builtin.ping": None}])
        return host.playbook_seconds([packing, {name: {"settle_seconds": 0, **options}}]) - start

    def one_round():
        own = {"audit": play("ovs_stale_info"), **host.baselines()}
        return {**own, "clean-up": host.removing(lambda: play("ovs_stale", **EVERY_PORT))}

    times = medians([one_round() for _ in range(ROUNDS_THROUGH_ANSIBLE)])
    traces, dump = times["traces"], times["dump"]
    print(f"Through Ansible, less its start and the bare traces ({traces:.1f} s); medians of {ROUNDS_THROUGH_ANSIBLE}")
    show("audit", times["audit"] - traces, "s", ("a dump", dump), limit=2)
    baseline = "a dump and a bare bundle", dump + times["bundle"]
    show("clean-up", times["clean-up"] - traces, "s", baseline, limit=3.5)
    print("What a user waits for the playbook, with its report and the default settle time; one run each")
    show("audit", host.playbook_seconds("audit"), "s", ("a dump", dump))
    cleanup = host.removing(lambda: host.playbook_seconds("cleanup", "-e", "neutron_ovs_max_ports=10000"))
    show("clean-up", cleanup, "s", baseline)


def other_ways(host, times):
    print("Other ways, each from a sample")
    one_by_one = "; ".join(f"{OFCTL} --strict del-flows br-int {shlex.quote(each)}" for each in host.selectors[:100])
    deleting = command_seconds(host.switch, one_by_one) * len(host.stale) / 100
    show("an ovs-ofctl per flow", deleting, "s", ("the clean-up", times["clean-up"]))
    lines = host.switch.sh("grep actions= /tmp/dump").splitlines()[::20]
    show("parsing with ovs.flow", 20 * seconds(lambda: all(map(OFPFlow, lines))), "s", ("the audit", times["audit"]))


def show_growth(title, small, large):
    say(title)
    for figure in large:
        unit, limit = "MB" if figure == "memory" else "s", None if figure == "bundle" else 12
        show(figure, large[figure], unit, ("the small host", small[figure]), limit)


def run():
    with dummy_switch() as switch:
        small = modules_alone(LargeHost(switch, 200))
        more_rules = modules_alone(LargeHost(switch, 200, rules_factor=10))
        host = LargeHost(switch, 2000)
        more_ports = modules_alone(host)
        through_ansible(host)
        other_ways(host, more_ports)
    show_growth("Growth with ten times the flows for each port", small, more_rules)
    show_growth("Growth with ten times the ports", small, more_ports)
