"""What a look must show before anything is believed, and what two looks must agree on."""

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._audit import result
from lab.modules import run_module
from lab.recordings import FOLDER
from lab.simulated.host import BUNDLE, DUMP, PORTS, QUERY, WAIT, codes, gaps
from lab.simulated.ovsdb import as_map
from lab.simulated.vms import Vm


def test_a_healthy_host_is_clean_and_never_waits(host):
    result = host.cleanup()

    assert (result["status"], gaps(result), result["changed"]) == ("clean", [], False)
    assert WAIT not in host.moments


def test_an_audit_changes_nothing_and_writes_no_file(host):
    host.leak_flows(host.leak_row(11))
    before = host.contents()

    assert codes(host.audit(min_row_age=0)) == ["dead_ofport", "orphaned_row"]
    assert host.contents() == before
    assert not host.state_dir.exists()


@pytest.mark.parametrize(("query", "skip"), [(DUMP, 0), (DUMP, 1), (PORTS, 0), (PORTS, 1), (QUERY, 0), (QUERY, 2)])
def test_nothing_changes_unless_every_query_succeeded(host, query, skip):
    host.leak_flows(11)
    before = host.contents()
    host.fail_at(query, skip=skip)

    assert "it broke" in host.cleanup(fails=True)["msg"]
    assert host.contents() == before


def test_a_query_that_ovsdb_refuses_fails_the_host(host):
    host.switch.database.transact = lambda _operations: [{"error": "permission error"}]

    assert "OVSDB refused a query" in host.audit(fails=True)["msg"]


def test_port_numbers_are_not_trusted_until_the_switch_has_caught_up_with_its_database(host):
    vm = host.leak_flows(11)
    host.switch.is_behind, host.switch.root["next_cfg"] = True, 2

    assert "has not caught up" in host.cleanup(fails=True, timeout=1)["msg"]
    assert host.flows_of(vm)


@pytest.mark.parametrize(("moment", "skip"), [(WAIT, 0), (PORTS, 1)])
def test_nothing_changes_if_the_switch_restarted_between_or_during_the_looks(host, moment, skip):
    vm = host.leak_flows(11)
    host.at(moment, host.switch.restart, skip)

    assert "ovs-vswitchd restarted" in host.cleanup(fails=True)["msg"]
    assert host.flows_of(vm)


def test_nothing_changes_if_the_agent_restarted_between_the_looks(host):
    vm = host.leak_row(11)
    host.at(WAIT, host.agent.restart)

    assert "agent restarted between two looks" in host.cleanup(fails=True, min_row_age=0)["msg"]
    assert vm.name in host.switch.row_names


@pytest.mark.parametrize("daemon", ["switch", "agent"])
def test_an_audit_too_fails_if_a_daemon_restarted_between_its_looks(host, daemon):
    host.leak_row(11)
    host.at(WAIT, getattr(host, daemon).restart)

    assert "restarted" in host.audit(fails=True, min_row_age=0)["msg"]


def test_flows_are_read_first_so_that_a_port_which_arrives_in_between_looks_live(host):
    host.at(DUMP, lambda: host.boot(11))

    assert host.audit()["status"] == "clean"
    assert host.moments.index(DUMP) < host.moments.index(PORTS)
    assert host.moments.count(DUMP) == 1


@pytest.mark.parametrize(("options", "seconds"), [({}, 5), ({"settle_seconds": 20}, 20)])
def test_the_two_looks_are_settle_seconds_apart(host, options, seconds):
    host.leak_flows(11)
    times = []
    for skip in (0, 1):
        host.at(DUMP, lambda: times.append(host.clock.uptime), skip)

    host.cleanup(**options)

    assert times[1] - times[0] >= seconds


@pytest.mark.parametrize("job", ["audit", "cleanup"])
def test_flows_that_the_agent_removes_before_the_second_look_are_no_finding(host, job):
    vm = host.leak_flows(11)
    host.at(WAIT, lambda: host.flows.delete(rf"{vm.mac}|reg5=0xb\b"))

    assert getattr(host, job)()["status"] == "clean"


