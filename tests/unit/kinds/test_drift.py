"""Hosts are held against Neutron: recorded ones against its saved answers, and a simulated one against a stand-in."""

import os

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._report import summary, table
from lab import fleets
from lab.asking import answer_about, as_options
from lab.drift import EDITS, RECORDED, Recorded
from lab.simulated.host import codes, gaps
from lab.stand_ins import OVS_AGENT, neutron, neutron_port


@pytest.fixture
def healthy(tmp_path):
    return Recorded("neutron29-sg-healthy", tmp_path)


def uncompared(result):
    return " ".join(gap for gap in result["not_checked"] if "firewall" in gap)


@pytest.mark.parametrize("has_agents", [False, True])
@pytest.mark.parametrize("name", RECORDED)
def test_a_recorded_host_gets_its_answer(tmp_path, name, has_agents):
    host = Recorded(name, tmp_path)

    result = (host.with_agents() if has_agents else host).audit()

    assert [each["reason_code"] for each in result["findings"]] == [code for code, _words in RECORDED[name]]
    for finding, (_code, words) in zip(result["findings"], RECORDED[name], strict=True):
        assert words in finding["reason"]
        assert "resync" in finding["cure"]
        assert finding["kind"] != "firewall_drift" or f"of project {finding['project_id']})" in finding["reason"]
    assert uncompared(result) == ""
    assert host.without("neutron_*").audit()["findings"] == []


@pytest.mark.parametrize("code", EDITS)
def test_another_disagreement_gets_its_reason(healthy, code):
    assert list(EDITS[code](healthy).alarms()) == [code]


def test_what_the_driver_does_by_itself_is_a_note(tmp_path):
    notes = " ".join(Recorded("neutron29-sg-healthy-rich", tmp_path).audit()["notes"])

    assert "opens all of dccp" in notes
    assert "is stateless" in notes


def test_port_security_that_neutron_has_turned_off_is_held_against_the_flows(healthy):
    healthy.change_port("web1", port_security_enabled=False, security_groups=[])

    assert "still filters it" in healthy.alarms()["too_closed"]["reason"]


def test_a_flow_that_only_passes_established_connections_is_too_open(tmp_path):
    host = Recorded("neutron29-sg-deleted-rule-stays", tmp_path).without_flows("br-int", r"\+new-est,tcp.*tp_dst=80 ")

    assert "in a connection that is established" in host.alarms()["too_open"]["reason"]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda host: host.edit("*flows_br-int", "tp_dst=5432", "tp_dst=5432,tcp_flags=+syn"), "matches tcp_flags"),
        (lambda host: host.edit("*flows_br-int", r"(conj_id=\d+,\S+ actions=).*", r"\1group:5"), "the actions group:5"),
        (lambda host: host.save("security_groups", []), "does not show the security group"),
        (lambda host: host.save("ports", host.saved("ports"), ports_links=[{"rel": "next"}]), "only the first page"),
        (lambda host: host.edit("neutron_ports.json", '"binding:host_id"', '"other"'), "not an admin's"),
        (lambda host: host.edit("neutron_ports.json", '"id":"', '"id":"x'), "another cloud's"),
        (lambda host: host.edit("neutron_ports.json", r"\]\}\s*$"), "cannot be read"),
        (lambda host: host.save("ports", host.saved("ports"), version=2), "a later release"),
        (lambda host: host.without("neutron_security_groups.json"), "export_neutron"),
    ],
)
def test_what_cannot_be_read_is_not_checked_and_raises_no_alarm(healthy, edit, cause):
    result = edit(healthy).audit()

    assert cause in uncompared(result)
    assert (result["findings"], result["status_words"]) == ([], "clean in part")


def test_saved_answers_may_lie_beside_the_report_in_any_encoding(tmp_path):
    host = Recorded("stein-sg-lp1907491", tmp_path)
    for path in list(host.path.glob("neutron_*")):
        (tmp_path / path.name).write_text(path.read_text(), encoding="utf-16")
        path.unlink()

    assert list(host.alarms()) == ["too_open"]


def test_too_open_comes_first_and_a_run_without_credentials_says_so_once(tmp_path):
    look = Recorded("neutron29-l2pop-stale", tmp_path).audit()
    leaking = {name: fleets.audited("stein-native-leaked") for name in "ab"}

    report = fleets.built({**leaking, "z": {"stale_audit_result": look}})

    assert (report.hosts[0].name, report.totals.too_open) == ("z", 1)
    assert table.lines(report)[0].startswith("TOO OPEN on z")
    assert summary.of(report, summary.NextStep(""), []).lines[0] == "Too open: 1 finding, on z."
    lines = summary.of(fleets.built(leaking), summary.NextStep(""), []).lines
    assert sum("Neutron was not asked" in line for line in lines) == 1


@pytest.fixture
def compared(host, monkeypatch):
    """Audits the simulated host, whose one port Neutron has as given."""
    monkeypatch.setattr(os, "environ", {"no_proxy": "*"})

    def audit(suspected, others=(), resources=(), **fields):
        vm = host.resident
        port = {**neutron_port(vm.id, vm.mac, "compute1"), "device_owner": "network:probe", **fields}
        with neutron([port, *others], password="s3cr3t", **dict(resources)) as cloud:
            return host.audit(**as_options(answer_about(host.audit(), ["compute1"], True, suspected, cloud=cloud)))

    return audit


def test_a_difference_is_an_alarm_only_if_it_was_there_against_the_earlier_answers_too(compared):
    first = compared([], admin_state_up=False)

    assert (codes(first), first["needs_action"]) == (["change_on_its_way"], 0)
    assert codes(compared(first["to_compare"]["suspects"], admin_state_up=False)) == ["up_while_disabled"]
    assert codes(compared(first["to_compare"]["suspects"])) == []


def test_if_the_rules_cannot_be_listed_the_other_answers_stand(compared):
    result = compared([], resources={"security_groups": 500}, security_groups=["web"])

    [gap] = gaps(result)
    assert "firewalls against Neutron's rules" in gap
    assert "HTTP 500" in gap
    assert "misbound" not in result["unchecked_kinds"]


@pytest.mark.parametrize(
    ("routers", "found"),
    [
        ([{"id": "vm-qr", "name": "", "admin_state_up": True}], ["namespace_missing"]),
        ([{"id": "vm-qr", "admin_state_up": False}], []),
        ([], []),
    ],
)
def test_a_router_is_missed_only_while_its_agent_has_the_router(compared, routers, found):
    agents = [
        {"id": binary, "host": "compute1", "binary": binary, "alive": True, "admin_state_up": True}
        for binary in (OVS_AGENT, "neutron-l3-agent")
    ]
    port = neutron_port("qr", "fa:16:3e:00:00:99", "compute1", owner="network:router_interface")
    port.update(admin_state_up=True, fixed_ips=[])

    assert codes(compared(None, [port], {"agents": agents, "routers": routers})) == found
