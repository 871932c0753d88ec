"""The check after each change: harm is found, mended or undone, told, and stops the fleet's run."""

import os

import pytest

from lab.bridges import Port
from lab.host import STATE_DIR
from lab.mutations import MIRROR, WRONG_SHAPES
from lab.playbooks import playbook
from lab.recordings import Recording
from lab.switch import switch_host

BUNDLE = ("ovs-ofctl", "*--bundle*")
LOST_MAC, LIVE_MAC, LIVE = "fa:16:3e:fc:fb:0c", "fa:16:3e:25:1d:35", "tap5c3d71cd-d4"
PAIR = "00:00:5e:00:01:07"
LOSSES = {
    "its steering": f"dl_dst={LIVE_MAC}",
    "its entry": "table=60,in_port=4",
    "its ingress rules": "table=82,reg5=4",
    "its anti-spoofing": "table=71,reg5=4",
}


def losing(what):
    return f"/usr/bin/ovs-ofctl del-flows br-int {LOSSES[what]}"


def test_a_cleanup_that_did_no_harm_says_so_and_gives_the_look_after_it(switch, leaked):
    result = switch.clean()

    assert (result["outcome"], result["harmed"], result["stop_run"]) == ("proven", [], False)
    assert (result["status"], result["after"]["status"]) == ("findings", "clean")
    assert switch.clean()["outcome"] == "unchanged"


@pytest.mark.parametrize("what", LOSSES)
def test_a_port_that_loses_flows_right_after_the_delete_fails_the_host(switch, leaked, what):
    with switch.intercepting(*BUNDLE, losing(what), after=True):
        result = switch.clean(timeout=1, fails=True)

    assert [harm["port_name"] for harm in result["harmed"]] == result["rewired"] == [LIVE]
    assert "STILL HARMED" in result["msg"]  # No agent is here to answer.
    assert (result["removed"]["flows"], len(result["put_back"]), result["stop_run"]) == (0, 3, True)
    assert switch.flows_of(21)


def test_a_learned_flow_that_expires_during_the_run_is_no_harm(switch):
    live, lost = Port.numbered(10), Port.numbered(11)
    learned = f"table=94,priority=20,icmp,reg6={live.tag},dl_src={lost.mac},dl_dst={live.mac}"
    switch.with_agents_flows([*lost.flows(leaked=True), f"{learned},hard_timeout=300,actions=output:10"]).wire(live)

    with switch.intercepting("ovs-ofctl", "*--bundle*", f"/usr/bin/ovs-ofctl --strict del-flows br-int {learned}"):
        assert switch.clean()["outcome"] == "proven"


def test_a_port_that_leaves_or_is_wired_anew_during_the_run_is_not_harmed(switch):
    leaving, updated = Port.numbered(10), Port.numbered(11)
    switch.with_agents_flows(Port.numbered(12).flows(leaked=True)).wire(leaving)
    switch.wire(updated)
    switch.write("/tmp/fewer", "\n".join(flow for flow in updated.flows() if "table=82, priority=7" not in flow))
    script = f"""
        ovs-vsctl del-port {leaving.name}; /usr/bin/ovs-ofctl del-flows br-int reg5=10
        /usr/bin/ovs-ofctl del-flows br-int reg5=11; /usr/bin/ovs-ofctl -O OpenFlow13 add-flows br-int /tmp/fewer"""

    with switch.intercepting(*BUNDLE, script, after=True):
        result = switch.clean()

    assert (result["outcome"], result["rewired"]) == ("proven", [])


@pytest.mark.parametrize(
    ("deleted", "outcome"),
    [
        (["reg5=11", f"dl_dst={PAIR}"], "proven"),
        ([f"dl_dst={PAIR}"], "harmed"),
        (["reg5=11", f"dl_dst={PAIR}", "table=82,reg5=10"], "harmed"),
    ],
    ids=["another holder gave it up", "only the cleaned port had it", "more was lost"],
)
def test_a_shared_macs_lost_steering_is_excused_only_by_its_cause(switch, deleted, outcome):
    staying, leaving, lost = (Port.numbered(number)._replace(tag=1) for number in (10, 11, 12))
    sends_from_it = [flow for flow in lost._replace(mac=PAIR).flows(leaked=True) if f"dl_src={PAIR}" in flow]
    switch.with_agents_flows([*lost.flows(leaked=True), *sends_from_it])
    for port in (leaving, staying):
        switch.wire(port, [*port.flows(), *port._replace(mac=PAIR).flows()])
    script = "".join(f"/usr/bin/ovs-ofctl del-flows br-int {selector}\n" for selector in deleted)

    with switch.intercepting(
        *BUNDLE, script + f"ovs-vsctl del-port {leaving.name}" * ("reg5=11" in deleted), after=True
    ):
        result = switch.clean(timeout=1, fails=None)

    assert (result["outcome"], staying.name in result["rewired"]) == (outcome, outcome == "harmed")


