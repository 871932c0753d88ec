"""Persistent taps, trunk bridges, patch ports and QoS rows: removed only on request, and put back whole."""

import uuid

import pytest

from lab.bridges import Port

VM, GONE = Port.numbered(10), Port.numbered(11)
QOS = "qos=@q -- --id=@q create QoS type=linux-noop external_ids:id=x external_ids:_type=linux-noop"
EVERY_KIND = ["flows", "row", "idle_port", "trunk_bridge", "trunk_port", "qos"]


def define(host, port, devices=""):
    machine = f"<memory>9999</memory><os><type>hvm</type></os><devices>{devices}</devices>"
    xml = f"<domain type='qemu'><name>vm{port.number}</name><uuid>{port.id}</uuid>{machine}</domain>"
    host.write(f"/tmp/{port.id}.xml", xml)
    return f"virsh -q define /tmp/{port.id}.xml"


def ids(port):
    return f"external_ids:iface-id={port.id} external_ids:attached-mac={port.mac} external_ids:vm-uuid={port.id}"


def patch_port(bridge, name, peer, settings=""):
    return f"-- add-port {bridge} {name} -- set Interface {name} type=patch options:peer={peer} {settings}"


@pytest.fixture
def host(switch):
    """libvirt is believed, since it knows the VM of a port in use."""
    switch.with_agents_flows(VM.flows())
    switch.sh(f"""
        {define(switch, VM)}
        ip link add {VM.name} group 7 type veth peer name guest; ip link set guest up; ip link set {VM.name} up
        ovs-vsctl {VM.add_command()} ofport_request={VM.number}""")
    yield switch
    switch.sh(f"ovs-vsctl --if-exists del-br tbr-1; virsh undefine {VM.id}; virsh undefine {GONE.id}", check=False)


def persistent_tap(host):
    host.sh(host.wiring_script(GONE.name, GONE.number, GONE.mac, GONE.flows(), GONE.tag, ids(GONE)))
    host.sh(f"ovs-vsctl set Port {GONE.name} {QOS}")


def trunk_bridge(host):
    host.sh(f"""ovs-vsctl add-br tbr-1 -- set Bridge tbr-1 datapath_type=netdev \\
        {patch_port("tbr-1", "tpt-1", "tpi-1")} {patch_port("br-int", "tpi-1", "tpt-1", ids(GONE))} \\
        {patch_port("tbr-1", "spt-1", "spi-1")} -- set Port spt-1 tag=101 \\
        {patch_port("br-int", "spi-1", "spt-1", f"external_ids:iface-id={uuid.uuid4()}")} \\
        -- add-port tbr-1 {GONE.name} -- set Interface {GONE.name} {ids(GONE)} \\
        -- set Port tpi-1 tag=4095 2>/dev/null""")


def trunk_port(host):
    host.sh(f"ovs-vsctl {patch_port('br-int', 'tpi-1', 'tpt-1', ids(GONE))} -- set Port tpi-1 tag=4095")


LEFTOVERS = {"idle_port": persistent_tap, "trunk_bridge": trunk_bridge, "trunk_port": trunk_port}


def database(host):
    tables = {
        "Bridge": "name,datapath_type",
        "Port": "name,tag",
        "Interface": "name,type,options,external_ids",
        "QoS": "type,external_ids",
    }
    listed = (host.vsctl("--format=csv", f"--columns={columns}", "list", table) for table, columns in tables.items())
    return sorted(line for lines in listed for line in lines.splitlines())


@pytest.mark.parametrize("kind", LEFTOVERS)
def test_it_goes_only_when_kinds_names_it_and_comes_back_whole(host, kind):
    empty = database(host)
    LEFTOVERS[kind](host)
    before = database(host)
    assert not host.clean(kinds=EVERY_KIND)["changed"], "it is too young"
    assert host.clean(min_row_age=0)["held_reasons"]["kind_not_chosen"] == 1
    assert host.clean(min_row_age=0, kinds=[kind], check=True)["changed"]
    assert database(host) == before

    result = host.clean(min_row_age=0, kinds=[kind, "qos"])

    assert (result["outcome"], result["removed"]["rows"], database(host)) == ("proven", 1, empty)
    assert "row_needed_again" not in host.audit()["held_reasons"]
    assert host.restore(result["run_id"], only=[GONE.id])["restored"]["rows"] == 1
    assert database(host) == before
    again = host.restore(result["run_id"])
    assert (again["changed"], again["skipped_entries"]) == (False, [])


@pytest.mark.parametrize("kind", LEFTOVERS)
def test_a_stopped_vms_stays_and_raises_no_alarm(host, kind):
    LEFTOVERS[kind](host)
    host.sh(define(host, GONE))

    result = host.clean(min_row_age=0, kinds=EVERY_KIND)

    assert (result["changed"], result["needs_action"]) == (False, 0)


@pytest.mark.parametrize("kind", LEFTOVERS)
def test_it_is_put_back_for_a_vm_that_comes_during_the_delete(host, kind):
    LEFTOVERS[kind](host)
    before = database(host)
    interface = f"<interface type='ethernet'><mac address='{GONE.mac}'/><target dev='{GONE.name}'/></interface>"

    with host.intercepting("ovsdb-client", '*\\"delete\\"*', define(host, GONE, interface)):
        result = host.clean(min_row_age=0, kinds=[kind, "qos"])

    assert (len(result["put_back"]), result["removed"]["rows"], database(host)) == (1, 0, before)