def test_an_audit_looks_again_if_a_row_got_its_number_back(host):
    vm = host.leak_row(11)
    host.at(WAIT, lambda: host.switch.delete_port(vm.name))

    assert host.audit(min_row_age=0)["status"] == "clean"


def test_a_clean_up_reads_every_flow_in_both_looks(host):
    host.leak_flows(11)

    host.cleanup()

    assert host.moments[: host.moments.index(BUNDLE)].count(DUMP) == 2


def test_an_audit_looks_again_at_a_port_that_is_being_plugged(host):
    host.untag(host.resident)
    host.at(WAIT, lambda: host.agent.wire(host.resident.name))

    assert host.audit()["status"] == "clean"


def test_older_rules_are_no_alarm_on_a_port_that_the_agent_has_wired_again_between_the_looks(host):
    def begin_an_update():
        host.clock.sleep(3)
        host.agent.wire(host.resident.name)

    host.agent.write("table=82,priority=77,tcp,reg5=0xa,tp_dst=22 actions=output:10")
    begin_an_update()
    host.at(WAIT, begin_an_update)

    assert (codes(host.audit()), codes(host.audit())) == ([], ["inherited_rules"])


def test_a_dead_number_that_gains_a_flow_between_the_looks_is_unsettled(host):
    host.leak_flows(11)
    host.at(WAIT, lambda: host.agent.write("table=82,priority=77,tcp,reg5=0xb,tp_dst=22 actions=output:11"))

    assert codes(host.cleanup()) == ["unsettled"]


def test_a_row_that_was_owned_in_the_first_look_is_unsettled(host):
    host.leak_flows(12)
    vm = host.leak_row(11)
    host.libvirt.define(vm, "shut off")
    host.at(WAIT, lambda: host.libvirt.undefine(vm))

    assert codes(host.cleanup(min_row_age=0)) == ["dead_ofport", "unsettled"]


def test_a_port_that_is_being_plugged_in_either_look_alone_raises_no_alarm(host):
    first = host.boot(11, wired=False)
    host.at(WAIT, lambda: (host.agent.wire(first.name), host.boot(12, wired=False)))

    assert host.audit()["status"] == "clean"


@pytest.mark.parametrize("job", ["audit", "cleanup"])
def test_counters_that_rise_only_mark_a_finding(host, job):
    busy, _quiet = host.leak_flows(11), host.leak_flows(12)
    host.at(WAIT, lambda: host.flows.count_packet(busy.mac))

    findings = getattr(host, job)()["findings"]

    assert [(f["ofport"], f["verdict"], f["dropping_traffic"]) for f in findings] == [
        (11, "stale", True),
        (12, "stale", False),
    ]


def test_a_cookie_proves_nothing(host):
    host.flows.add(*host.resident.flows(), cookie=0xDEAD)
    host.flows.add(*Vm.numbered(11).flows(leaked=True), cookie=0xBEEF)

    assert [(each["ofport"], each["verdict"]) for each in host.audit()["findings"]] == [(11, "stale")]


def test_a_number_that_only_the_switch_has_is_live(host):
    host.leak_flows(11)
    ofctl = host.switch.ovs_ofctl
    extra = {"dump-ports-desc": " 11(tap0): addr:00:00:00:00:00:00\n"}
    host.switch.ovs_ofctl = lambda stdin, command, *words: ofctl(stdin, command, *words) + extra.get(command, "")

    assert not host.cleanup()["changed"]


def test_a_number_that_only_the_database_has_is_live(host):
    ofctl = host.switch.ovs_ofctl
    host.switch.ovs_ofctl = lambda *arguments: ofctl(*arguments).replace(" 10(", " LOCAL(")

    assert host.cleanup()["status"] == "clean"


