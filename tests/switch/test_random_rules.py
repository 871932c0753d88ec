"""Neutron's own drivers write random rules. That is no drift, and a changed flow is drift just when traces change."""

import itertools
import json
import os
import random
import re
import shlex
from collections import Counter
from pathlib import Path

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._base.json_form import to_json
from lab import serverless as lab
from lab.host import AGENT_UNIT
from lab.serverless.random_rules import Case, as_intent, as_messages

SEED = int(os.environ.get("SEED", "1"))
OFCTL = "ovs-ofctl -O OpenFlow14"
STRANGER = "02:00:00:00:00:09"
slow = pytest.mark.slow


def rounds(host, release, count, size, is_hybrid=False):
    """Gives the cases of each round, once a new agent has wired them."""
    chance = random.Random(f"{SEED} {release} {count}")
    for number in range(count):
        cases = [Case(n, chance, release, is_hybrid) for n in range(1, size + 1)]
        if number == 0:
            driver = "iptables_hybrid" if is_hybrid else "openvswitch"
            host.lay_out(
                release, [case.port._replace(is_secured=False) for case in cases], securitygroup__firewall_driver=driver
            )
        host.sh(f"systemctl stop {AGENT_UNIT}; ovs-ofctl del-flows br-int")
        host.ports, host.told = [case.port for case in cases], as_messages(cases, release)
        host.configure()
        host.start_agent()
        yield cases, chance
    host.ports = ()


def audit(host, cases):
    result = host.audit(intent=json.dumps(to_json(as_intent(cases))), max_findings=1000)
    assert "firewall" not in " ".join(result["not_checked"])
    return result["findings"]


def packet(source, target, protocol, numbers):
    six = ":" in source
    fields = f"ipv6,ipv6_src={source},ipv6_dst={target}" if six else f"ip,nw_src={source},nw_dst={target}"
    if protocol == "icmp":
        name = "icmpv6" if six else "icmp"
        return f"{fields},nw_proto={58 if six else 1},{name}_type={numbers[0]},{name}_code={numbers[1]}"
    number = {"tcp": 6, "udp": 17, "sctp": 132}.get(protocol, protocol)
    return f"{fields},nw_proto={number}" + (f",{protocol}_src=40000,{protocol}_dst={numbers}" if numbers else "")


def probes(case, chance):
    port, found = case.port, []
    for (mac, own), state in itertools.product(port.addresses, ["trk,new", "trk,est"]):
        for peer, service in itertools.product(case.peers(6 if ":" in own else 4), case.services()):
            out = f"in_port={port.device},dl_src={mac},dl_dst={STRANGER},{packet(own, peer, *service)}"
            wire = f"in_port=card-ex,dl_vlan={case.network.segment}"
            into = f"{wire},dl_src={STRANGER},dl_dst={mac},{packet(peer, own, *service)}"
            found += [["br-int", out, "--ct-next", state], ["br-ex", into, "--ct-next", state]]
    return chance.sample(found, min(len(found), 400))


def admitted(host, traces):
    script = Path(lab.__file__).with_name("admitted.py").read_text()
    return json.loads(host.sh(f"python3 -c {shlex.quote(script)}", stdin=json.dumps(traces)))


def change(host, case, flows, chance):
    """A line for add-flows that drops or adds one flow of this case's firewall."""
    ofport, tag = (int(host.names_of(case.port)[key]) for key in ("ofport", "tag"))
    own = re.compile(rf"table=(?:[78]2, \D*priority=7\d|71, \D*priority=65),\S*(?:reg5={ofport:#x}|reg6={tag:#x})\b")
    if chance.random() < 0.6:
        return "delete_strict " + re.sub(
            r"cookie=\w+, |reset_counts| ", "", chance.choice(list(filter(own.search, flows))).partition("actions")[0]
        )
    table, side, accept = chance.choice([(82, "src", f"output:{ofport}"), (72, "dst", "resubmit(,73)")])
    match = chance.choice(
        ["tcp,tp_dst=4000", "udp", "icmp,icmp_type=8", f"ip,nw_{side}={chance.choice(case.peers(4))}", "ipv6"]
    )
    priority, state = chance.choice([60, 79]), chance.choice(["+new-est", "+est-rel-rpl"])
    selector = f"table={table},priority={priority},reg5={ofport},ct_state={state},{match}"
    return f"add cookie=1,{selector},actions={chance.choice([accept, 'drop'])}"


@pytest.mark.parametrize(
    ("release", "count", "size"),
    [("29", 1, 12), *(pytest.param(*case, marks=slow) for case in [("29", 12, 50), ("21", 4, 50), ("14", 4, 50)])],
)
def test_the_verdict_agrees_with_the_switch(serverless, release, count, size):
    host, counts = serverless, Counter()
    for cases, chance in rounds(host, release, count, size):
        assert audit(host, cases) == []
        flows = host.sh(f"{OFCTL} --no-stats dump-flows br-int").splitlines()
        changes = [change(host, case, flows, chance) for case in cases]
        traces = [probes(case, chance) for case in cases]
        before = admitted(host, [*itertools.chain(*traces)])

        host.sh(f"{OFCTL} add-flows br-int -", stdin="\n".join(changes))

        verdicts = zip(before, admitted(host, [*itertools.chain(*traces)]), strict=True)
        findings = audit(host, cases)
        drifts = [each for each in findings if each["kind"] == "firewall_drift"]
        shown = [shlex.split(each["trace"])[2:] for each in drifts]
        assert admitted(host, shown) == [each["too_open"] for each in drifts]
        for case, line, own in zip(cases, changes, traces, strict=True):
            differences = {
                "too_open" if now else "too_closed" for was, now in itertools.islice(verdicts, len(own)) if was != now
            }
            codes = {each["reason_code"] for each in findings if case.port.mac in each["macs"]}
            # A port that fails the audit's own traces has that finding in place of too_closed.
            assert differences <= {code.replace("lost_flows", "too_closed") for code in codes}, (line, case.rules)
            counts[", ".join(sorted(codes)) or "no drift"] += 1
        host.sh(f"{OFCTL} --bundle replace-flows br-int -", stdin="\n".join(flows))
        assert admitted(host, shown) == [not each["too_open"] for each in drifts]
    print(f"\nNeutron {release}, seed {SEED}: {dict(counts)}")
    assert counts["too_open"] + counts["too_closed"] > 2


@pytest.mark.parametrize(("release", "count", "size"), [pytest.param(each, 2, 40, marks=slow) for each in ("14", "29")])
def test_the_hybrid_drivers_rules_are_no_drift(serverless, release, count, size):
    serverless.sh("sysctl -w net.ipv6.conf.default.disable_ipv6=0")
    for cases, _chance in rounds(serverless, release, count, size, is_hybrid=True):
        assert [each for each in audit(serverless, cases) if each["kind"] == "firewall_drift"] == []

        serverless.sh("ipset flush")

        assert {each["reason_code"] for each in audit(serverless, cases) if each["kind"] == "firewall_drift"} == {
            "too_closed"
        }
