"""What the comparison with Neutron costs: on a host with many rules, and in requests for a large cloud."""

import json
import re
from statistics import median

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._base.json_form import to_json
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._model.intent import (
    Group,
    Intent,
    PortIntent,
    Remote,
    Rule,
)
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._paths.packets import link_local
from lab.large_cloud import requests_of_an_audit
from lab.shell import say

from .figures import show
from .paths import fill
from .switches import OFCTL, command_seconds, dummy_switch, timed_module, with_random_macs

ROUNDS, SETS, RULES, MEMBERS = 5, 20, 167, 20
STATES = ("+est-rel-rpl", "+new-est")


def _set_of(port):
    return port.number % SETS


def _ip(port):
    return f"10.200.{port.number >> 8}.{port.number & 255}"


def _members(number, count):
    """No two are neighbours, so none can be merged."""
    return [f"10.{number}.{index >> 7}.{2 * (index & 127)}" for index in range(count)]


def _rules(number):
    """Each set has ports and prefixes of its own. A third of its rules name a remote group, and a third are egress."""
    rules = [Rule("reply", "egress", 4, "tcp", 49154, 49154)]
    for index in range(RULES):
        port, sort = 1000 + 400 * number + 2 * index, index % 3
        source = {"remote": f"members{number}"} if sort == 0 else {"prefix": f"172.{16 + number}.{index}.0/24"}
        rules.append(Rule(f"rule{index}", "egress" if sort == 1 else "ingress", 4, "tcp", port, port, **source))
    return rules


def flows_of(port, member_counts):
    """In the agent's shapes."""
    recorded = [flow for flow in port.flows() if not re.search("table=[78]2, priority=7", flow)]
    flows = [
        re.sub("fe80::[0-9a-f:]+", link_local(port.mac), flow).replace("192.0.2.54", _ip(port)) for flow in recorded
    ]
    cookie, number, own = flows[0].partition(",")[0], _set_of(port), f"reg5={port.number}"
    for conj_id, state in enumerate(STATES, 8 * number + 14):
        head = f"{cookie}, table=82, priority=73,ct_state={state}"
        flows.append(f"{head},conj_id={conj_id},ip,{own} actions=output:{port.number}")
        addresses = _members(number, member_counts[number]) if port.number < 50 else ()  # Once for each network.
        flows += [f"{head},ip,reg6={port.tag},nw_src={each} actions=conjunction({conj_id},1/2)" for each in addresses]
        for rule in _rules(number):
            table, side, accept = (
                (72, "dst", "resubmit(,73)") if rule.direction == "egress" else (82, "src", f"output:{port.number}")
            )
            prefix = f"nw_{side}={rule.prefix or '0.0.0.0/0'}"
            plain = f"{cookie}, table={table}, priority=77,ct_state={state},tcp,{own},{prefix}"
            match, actions = (f"{head},tcp,{own}", f"conjunction({conj_id},2/2)") if rule.remote else (plain, accept)
            flows.append(f"{match},tp_dst={rule.low} actions={actions}")
    return flows


def intent_of(ports, member_counts):
    own = [
        PortIntent(p.id, p.mac, f"net{p.tag}", host="here", groups=[f"set{_set_of(p)}"], ips=[_ip(p)]) for p in ports
    ]
    groups = {f"set{n}": Group(f"set{n}", _rules(n)) for n in range(SETS)}
    remotes = {
        f"members{n}": Remote("members", [("", ip) for ip in _members(n, count)])
        for n, count in enumerate(member_counts)
    }
    return Intent("here", [port.id for port in ports], own, groups, remotes)


def measure(switch, count, largest_group=MEMBERS, limits=(None, None)):
    member_counts = [largest_group, *[MEMBERS] * (SETS - 1)]
    fill(switch, count, lambda port: flows_of(port, member_counts))
    intent = intent_of(with_random_macs(count), member_counts)
    dumps, added, runs = [], [], []
    for _ in range(ROUNDS):  # In turn, so that a slow moment hits figure and baseline alike.
        dumps.append(command_seconds(switch, f"{OFCTL} dump-flows br-int > /tmp/dump"))
        alone = timed_module(switch, "ovs_stale_info")
        runs.append(timed_module(switch, "ovs_stale_info", intent=json.dumps(to_json(intent))))
        added.append(runs[-1]["seconds"] - alone["seconds"])
        result = runs[-1]["result"]
        assert (result["findings"], "firewall" in " ".join(result["not_checked"])) == ([], False), result["findings"][
            :1
        ]
    one_less = {**intent.remotes, "members0": Remote("members", intent.remotes["members0"].members[1:])}
    drifted = timed_module(switch, "ovs_stale_info", intent=json.dumps(to_json(intent._replace(remotes=one_less))))
    assert len(drifted["result"]["subjects"]["too_open_ids"]) == sum(_set_of(p) == 0 for p in with_random_macs(count))
    say(f"{count} ports, {result['bridge']['flows']:,} flows, up to {largest_group:,} members. Medians of {ROUNDS}.")
    show("what the comparison adds", median(added), "s", ("one dump", median(dumps)), limits[0])
    show("peak memory", max(run["megabytes"] for run in runs), "MB", limit=limits[1])
    return median(added)


def run():
    with dummy_switch("system") as switch:
        small, large = measure(switch, 60), measure(switch, 300, limits=(3, 250))
        show("five times the ports", large, "s", ("the small host", small), limit=6)
        measure(switch, 60, 5000, (None, 250))
    requests, fetched_again = requests_of_an_audit(1000)
    say("1,000 hosts and 50,000 ports, with a dead row on every host")
    show("requests to Neutron", requests, "", limit=999)
    show("things fetched twice", fetched_again, "", limit=0)