@pytest.mark.parametrize("gone", ["table=23", "table=24"], ids=["without the agent's marker", "with it"])
def test_ovns_flows_are_not_judged_but_its_rows_are(host, gone):
    host.flows.delete(gone)
    host.flows.add("table=8,priority=50,metadata=0x1 actions=drop")
    host.leak_flows(host.leak_row(11))
    host.switch.root["external_ids"] = as_map({"ovn-remote": "tcp:192.0.2.1:6642"})

    result = host.audit(min_row_age=0)

    assert (result["bridge"]["backend"], codes(result)) == ("ovn", ["orphaned_row"])
    assert "OVN" in result["not_checked"][0]


def test_a_leftover_ovn_remote_does_not_hide_the_agents_leaks(host):
    host.leak_flows(11)
    host.switch.root["external_ids"] = as_map({"ovn-remote": "tcp:192.0.2.1:6642"})

    assert codes(host.audit()) == ["dead_ofport"]


def without_agent(host):
    host.agent.is_running, host.agent.unit = False, {"LoadState": "not-found"}


def without_vms(host):
    host.unplug(host.resident)


def without_switch(host):
    (host.run_dir / "db.sock").unlink()


def without_bridge(host):
    host.switch.set("Bridge", "br-int", name="br-other")


@pytest.mark.parametrize("lack", [without_switch, without_bridge])
@pytest.mark.parametrize("also", [without_agent, without_vms])
def test_a_host_with_vms_or_an_agent_fails_when_its_switch_is_down(host, lack, also):
    also(host)
    lack(host)

    assert "Open vSwitch" in host.audit(fails=True)["msg"]


@pytest.mark.parametrize("lack", [without_switch, without_bridge])
def test_a_host_with_neither_is_passed_over(host, lack):
    without_agent(host)
    without_vms(host)
    lack(host)

    assert host.cleanup()["status"] == "not_applicable"


def test_a_bridge_that_was_named_and_is_missing_fails_the_host(host):
    without_agent(host)
    without_vms(host)

    assert "no bridge br-typo" in host.audit(fails=True, bridge="br-typo")["msg"]


@pytest.mark.parametrize(
    ("blind", "words"),
    [
        (lambda host: setattr(host.libvirt, "is_running", False), "libvirt"),
        (lambda host: host.libvirt.undefine(host.resident), "libvirt"),
        (
            lambda host: (host.libvirt.undefine(host.resident), host.libvirt.define(Vm.numbered(9), "shut off")),
            "libvirt",
        ),
        (lambda host: host.devices.remove("br-int"), "devices"),
        (lambda host: host.fail_at("dump-flows br-ex"), "br-ex"),
        (lambda host: host.flows.delete("table=23"), "marker"),
    ],
    ids=["no libvirt", "an idle libvirt", "a wrong libvirt", "another namespace", "an unread bridge", "no marker"],
)
def test_a_check_that_could_not_run_is_named_as_not_checked(host, blind, words):
    blind(host)

    result = host.audit()

    assert words in " ".join(result["not_checked"])
    assert (codes(result), result["status_words"]) == ([], "clean in part")


def test_only_is_named_as_not_checked(host):
    assert "only" in host.audit(only=[host.resident.mac])["not_checked"][0]


def test_a_sosreport_that_lacks_a_file_says_what_was_not_checked():
    assert "br-ex" in " ".join(run_module("ovs_sosreport_info", path=FOLDER / "taas")["not_checked"])


def test_a_switch_that_cannot_trace_leaves_its_host_clean_only_in_part(host):
    result = host.audit()

    assert result["status_words"] == "clean in part"
    assert "paths of the ports (not traced), because ovs-vswitchd answers neither" in result["not_checked"][0]


def test_very_many_findings_take_the_room_of_live_ports_and_the_cut_is_marked(host, monkeypatch):
    monkeypatch.setattr(result, "MANY_FINDINGS", 2)
    monkeypatch.setattr(result, "MAX_LIVE_PORTS_BESIDE_MANY_FINDINGS", 1)
    host.boot(11)
    listed = []
    for number in (12, 13, 14):
        host.leak_flows(number)
        audit = host.audit()
        listed.append((len(audit["live_ports"]), audit["live_ports_omitted"], len(audit["live_macs"])))

    assert listed == [(2, 0, 2), (2, 0, 2), (1, 1, 2)]
