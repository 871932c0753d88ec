"""Rows that must stay, whatever else happens on the host, and rows that a VM comes back for."""

import contextlib
import time
import uuid

import pytest

from lab.bridges import Port
from lab.host import STATE_DIR
from lab.switch import CANARY

LOST_MAC = "fa:16:3e:fc:fb:0c"  # It had ofport 21.
ROW_DELETE = ("ovsdb-client", '*\\"delete\\"*')


def codes(result):
    return {finding["port_name"]: finding["reason_code"] for finding in result["findings"] if finding["kind"] == "row"}


@pytest.fixture
def inherited(switch, leaked):
    """A row whose flows were removed, and whose number a live port has now."""
    switch.add_dead_row("taplost", LOST_MAC)
    assert switch.clean(keep_runs=1)["removed"]["flows"] == 75
    switch.add_port("tapheir", 21)


def restart_switch(switch):
    time.sleep(1)
    switch.restart_keeping_flows()


def prune_journal(switch):
    switch.add_flows(["table=73,priority=80,reg5=99,actions=drop"])
    assert switch.clean(keep_runs=1)["removed"]["flows"] == 1
    assert len(switch.restore("")["runs"]) == 1


def damage_memory(switch):
    switch.write(f"{STATE_DIR}/holds-br-int.json", "{")


def keep_only_what_1_0_0_stored(switch):
    switch.sh(f"""rm -f {STATE_DIR}/holds-*; sed -i -E 's/, "(sequence|agent)": [^,]*//g' {STATE_DIR}/journal/*/*""")
    prune_journal(switch)


@pytest.mark.parametrize("event", [restart_switch, prune_journal, damage_memory, keep_only_what_1_0_0_stored])
def test_a_row_whose_number_is_inherited_is_held_until_the_agent_restarts(switch, inherited, event):
    event(switch)

    assert codes(switch.clean(min_row_age=0)) == {"taplost": "number_inherited"}

    switch.add_flows([CANARY])  # Another cookie, as after a restart of the agent, which then remembers nothing.
    assert switch.clean(min_row_age=0)["removed"]["rows"] == 1


def test_a_hold_outlives_the_flows_that_showed_it(switch, leaked):
    switch.add_dead_row("taplost", LOST_MAC)
    switch.clean(kinds=[])
    switch.sh(f"ovs-ofctl del-flows br-int reg5=21; ovs-ofctl del-flows br-int dl_dst={LOST_MAC}")
    switch.add_port("tapheir", 21)

    assert codes(switch.clean(min_row_age=0)) == {"taplost": "number_inherited"}


@pytest.mark.parametrize("release", ["the other port leaves", "the agent restarts"])
def test_a_row_whose_mac_a_live_port_has_is_held_although_its_flows_are_gone(switch, release):
    dead = Port.numbered(10)
    live = Port.numbered(11)._replace(mac=dead.mac)
    switch.with_agents_flows(dead.flows()).wire(live)
    switch.add_dead_row("taplost", dead.mac)
    assert switch.clean(keep_runs=1)["removed"]["flows"]
    prune_journal(switch)

    assert codes(switch.clean(min_row_age=0)) == {"taplost": "shared_mac"}

    if release == "the agent restarts":
        switch.add_flows([CANARY])
    else:
        switch.vsctl("del-port", live.name)
    assert switch.clean(min_row_age=0)["removed"]["rows"] == 1


def test_a_row_that_the_agent_has_seen_at_minus_one_goes_although_a_live_port_has_its_mac(switch):
    dead = Port.numbered(10)
    switch.with_agents_flows(dead.flows(leaked=True)).wire(Port.numbered(11)._replace(mac=dead.mac))
    switch.add_dead_row("taplost", dead.mac)

    assert switch.clean(min_row_age=0)["removed"]["rows"] == 1


def test_a_row_goes_if_the_port_that_has_its_mac_has_no_native_firewall(switch):
    dead = Port.numbered(10)
    switch.with_agents_flows(dead.flows()).wire(Port.numbered(11)._replace(mac=dead.mac), [])
    switch.add_dead_row("taplost", dead.mac)

    assert switch.clean(min_row_age=0)["removed"]["rows"] == 1


@contextlib.contextmanager
def clock_ahead(switch, seconds):
    """A container cannot set its clock, so the modules' is moved."""
    switch.write(
        "/opt/lab/sitecustomize.py", f"import time\nreal = time.time\ntime.time = lambda: real() + {seconds}\n"
    )
    try:
        yield
    finally:
        switch.sh("rm /opt/lab/sitecustomize.py")


def test_a_clock_that_jumps_neither_ages_a_row_nor_makes_it_young(switch):
    [name] = switch.add_dead_rows(1)
    switch.clean()

    with clock_ahead(switch, 7200):
        result = switch.clean()
    assert (result["observed_at"] > time.time() + 7000, codes(result)) == (True, {name: "too_young"})

    time.sleep(1)
    with clock_ahead(switch, -7200):
        assert switch.clean(min_row_age=1)["removed"]["rows"] == 1


