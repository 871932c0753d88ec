"""A VM that runs here while Neutron binds its port elsewhere, and the healthy states that resemble it."""

import os

import pytest

from lab.asking import reply_about
from lab.simulated.faults.live_ports import park
from lab.simulated.host import codes, gaps
from lab.stand_ins import neutron, neutron_port


def elsewhere(host, vm, **fields):
    host.neutron = [host.resident.in_neutron(), vm.in_neutron("compute2", **fields)]


def misbound(result):
    return [finding for finding in result["findings"] if finding["kind"] == "misbound"]


@pytest.mark.parametrize(
    ("status", "code", "cure"),
    [
        ("DOWN", "bound_to_other_host", "openstack port set --host compute1.lan {0.id}"),
        ("ACTIVE", "active_on_other_host", "openstack server show {0.instance} -c OS-EXT-SRV-ATTR:host"),
    ],
)
def test_a_host_that_looks_clean_has_it_once_neutron_has_answered(host, monkeypatch, status, code, cure):
    monkeypatch.setattr(os, "environ", {"no_proxy": "*"})
    vm, look = host.boot(11), host.audit()
    ports = [
        {**neutron_port(each.id, each.mac, bound_to), "device_id": each.instance, "status": status}
        for each, bound_to in ((host.resident, "COMPUTE1.example.org"), (vm, "compute2"))
    ]
    with neutron(ports, password="s3cr3t") as cloud:
        reply = reply_about(look, ["compute1.lan"], cloud=cloud)

    [finding] = host.audit(neutron=reply)["findings"]

    assert (look["status"], gaps(look)) == ("clean", [])
    assert (finding["reason_code"], finding["needs_action"], finding["cure"]) == (code, True, cure.format(vm))
    assert [each["mac"] for each in finding["hurts"]] == [vm.mac]


@pytest.mark.parametrize(
    "symptom", [park, lambda host, vm: host.untag(vm), lambda host, _vm: host.flows.delete(r"in_port=11\b")]
)
def test_it_takes_the_place_of_what_the_agent_then_does_to_the_port(host, symptom):
    vm = host.boot(11)
    elsewhere(host, vm)
    symptom(host, vm)

    assert codes(host.audit()) == ["bound_to_other_host"]


@pytest.mark.parametrize(
    ("state", "fields"),
    [
        pytest.param("running", {"expected_here": True, "is_migrating": True}, id="a migration's target"),
        pytest.param("paused", {}, id="a migration's source"),
        pytest.param("shut off", {}, id="a resize's source"),
        pytest.param("running", {"admin_state_up": False}, id="administratively down"),
        pytest.param("running", {"instance_id": "", "device_owner": "trunk:subport"}, id="a subport"),
        pytest.param("running", {"host": ""}, id="bound nowhere"),
    ],
)
def test_a_vm_that_only_resembles_it_does_not_have_it(host, state, fields):
    vm = host.boot(11)
    host.libvirt.define(vm, state)
    host.neutron = [host.resident.in_neutron(), {**vm.in_neutron("compute2"), **fields}]

    assert misbound(host.audit()) == []


@pytest.mark.parametrize("owner", ["ha_router_replicated_interface", "router_interface_distributed", "dhcp"])
def test_a_routers_or_dhcp_port_that_is_bound_elsewhere_is_no_finding(host, owner):
    port = host.plug(11)
    host.switch.set_ids(port.name, {"vm-uuid": ""})
    elsewhere(host, port, instance_id="a router", device_owner=f"network:{owner}")

    assert codes(host.audit()) == []


def test_a_port_that_came_after_neutron_was_asked_is_not_judged(host):
    elsewhere(host, host.boot(11))

    assert codes(host.audit(neutron={**host.neutrons_answers(), "asked_port_ids": []})) == []


def test_it_is_a_gap_only_in_a_run_that_asks_neutron(host):
    unasked, failed = host.audit(), host.audit(neutron={"error": "HTTP 503"})

    assert (gaps(unasked), "misbound" in unasked["unchecked_kinds"]) == ([], True)
    assert "where the ports of running VMs are bound" in gaps(failed)[0]
