"""The longest time for which the switch does not answer, while 900 ports' flows are removed and restored."""

import json
import shlex
from statistics import median

from lab.shell import say

from .figures import show
from .switches import OFCTL, command_seconds, dummy_switch, load, with_random_macs

ROUNDS = 3
PORTS = with_random_macs(1900)
LOST = PORTS[:900]
# Live ports, and for each the further addresses (table 71) and rules (table 82).
HOSTS = [(200, 160, 0), (1000, 15, 370)]


def flows_of(port, addresses, rules):
    flows = port.flows()
    head, n = flows[0].partition(",")[0], port.number
    sends = f"{head}, table=71, priority=65,ct_state=-trk,ip,reg5={n},in_port={n},dl_src={port.mac}"
    allows = f"{head}, table=82, priority=77,ct_state=+new-est,tcp,reg5={n}"
    announces = f"{head}, table=71, priority=95,arp,reg5={n},in_port={n},dl_src={port.mac}"
    for ip in (f"198.18.0.{each + 1}" for each in range(addresses)):
        flows.append(f"{sends},nw_src={ip} actions=ct(table=72,zone=NXM_NX_REG6[0..15])")
        flows.append(f"{announces},arp_spa={ip} actions=resubmit(,94)")
    return flows + [f"{allows},tp_dst={1000 + rule} actions=output:{n},resubmit(,92)" for rule in range(rules)]


def watched(switch, module, **arguments):
    command = switch.module_command(module, run_id="bench", timeout=120, **arguments)
    figures = json.loads(switch.sh(f"python3 /tmp/longest_silence.py {shlex.quote(command)}"))
    result = json.loads(figures["output"])
    assert not result.get("failed"), result["msg"]
    return {**figures, **result}


def measure(switch, live_count, addresses, rules):
    live = PORTS[-live_count:]
    stale = [flow for port in LOST for flow in port.flows(leaked=True)]
    load(switch, live, stale + [flow for port in live for flow in flows_of(port, addresses, rules)])
    dumps, cleanups, undos = [], [], []
    for _ in range(ROUNDS):
        dumps.append(command_seconds(switch, f"{OFCTL} dump-flows br-int > /tmp/dump"))
        cleanups.append(watched(switch, "ovs_stale", settle_seconds=0, max_ports=len(LOST)))
        undos.append(watched(switch, "ovs_stale_restore"))
        assert cleanups[-1]["removed"]["flows"] == undos[-1]["restored"]["flows"] == len(stale)
        assert not cleanups[-1]["subjects"]["miswired_ids"]
    in_71 = int(switch.sh("grep -c table=71, /tmp/dump"))
    say(f"{cleanups[0]['bridge']['flows']:,} flows, {in_71:,} in table 71, {len(LOST)} stale ports; worst of {ROUNDS}")
    dump = ("one dump", median(dumps))
    for name, runs in (("clean-up", cleanups), ("undo", undos)):
        show(f"longest silence, {name}", max(run["silence"] for run in runs), "s", dump, limit=1)
        show(f"whole {name}", max(run["seconds"] for run in runs), "s", dump)


def run():
    with dummy_switch() as switch:
        for host in HOSTS:
            measure(switch, *host)
