"""Answers that were once wrong, on recorded hosts."""

import re

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._audit.verdicts import judge
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._findings.look import Look
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._model.memory import Memory
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._model.snapshot import Row
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._settings.groups import RowAgeSettings
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._witnesses.neutron import Answers
from lab.bridges import SHARED_FLOWS, Port, findings_of, snapshot_of
from lab.field import Case
from lab.modules import run_module
from lab.shell import REPO
from lab.sosreports import RECORDED

SUBPORT = "fa:16:3e:7a:31:2a"


def test_a_healthy_subport_has_the_domain_of_its_trunk(tmp_path):
    answer = Case("healthy-subport", tmp_path).why(SUBPORT)

    assert answer["verdict"] == "fine"
    assert "instance-00000029 is running" in [step["text"] for step in answer["steps"]]


def test_a_subports_own_fault_is_its_cause(tmp_path):
    case = Case("healthy-subport", tmp_path).edit("*_show", r"(Port spi-2a317ab2-47\n) +tag: \d+\n", r"\1")

    assert "has no tag" in case.why(SUBPORT)["cause"]


def test_a_subport_is_cut_off_with_the_vm_of_its_trunk(tmp_path):
    case = Case("healthy-subport", tmp_path).edit("virsh*", r"\d+( +instance-00000029 +)running", r"-\1paused")

    assert case.why(SUBPORT)["cause"] == "instance-00000029 is paused."


@pytest.mark.parametrize("name", ["tap15317ab2-47", "15317ab2-4700-4000-8000-000000000000"])
def test_a_pasted_port_with_no_flows_is_known_by_its_name(tmp_path, name):
    answer = Case("paste-why-by-name", tmp_path).why(name)

    assert answer["verdict"] == "broken"
    assert re.match("tap15317ab2-47 has no tag", answer["cause"])


def test_every_port_of_a_paste_can_be_asked_about(tmp_path):
    case = Case("paste-why-by-name", tmp_path)
    ports = set(re.findall(r'Port "?((?:tap|qr-)[0-9a-f-]+)', (case.path / "paste.txt").read_text()))

    assert len(ports) > 1
    assert {case.why(name)["verdict"] for name in ports - {"tap15317ab2-47"}} == {"fine"}


@pytest.mark.parametrize(
    ("mac", "tag", "story"),
    [
        ("02:00:00:00:00:99", 1, "most likely left from an address pair that was removed"),
        ("fa:16:3e:00:00:99", 1, "an address pair that was removed, or from a port that had the same ofport"),
        ("fa:16:3e:00:00:99", 2, "a port that has left"),
    ],
)
def test_a_mac_that_is_steered_to_a_live_port_gets_the_story_that_the_evidence_allows(mac, tag, story):
    live = Port(14, "fa:16:3e:00:00:01", 1)
    left = [flow for flow in Port(14, mac, tag).flows() if "0xe->reg5" in flow and f"dl_dst={mac}" in flow]

    [finding] = findings_of([*SHARED_FLOWS, *live.flows(), *left], [live])

    assert finding.why.code == "departed_mac"
    assert story in finding.reason


@pytest.mark.parametrize(
    ("owner", "others", "codes"),
    [
        ("network:ha_router_replicated_interface", [], []),
        ("network:router_gateway", ["ha-0a1b2c3d-4f"], []),
        ("network:router_gateway", [], ["parked_leftover"]),
        ("network:router_interface", ["ha-0a1b2c3d-4f"], ["parked_leftover"]),
    ],
)
def test_a_standby_routers_port_is_no_leftover_though_neutron_binds_it_elsewhere(owner, others, codes):
    parked = Row("1", "qr-0a1b2c3d-4e", "br-int", 14, {"iface-id": "p"}, "internal", tag=4095)
    rows = [parked, *(Row("2", name, "br-int", 15, {"iface-id": "h"}, "internal", tag=1) for name in others)]
    port = {"id": "p", "mac": "fa:16:3e:00:00:01", "instance_id": "r", "project_id": "t", "device_owner": owner}
    answers = {"as_of": 0, "asked_port_ids": ["p"], "ports": [{**port, "host": "net2", "expected_here": False}]}

    findings = judge(Look(snapshot_of(SHARED_FLOWS, [], rows), [Answers(answers, 0)], Memory({}), RowAgeSettings()))

    assert [finding.why.code for finding in findings] == codes


def test_why_blames_no_vm_for_a_list_of_ports_that_the_report_lacks(tmp_path):
    report = Case(RECORDED.name, tmp_path, RECORDED.parent).without("conf.db", "*5_show")

    assert report.why("instance-00000001")["verdict"] == "not_checked"


def test_why_does_not_vouch_for_a_bridge_that_the_paste_leaves_out():
    answer = run_module("ovs_why_info", path=REPO / "tests/data/pastes/partial-show.txt", vm="tap14317ab2-47")

    states = {step["name"]: step["state"] for step in answer["steps"]}
    assert (answer["verdict"], states["row"], states["patch port"]) == ("fine", "fine", "not checked")