def test_a_shared_mac_that_is_left_steered_to_a_departing_port_is_reported_and_is_no_harm(switch):
    staying, leaving = (Port.numbered(number)._replace(tag=1) for number in (10, 11))
    switch.with_agents_flows(Port.numbered(12).flows(leaked=True))
    for port in (staying, leaving):
        switch.wire(port, [*port.flows(), *port._replace(mac=PAIR).flows()])

    with switch.intercepting(*BUNDLE, f"ovs-vsctl del-port {leaving.name}", after=True):
        result = switch.clean(timeout=1)

    assert (result["outcome"], result["rewired"]) == ("proven", [])
    assert "steered_to_dead_port" in [finding["reason_code"] for finding in result["after"]["findings"]]


@pytest.mark.parametrize("wrong", WRONG_SHAPES)
def test_with_a_wrong_shape_the_run_undoes_itself(switch, wrong):
    switch.with_agents_flows([MIRROR, *Port.numbered(12).flows(leaked=True)]).wire(Port.numbered(10))
    before = switch.flows()

    with switch.mutated(*WRONG_SHAPES[wrong]):
        result = switch.clean(fails=True)

    assert switch.flows() == before
    assert (result["outcome"], result["removed"]["flows"]) == ("harmed", 0)
    assert "The run was undone. They are whole again." in result["msg"]


def test_a_journal_that_cannot_be_pruned_does_not_hide_what_was_removed(switch, leaked):
    switch.add_dead_rows(1)
    switch.clean(kinds=["row"], min_row_age=0, run_id="old")
    old = f"{STATE_DIR}/journal/old"
    switch.sh(f"mount --bind {old} {old}; mount -o remount,bind,ro {old}")
    try:
        run = playbook("cleanup", [switch], keep_runs=1)
    finally:
        switch.sh(f"umount {old}")

    assert run.host(switch)["removed"]["flows"] == 75
    assert f"Run id: {run.report['run_id']}" in run.output
    assert "cannot be pruned" in run.output


def test_a_switch_that_hangs_after_the_delete_still_gives_what_was_removed(switch, leaked):
    try:
        with switch.intercepting(*BUNDLE, "kill -STOP $(cat /run/openvswitch/ovs-vswitchd.pid)", after=True):
            run = playbook("cleanup", [switch], fails=True, timeout=2)
    finally:
        switch.sh("kill -CONT $(cat /run/openvswitch/ovs-vswitchd.pid)")

    host = run.host(switch)
    assert (host["status"], host["outcome"], host["removed"]["flows"]) == ("failed", "unproven", 75)
    assert run.report["run_id"]
    assert run.report["stopped"]


def test_a_delete_that_got_no_answer_is_settled_by_the_next_look(switch, leaked):
    with switch.intercepting(*BUNDLE, "true", instead=True):
        assert switch.clean(fails=True)["removed"]["flows"] == 0


def test_a_fleet_starts_with_one_host_that_has_work_and_stops_at_harm(switch, leaked):
    with switch_host(f"novs-idle-{os.getpid()}") as idle, switch_host(f"novs-next-{os.getpid()}") as later:
        Recording("stein-native-leaked").load(later)
        with switch.intercepting(*BUNDLE, losing("its steering"), after=True):
            run = playbook("remediate", [idle, switch, later], fails=True, timeout=2)

        assert [run.host(host)["status"] for host in (switch, later, idle)] == ["failed", "not_audited", "not_audited"]
        assert LIVE in run.host(switch)["errors"][0]
        assert switch.name in run.report["stopped"]
        assert later.audit()["summary"]["stale_flows"] == 75


def test_harm_during_an_undo_fails_the_host(switch, leaked):
    run_id = switch.clean()["run_id"]

    with switch.intercepting(*BUNDLE, losing("its steering"), after=True):
        result = switch.restore(run_id, timeout=1, fails=True)

    assert ([harm["port_name"] for harm in result["harmed"]], result["stop_run"]) == ([LIVE], True)
    assert result["restored"]["flows"] == 75


