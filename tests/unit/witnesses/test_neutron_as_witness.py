"""When Neutron's word counts, and which ports it expects on a host."""

import os

import pytest

from lab.asking import reply_about
from lab.simulated.faults.live_ports import park
from lab.simulated.faults.scene import with_hybrid_plug
from lab.simulated.host import codes, gaps
from lab.simulated.ovsdb import NOTHING
from lab.stand_ins import neutron, neutron_port


@pytest.fixture
def answers_about(monkeypatch):
    monkeypatch.setattr(os, "environ", {"no_proxy": "*"})

    def answers(ports, look=None, **options):
        look = look or {"observed_at": 0.0, "subjects": {"port_ids": [port["id"] for port in ports], "macs": []}}
        with neutron(ports, password="s3cr3t") as cloud:
            return reply_about(look, ["here"], cloud=cloud, **options)

    return answers


def test_credentials_without_the_admin_role_are_no_witness(answers_about):
    answers = answers_about([neutron_port("a", "m", "other")], admin_role="cloud_admin")

    assert ("lack the role" in answers["error"], answers["asked_port_ids"]) == (True, [])


def test_a_port_is_expected_if_it_is_bound_here_by_any_form_of_the_name_or_is_migrating_here(answers_about):
    ports = [
        neutron_port("a bound one", "m1", "HERE.example.org"),
        {**neutron_port("migrating", "m2", "other"), "binding:profile": {"migrating_to": "here"}},
        {**neutron_port("with a second binding", "m3", "other"), "inactive_on": ["here"]},
        neutron_port("elsewhere", "m4", "other"),
    ]

    described = answers_about(ports)["ports"]

    assert [port["id"] for port in described if not port["expected_here"]] == ["elsewhere"]
    assert [port["id"] for port in described if port["is_migrating"]] == ["migrating", "with a second binding"]


def test_a_host_without_ports_costs_no_request(answers_about):
    assert answers_about([], admin_role="one that nobody has")["error"] == ""


def test_the_agents_own_name_for_the_host_comes_first(answers_about):
    subjects = {"port_ids": [], "macs": []}
    look = {
        "observed_at": 0.0,
        "subjects": subjects,
        "ports_to_ask_about": ["a"],
        "agent": {"neutron_host": "here.lan"},
    }

    answers = answers_about([neutron_port("a", "m", "here.lan")], look=look)

    assert (answers["host"], [port["id"] for port in answers["ports"]]) == ("here.lan", ["a"])


def test_every_live_port_is_to_be_asked_about(host):
    ids = sorted([host.resident.id, host.boot(11).id])

    assert host.audit()["ports_to_ask_about"] == ids
    assert {"ports_to_ask_about", "to_compare"}.isdisjoint(host.audit(for_neutron=False))


def test_a_healthy_host_is_clean_without_neutron_and_in_part_when_neutron_fails(host):
    assert gaps(host.audit()) == []
    assert "no usable answer" in gaps(host.audit(neutron={"error": "HTTP 503"}))[0]


@pytest.mark.parametrize("tag", [NOTHING, 4095])
def test_a_migrations_target_waits_before_it_has_a_domain(host, tag):
    vm = host.plug(11, wired=False)
    host.switch.set("Port", vm.name, tag=tag)
    host.neutron = [host.resident.in_neutron(), vm.in_neutron("compute2", expected_here=True, is_migrating=True)]

    assert codes(host.audit()) == ["port_arriving"]


def test_an_open_tap_is_no_leftover_while_libvirt_cannot_tell(host):
    host.neutron = [host.resident.in_neutron("compute2")]
    host.libvirt.is_running = False

    assert codes(host.audit()) == []


def test_the_qvo_of_a_stopped_domain_that_is_bound_elsewhere_counts_only_if_it_captures(host):
    vm = with_hybrid_plug(host)
    host.libvirt.define(vm, "shut off", hybrid=True)
    host.neutron = [host.resident.in_neutron(), vm.in_neutron("compute2")]
    assert codes(host.audit()) == ["domain_left_behind"]

    host.flows.delete(f"dl_dst={vm.mac}")

    assert "domain_left_behind" not in codes(host.audit())


def test_a_run_with_answers_says_what_neutron_says_of_a_parked_port(host):
    park(host, host.resident)
    host.neutron = [host.resident.in_neutron("")]

    [finding] = host.audit()["findings"]

    assert finding["reason"].endswith("Neutron binds its port to no host.")


def test_a_failed_binding_is_named_also_where_it_leaves_no_tag(host):
    host.untag(host.resident)
    host.neutron = [host.resident.in_neutron(vif_type="binding_failed")]

    assert codes(host.audit()) == ["binding_failed"]


def test_only_a_run_without_credentials_says_that_neutron_can_tell(host):
    park(host, host.resident)

    reasons = [host.audit(**options)["findings"][0]["reason"] for options in ({}, {"neutron": {"error": "HTTP 503"}})]

    assert ["Neutron can tell" in reason for reason in reasons] == [True, False]


def test_why_says_that_a_port_is_down_on_purpose(host):
    park(host, host.resident)
    host.neutron = [host.resident.in_neutron(admin_state_up=False)]

    answer = host.run("ovs_why_info", vm=host.resident.mac, ovs_run_dir=host.run_dir, neutron=host.neutrons_answers())

    assert answer["cure"] == f"openstack port set --enable {host.resident.id}"
