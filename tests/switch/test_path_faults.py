"""Each fault is shown by real packets on a real agent's host, named live and from files, and cured as printed."""

import pytest

from lab.cures import run_cure
from lab.serverless.cloud import with_everything
from lab.serverless.faults import DUAL_VM, FAULTS, OPEN_VM
from lab.serverless.traffic import Traffic
from lab.shell import wait_for

# A restart takes ten seconds, so `make test` tries one fault of each reason, on the agent that starts fastest.
FIRST_OF_ITS_REASON = {fault.code: name for name, fault in reversed(FAULTS.items())}.values()
CASES = [
    pytest.param(release, name, marks=[] if release == "14" and name in FIRST_OF_ITS_REASON else pytest.mark.slow)
    for release in ("14", "29")
    for name in FAULTS
]


@pytest.fixture
def healthy(serverless, request):
    """Gives the host, and what sends its packets. The last test's host serves again if it is whole."""
    release = request.getfixturevalue("release") if "release" in request.fixturenames else "14"
    if (serverless.release, serverless.ports) != (release, with_everything()) or Traffic(serverless).losses():
        serverless.lay_out_everything(release).settle(1)
    return serverless, Traffic(serverless).losses


@pytest.mark.parametrize(("release", "name"), CASES)
def test_a_fault_is_seen_by_packets_named_and_cured(healthy, release, name):
    (host, losses), fault = healthy, FAULTS[name]
    assert losses() == set()

    host.sh(fault.script.format(**host.names_of(fault.port or OPEN_VM)))

    assert bool(losses()) == bool(fault.port)
    alarms = host.alarms()
    assert list(alarms) == [fault.code]
    finding = alarms[fault.code]
    assert bool(finding["trace"]) == fault.is_traced
    if fault.is_traced:
        table = finding["reason"].partition("in table ")[2].split()[0]
        assert f"{table}. " in host.sh(finding["trace"])
    if fault.port:
        assert fault.port.mac in [port["mac"] for port in finding["hurts"]]
        answer = host.why(fault.port.id)
        assert (answer["verdict"], answer["cure"]) == ("broken", finding["cure"]), answer["lines"]
    from_files = host.module("ovs_sosreport_info", path=host.recorded())
    # Only the live host shows a router's subnet.
    assert fault.code.replace("not_routed", "maybe_not_routed") in from_files["held_reasons"]

    run_cure(host, finding["cure"])

    losses = Traffic(host).losses  # A restart can change whether the agent routes to an address pair.
    wait_for("the cure to work", lambda: not losses() and not host.alarms(), timeout=20)


@pytest.mark.parametrize(
    "flow",
    [
        "priority=900,tcp,tp_dst=25,actions=drop",
        "priority=900,udp,tp_dst=67,actions=drop",
        "priority=900,ip,nw_dst=203.0.113.9,actions=drop",
        "priority=900,reg9=0,actions=load:1->NXM_NX_REG9[],resubmit(,0)",
    ],
)
def test_an_operators_flow_that_blocks_one_service_or_only_counts_is_no_fault(healthy, flow):
    host, _losses = healthy
    host.add_flows([f"cookie=0x77,{flow}"])
    try:
        assert host.alarms() == {}
    finally:
        host.sh("ovs-ofctl del-flows br-int cookie=0x77/-1")


def test_a_security_group_that_allows_nothing_is_no_fault(healthy):
    host, losses = healthy
    rules = [flow for flow in host.flows() if "table=72, priority=7" in flow or "table=82, priority=7" in flow]
    host.sh("ovs-ofctl -O OpenFlow13 --strict del-flows br-int -", stdin="\n".join(map(_selector, rules)) + "\n")
    try:
        assert (bool(losses()), host.alarms()) == (True, {})
    finally:
        host.add_flows(rules)


def _selector(flow):
    return flow.partition(", ")[2].partition(" actions=")[0].replace("reset_counts ", "")


def test_traces_go_through_the_command_prefix_where_the_socket_is_out_of_reach(healthy):
    host, _losses = healthy
    host.write("/tmp/elsewhere", '#!/bin/sh\nOVS_RUNDIR=/run/openvswitch exec "$@"\n', "755")
    host.sh(
        f"mkdir -p /tmp/empty; ovs-ofctl add-flow br-int cookie=0x77,priority=900,dl_src={DUAL_VM.mac},actions=drop"
    )
    try:
        alarms = host.alarms(ovs_command_prefix=["/tmp/elsewhere"], ovs_run_dir="/tmp/empty")
    finally:
        host.sh("ovs-ofctl del-flows br-int cookie=0x77/-1")

    assert alarms["agent_overridden"]["trace"].startswith("/tmp/elsewhere ovs-appctl ofproto/trace br-int ")