def test_a_port_that_is_shut_off_by_its_rewiring_stops_the_rewiring_of_the_others(switch):
    ports = [Port.numbered(10), Port.numbered(11)]
    switch.with_agents_flows().wire(Port.numbered(12))  # It shows that this host's ports are meant to be filtered.
    for port in ports:
        switch.wire(port, [])
    shut_off = "ovs-vsctl " + " ".join(f"-- set Port {port.name} tag=4095" for port in ports)

    with switch.intercepting("ovsdb-client", "*copy*", shut_off, after=True):
        result = switch.clean(rewire=True, timeout=1, fails=True)

    assert len(result["rewired"]) == 1
    assert [harm["harm"][:13] for harm in result["harmed"]] == ["lost its VLAN"]


@pytest.fixture
def requesting(switch):
    """A run that removed a row which asks for ofport 30."""
    switch.add_dead_row("tapold", LOST_MAC, "ofport_request=30")
    return switch.clean(min_row_age=0)["run_id"]


def test_undo_never_displaces_a_live_port(switch, requesting):
    switch.add_port("taplive", 30)

    result = switch.restore(requesting)
    switch.sh(switch.device_script("tapold"))

    assert switch.ofport("taplive") == 30
    assert switch.ofport("tapold") > 0
    assert "without its ofport_request" in result["skipped_entries"][0]["reason"]


def test_undo_does_not_displace_a_port_that_arrives_after_its_look(switch, requesting):
    def restored_rows():
        switch.sh("ovs-vsctl --if-exists del-port taplive; ip link delete taplive", check=False)
        with switch.intercepting("ovsdb-client", '*\\"insert\\"*', switch.port_script("taplive", 30)):
            return switch.restore(requesting)["restored"]["rows"]

    assert restored_rows() == 0
    with switch.mutated("_cleanup/row_transactions.py", "if row.ofport_request and", "if False and"):
        assert restored_rows() == 1


def test_undo_with_only_puts_back_one_vm(switch, leaked):
    before = switch.flows_of(21, LOST_MAC)
    run_id = switch.clean()["run_id"]
    cleaned = switch.flows()

    playbook("restore", [switch], run_id=run_id, only=LOST_MAC)

    assert switch.flows() - cleaned == before
    assert "Give the VM's MAC" in playbook("restore", [switch], run_id=run_id, only="tapnone", fails=True).output


def test_undo_with_only_takes_a_rows_names_for_its_flows_too(switch, leaked):
    switch.add_dead_row("taplost", LOST_MAC)
    switch.add_dead_rows(1)
    flows = len(switch.flows_of(21, LOST_MAC))
    run_id = switch.clean(min_row_age=0)["run_id"]

    assert switch.restore(run_id, only=["taplost"], check=True)["restored"] == {"flows": flows, "rows": 1}
    switch.sh(f"""sed -i -E 's/, "names": [^]]*]//' {STATE_DIR}/journal/*/*""")  # As 1.0.0 wrote it.
    assert switch.restore(run_id, only=["taplost"])["restored"] == {"flows": flows, "rows": 1}


def test_many_ports_go_and_come_back_in_several_bundles_that_are_each_whole_for_their_ports(switch):
    ports = [Port.numbered(number) for number in range(10, 110)]
    switch.with_agents_flows(flow for port in ports for flow in port.flows(leaked=True))
    before, each = switch.flows(), len(ports[0].flows(leaked=True))
    counted = '#!/bin/bash\n"$@" || exit\n[[ "$*" != *--bundle* ]] || ovs-ofctl dump-aggregate br-int >> /tmp/counts\n'
    switch.write("/tmp/counted", counted, "755")
    switch.sh("rm -f /tmp/counts")

    switch.restore(switch.clean(ovs_command_prefix=["/tmp/counted"])["run_id"], ovs_command_prefix=["/tmp/counted"])

    missing = [len(before) - int(line.rpartition("=")[2]) for line in switch.sh("cat /tmp/counts").splitlines()]
    turn = missing.index(len(ports) * each)
    assert 2 < turn < len(missing) - 3
    assert {count % each for count in missing} == {0}
    assert switch.flows() == before


def test_no_further_bundle_is_sent_once_one_has_failed(switch):
    ports = [Port.numbered(number) for number in range(10, 90)]
    switch.with_agents_flows(flow for port in ports for flow in port.flows(leaked=True))
    refusing = '#!/bin/bash\n[[ "$*" == *--bundle* ]] || exec "$@"\necho sent >> /tmp/sent; exit 1\n'
    switch.write("/tmp/refusing", refusing, "755")
    switch.sh("rm -f /tmp/sent")

    result = switch.clean(ovs_command_prefix=["/tmp/refusing"], fails=True)

    assert "not confirmed" in result["msg"]
    assert len(switch.sh("cat /tmp/sent").splitlines()) == 6