def test_a_trunk_bridge_that_gets_a_port_after_the_last_look_stays(host):
    trunk_bridge(host)

    with host.intercepting("ovsdb-client", '*\\"delete\\"*', "ovs-vsctl add-port tbr-1 tapnew"):
        result = host.clean(min_row_age=0, kinds=["trunk_bridge"])

    assert (result["changed"], "tbr-1" in host.vsctl("list-br")) == (False, True)


@pytest.mark.parametrize(("tag", "stays"), [(VM.tag, True), (VM.tag + 1, False)], ids=["same network", "another"])
def test_an_abandoned_tap_stays_while_a_live_port_on_its_network_has_its_mac(host, tag, stays):
    twin = GONE._replace(mac=VM.mac, tag=tag)
    host.sh(host.wiring_script(twin.name, twin.number, twin.mac, twin.flows(), twin.tag, ids(twin)))

    result = host.clean(min_row_age=0, kinds=["idle_port"])

    assert ("shared_mac" in result["held_reasons"], twin.name in host.rows()) == (stays, stays)


def test_a_tap_that_is_opened_after_the_last_look_stays(host):
    host.sh(f"""
        ip link add {GONE.name} group 7 type veth peer name qemu; ip link set {GONE.name} up
        ovs-vsctl {GONE.add_command()}""")
    opened = f"ip link set qemu up; ovs-vsctl --timeout=9 wait-until Interface {GONE.name} link_state=up"

    with host.intercepting("ovsdb-client", '*\\"delete\\"*', opened):
        host.clean(min_row_age=0, kinds=["idle_port"])

    assert GONE.name in host.rows()


def test_os_vifs_qos_row_goes_with_its_row_or_after_it(host):
    [name] = host.add_dead_rows(1)
    host.sh(f"ovs-vsctl set Port {name} {QOS} -- create QoS type=linux-htb external_ids:id=the-agents")
    before = database(host)
    host.restore(host.clean(min_row_age=0, kinds=["row", "qos"])["run_id"])
    assert database(host) == before
    assert host.vsctl("get", "Port", name, "qos") != "[]"
    host.clean(min_row_age=0)
    assert not host.clean(min_row_age=0)["needs_action"]

    result = host.clean(min_row_age=0, kinds=["qos"])

    assert host.vsctl("--bare", "--columns=type", "list", "QoS") == "linux-htb"
    assert [host.restore(result["run_id"])["restored"]["rows"] for _ in range(2)] == [1, 0]


def test_a_dead_veth_is_reported_and_stays(host):
    host.sh(f"""
        ip link add {GONE.name} type veth peer name qemu; ip link set {GONE.name} up; ip link set qemu up
        ovs-vsctl {GONE.add_command()}; ip link delete {GONE.name}""")

    result = host.clean(min_row_age=0, kinds=EVERY_KIND)

    assert not result["changed"]
    assert any("its device is gone" in finding["reason"] for finding in result["findings"])


def bound_elsewhere(host):
    port = {
        "id": GONE.id,
        "mac": GONE.mac,
        "instance_id": GONE.id,
        "project_id": "p",
        "host": "other",
        "expected_here": False,
    }
    return {"as_of": host.audit()["observed_at"], "asked_port_ids": [GONE.id], "ports": [port]}


def test_a_domain_that_was_left_behind_keeps_its_row_but_not_its_flows(host):
    host.sh(f"{define(host, GONE)}; ovs-vsctl {GONE.add_command()} 2>/dev/null")
    host.add_flows(GONE.flows(leaked=True))
    assert (host.audit()["held_reasons"], host.alarms()) == ({"vm_stopped": 2}, {})

    result = host.clean(neutron=bound_elsewhere(host))

    assert result["after"]["held_reasons"] == {"domain_left_behind": 1}
    assert (GONE.name in host.rows(), host.flows_of(GONE.number, GONE.mac)) == (True, set())


@pytest.mark.parametrize(
    "heir",
    [
        "",
        "-- set Port heir tag=4095",
        "external_ids:iface-id=x external_ids:attached-mac=fa:16:3e:00:ff:ff -- set Port heir tag=4095",
    ],
)
def test_a_port_that_takes_a_leaked_number_hides_nothing(host, heir):
    host.add_flows(GONE.flows(leaked=True))
    host.add_port("heir", GONE.number, heir)

    result = host.clean()

    assert (result["changed"], result["subjects"]["steered_macs"]) == (False, [GONE.mac])
    assert result["held_reasons"]["number_taken"] == 1


def test_a_leftover_ovn_remote_does_not_stop_a_cleanup(host):
    host.add_flows(GONE.flows(leaked=True))
    host.vsctl("set", "Open_vSwitch", ".", "external_ids:ovn-remote=unix:/nowhere")

    assert host.clean()["removed"]["macs"] == [GONE.mac]


def test_a_network_node_without_libvirt_is_clean(switch):
    switch.with_agents_flows()
    switch.sh("mv /usr/bin/virsh /usr/bin/virsh.away")
    try:
        result = switch.audit()
    finally:
        switch.sh("mv /usr/bin/virsh.away /usr/bin/virsh")

    assert (result["status"], result["notes"]) == ("clean", [])