def test_a_clock_that_jumps_back_does_not_prune_the_newer_run(switch, leaked):
    first, second, third = switch.audit()["subjects"]["stale_ids"]
    switch.clean(only=[first], run_id="oldest")
    with clock_ahead(switch, -7200):
        switch.clean(only=[second], run_id="newer")
    switch.sh(f"touch -d '2 hours ago' {STATE_DIR}/journal/newer/*")

    switch.clean(only=[third], run_id="newest", keep_runs=2)

    assert [run["run_id"] for run in switch.restore("")["runs"]] == ["newer", "newest"]


def test_a_first_sighting_of_1_0_0_keeps_its_age(switch):
    [name] = switch.add_dead_rows(1)
    row = switch.vsctl("get", "Interface", name, "_uuid")
    switch.write(f"{STATE_DIR}/sightings-br-int.json", f'{{"rows": {{"{row}": {time.time() - 4000}}}, "version": 1}}')

    assert codes(switch.audit()) == {name: "orphaned_row"}


def test_a_libvirt_that_knows_none_of_the_live_vms_is_not_believed(switch, leaked):
    switch.add_dead_row("tapstopped", LOST_MAC, f"external_ids:vm-uuid={uuid.uuid4()}")

    result = switch.clean(min_row_age=0)

    assert codes(result) == {"tapstopped": "libvirt_unavailable"}
    assert "tapstopped" in switch.rows()
    assert switch.flows_of(21)


def test_a_row_stays_if_its_old_number_is_taken_after_the_last_look(switch, leaked):
    def is_kept():
        switch.vsctl("--if-exists", "del-port", "tapheir", "--", "--if-exists", "del-port", "taplost")
        switch.sh("ip link delete tapheir", check=False)
        switch.add_dead_row("taplost", LOST_MAC)
        with switch.intercepting(*ROW_DELETE, switch.port_script("tapheir", 21)):
            switch.clean(min_row_age=0)
        return "taplost" in switch.rows()

    assert is_kept()
    with switch.mutated("_cleanup/row_transactions.py", "if remedy.unless_taken:", "if False:"):
        assert not is_kept()


TWIN = "type=patch options:peer=none external_ids:iface-id=tapold"
CHANGES_AND_THEIR_GUARDS = {
    "ovs-vsctl set Interface tapold mtu_request=9": '[_is("_version", row.version)]',
    "ovs-vsctl set Port tapold tag=9": '[_is("_version", row.port_version)]',
    f"ovs-vsctl add-port br-int twin -- set Interface twin {TWIN}": "_no_live_twins(rows)\n",
}


@pytest.mark.parametrize(("change", "guard"), CHANGES_AND_THEIR_GUARDS.items(), ids=["Interface", "Port", "twin"])
def test_a_row_that_changes_after_the_last_look_stays_and_without_the_guard_goes(switch, change, guard):
    def is_kept():
        switch.reset().add_dead_row("tapold", LOST_MAC)
        with switch.intercepting(*ROW_DELETE, change):
            switch.clean(min_row_age=0)
        return "tapold" in switch.rows()

    assert is_kept()
    with switch.mutated("_cleanup/row_transactions.py", guard, "[]" + "\n" * guard.endswith("\n")):
        assert not is_kept()


def test_a_vm_whose_tap_appears_just_after_its_row_went_gets_the_row_back(switch):
    arriving, orphan = switch.add_dead_rows(2)

    with switch.intercepting(*ROW_DELETE, f"(sleep 1; {switch.device_script(arriving)}) &", after=True):
        result = switch.clean(min_row_age=0, rescue_seconds=3)

    assert switch.ofport(arriving) > 0
    assert (result["removed"]["rows"], len(result["put_back"])) == (1, 1)
    assert switch.restore(result["run_id"])["restored"]["rows"] == 1
    assert switch.rows() == {arriving, orphan}


def test_a_vm_whose_domain_appears_just_after_its_row_went_gets_the_row_back(switch):
    switch.add_dead_row("tapold", LOST_MAC)
    machine = "<name>vm</name><memory>32768</memory><os><type>hvm</type></os>"
    interface = f"<interface type='ethernet'><mac address='{LOST_MAC}'/></interface>"
    switch.write(
        "/tmp/vm.xml",
        f"<domain type='qemu'>{machine}<devices>{interface}</devices></domain>",
    )

    try:
        with switch.intercepting(*ROW_DELETE, "virsh define /tmp/vm.xml"):
            switch.clean(min_row_age=0)
    finally:
        switch.sh("virsh undefine vm")

    assert switch.rows() == {"tapold"}


def test_a_vm_that_comes_after_the_rescuer_has_ended_is_reported_and_the_next_run_gives_its_row_back(switch):
    [name] = switch.add_dead_rows(1)
    run_id = switch.clean(min_row_age=0)["run_id"]
    switch.end_rescuer()
    switch.sh(switch.device_script(name))

    [finding] = switch.audit()["findings"]
    assert (finding["kind"], finding["needs_action"], run_id in finding["reason"]) == ("stranded", True, True)
    assert switch.clean(check=True)["changed"]
    assert not switch.rows()

    assert switch.clean(approved=[])["after"]["status"] == "clean"
    assert switch.ofport(name) > 0

    switch.vsctl("del-port", name)  # Somebody's decision this time.
    assert not switch.clean()["changed"]
