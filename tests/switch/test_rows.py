import shlex

import pytest

from lab.host import NUDGE
from lab.switch import CANARY


def codes(result):
    return {finding["port_name"]: finding["reason_code"] for finding in result["findings"]}


def settings_of(switch, name):
    columns = "--columns=name,type,external_ids,other_config"
    return switch.vsctl(
        columns, "list", "Interface", name, "--", "--columns=tag,trunks,other_config,qos", "list", "Port", name
    )


def test_hostile_text_stays_text_through_removal_and_undo(switch):
    name, text = "tap'$(id);<b>é", '"{{ 6 * 7 }} $(touch /tmp/ran) \\" \\n"'
    switch.vsctl("add-port", "br-int", name, "tag=7", "other_config:net_uuid=n")
    switch.vsctl("set", "Interface", name, f"external_ids:iface-id={text}")
    before = settings_of(switch, name)

    result = switch.clean(min_row_age=0)

    assert codes(result) == {name: "orphaned_row"}
    assert not switch.rows()
    switch.restore(result["run_id"])
    assert settings_of(switch, name) == before
    assert not switch.succeeds("test -e /tmp/ran")


@pytest.mark.parametrize("setting", ["tag=0", "trunks=0"])
def test_undo_does_not_open_a_port_on_vlan_0_to_every_vlan(switch, setting):
    [name] = switch.add_dead_rows(1)
    switch.vsctl("set", "Port", name, setting)
    before = settings_of(switch, name)

    assert switch.restore(switch.clean(min_row_age=0)["run_id"])["restored"]["rows"] == 1

    assert settings_of(switch, name) == before


def test_rows_that_are_not_a_lost_vms_are_held(switch):
    [twin] = switch.add_dead_rows(1)
    port_id = switch.vsctl("get", "Interface", twin, "external_ids:iface-id")
    switch.add_port("taplive", 5, f"external_ids:iface-id={shlex.quote(port_id)}")
    switch.vsctl("add-port", "br-int", "eno2")
    switch.vsctl("add-port", "br-int", "tapnoid")
    before = switch.rows()

    result = switch.clean(min_row_age=0)

    assert codes(result) == {twin: "shared_iface_id", "eno2": "not_vm_port", "tapnoid": "not_vm_port"}
    assert switch.rows() == before


def test_a_row_whose_device_appears_after_the_last_look_is_left(switch):
    arriving, orphan = switch.add_dead_rows(2)
    arrive = f"ip tuntap add {arriving} mode tap; ip link set {arriving} group 7; {NUDGE}"

    with switch.intercepting("ovsdb-client", '*\\"delete\\"*', arrive):
        result = switch.clean(min_row_age=0)

    assert switch.rows() == {arriving}
    assert switch.ofport(arriving) > 0
    assert switch.restore(result["run_id"])["restored"] == {"flows": 0, "rows": 1}
    assert switch.rows() == {arriving, orphan}


def test_a_sighting_is_dropped_when_the_row_is_seen_alive(switch):
    [name] = switch.add_dead_rows(1)
    switch.clean()
    assert "sightings" not in switch.audit()
    switch.sh(f"ip tuntap add {name} mode tap; ip link set {name} group 7; {NUDGE}")

    update = switch.audit()["sightings"]

    assert (update["seen"], len(update["forget"])) == ([], 1)
    assert switch.module("ovs_row_sightings", sightings=update)["watched_rows"] == 0


def test_other_leftovers_are_reported_and_stay(switch):
    switch.add_flows([CANARY, "cookie=0xc0ffee,table=0,priority=0,actions=NORMAL"])
    switch.add_port("qvo1", 5, "external_ids:iface-id=1 external_ids:attached-mac=fa:16:3e:00:00:01")
    switch.vsctl("add-port", "br-int", "tpi-1", "--", "set", "Interface", "tpi-1", "type=patch", "options:peer=tpt-1")
    switch.vsctl("create", "QoS", "type=linux-noop", "--", "create", "Queue", "external_ids:port=tapgone")

    result = switch.clean(min_row_age=0)

    assert not result["changed"]
    assert sorted(finding["kind"] for finding in result["findings"]) == ["hybrid_plug", "qos", "qos", "trunk_port"]
