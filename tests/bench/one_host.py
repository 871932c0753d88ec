"""One large host, on a real ovs-vswitchd whose ports are dummies."""

import shlex
from statistics import median

from ovs.flow.ofp import OFPFlow

from lab.bridges import Port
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

ROUNDS = 5
LIMITS = {"audit": 1.3, "cleanup": 2.5}
SETTLE_SECONDS = 5  # The default. It is taken off each time.


def flows_of(port, factor, leaked):
    """A port's flows, and security-group rules that make them `factor` times as many."""
    flows = port.flows(leaked)
    head = f"{flows[0].partition(',')[0]}, table=82, priority=77,ct_state=+new-est,tcp,reg5={port.number:#x}"
    actions = f"ct(commit,zone=NXM_NX_REG6[0..15]),output:{port.number},resubmit(,92)"
    return flows + [f"{head},tp_dst={1000 + rule} actions={actions}" for rule in range(len(flows) * (factor - 1))]


def fill(switch, size, rules_factor):
    """Returns the stale flows, a fifth of all."""
    sample, size = Port.numbered(10), size // rules_factor
    lost_count, live_count = size // 5 // len(sample.flows(leaked=True)), size * 4 // 5 // len(sample.flows())
    ports = with_random_macs(lost_count + live_count)
    lost = set(ports[:: len(ports) // lost_count][:lost_count])
    flows = [flow for port in ports for flow in flows_of(port, rules_factor, leaked=port in lost)]
    load(switch, [port for port in ports if port not in lost], flows)
    return [flow for port in lost for flow in flows_of(port, rules_factor, leaked=True)]


def measure(switch, size, limits, rules_factor=1):
    stale = fill(switch, size, rules_factor)
    selectors = [flow.partition(", ")[2].partition(" actions")[0].replace(" ", "") for flow in stale]
    cookie = int(stale[0].partition(",")[0].partition("=")[2], 16) & ~1
    switch.write(
        "/tmp/deletes", "".join(f"delete_strict cookie={cookie:#x}/0xfffffffffffffffe,{s}\n" for s in selectors)
    )
    switch.write("/tmp/stale", "\n".join(stale))
    put_back = f"{OFCTL} --bundle add-flows br-int /tmp/stale"
    record_traces(switch)
    dumps, traces, bundles, audits, cleanups, hurried = [], [], [], [], [], []
    for _ in range(ROUNDS):  # In turn, so that a slow moment hits figure and baseline alike.
        dumps.append(command_seconds(switch, f"{OFCTL} dump-flows br-int > /tmp/dump"))
        traces.append(bare_trace_seconds(switch))
        audits.append(timed_module(switch, "ovs_stale_info", settle_seconds=SETTLE_SECONDS))
        hurried.append(timed_module(switch, "ovs_stale_info")["seconds"])
        bundles.append(command_seconds(switch, f"{OFCTL} --bundle add-flows br-int /tmp/deletes"))
        switch.sh(put_back)
        cleanups.append(timed_module(switch, "ovs_stale", max_ports=size, settle_seconds=SETTLE_SECONDS))
        switch.sh(put_back)
        assert (
            audits[-1]["result"]["summary"]["stale_flows"] == cleanups[-1]["result"]["removed"]["flows"] == len(stale)
        )
    bridge = audits[0]["result"]["bridge"]
    say(f"{bridge['flows']:,} flows, {len(stale):,} stale, {bridge['ports']:,} live ports")
    print(f"Medians of {ROUNDS}. They leave out the settle time, in which the first look is judged.")
    audit, cleanup = (median(run["seconds"] for run in runs) - SETTLE_SECONDS for runs in (audits, cleanups))
    memory = max(run["megabytes"] for run in audits + cleanups)
    look = median(dumps) + median(traces)
    show("audit", audit, "s", ("a dump and the bare traces", look), limits.get("audit"))
    show("audit with no settle time", median(hurried), "s", ("a dump and the bare traces", look))
    show("clean-up", cleanup, "s", ("those and a bare bundle", look + median(bundles)), limits.get("cleanup"))
    show("peak memory", memory, "MB", limit=200)
    show("largest result", max(run["kilobytes"] for run in audits + cleanups), "KB", limit=300)
    one_by_one = "; ".join(f"{OFCTL} --strict del-flows br-int {shlex.quote(selector)}" for selector in selectors[:100])
    show(
        "an ovs-ofctl per flow (from 100)",
        command_seconds(switch, one_by_one) * len(stale) / 100,
        "s",
        ("clean-up", cleanup),
    )
    lines = [line for line in switch.sh("cat /tmp/dump").splitlines() if "actions=" in line]
    show("parsing with ovs.flow", seconds(lambda: all(map(OFPFlow, lines))), "s", ("audit", audit))
    return {
        "audit": audit,
        "clean-up": cleanup,
        "clean-up's own CPU time": median(run["cpu"] for run in cleanups),
        "bare bundle": median(bundles),
        "memory": memory,
    }


def show_growth(title, small, large, unlimited=()):
    say(title)
    for figure in large:
        limit = None if figure in unlimited else 12
        show(figure, large[figure], "MB" if figure == "memory" else "s", ("the small host", small[figure]), limit)


def run():
    with dummy_switch() as switch:
        small = measure(switch, 13_000, {})
        more_rules = measure(switch, 130_000, LIMITS, rules_factor=10)
        more_ports = measure(switch, 130_000, LIMITS)
    show_growth("Growth with ten times the flows for each port", small, more_rules, ["bare bundle"])
    show_growth("Growth with ten times the ports", small, more_ports, ["bare bundle"])
