"""When a row comes of age, what its transaction requires, and when the agent must not see it go."""

import pytest

from lab.simulated.faults.scene import STRANGER, allow_address
from lab.simulated.host import EAGER, TRANSACTION, Killed, codes, kill
from lab.simulated.ovsdb import NOTHING, as_map


def test_a_row_is_stale_only_after_an_hour_of_being_seen_orphaned(host):
    host.leak_row(11)
    host.watch_rows_for(3590)
    assert codes(host.cleanup()) == ["too_young"]

    host.clock.sleep(10)
    assert host.cleanup()["removed"]["rows"] == 1


def test_a_row_with_no_number_yet_is_not_dead(host):
    vm = host.leak_row(11)
    host.switch.set("Interface", vm.name, ofport=NOTHING)
    host.switch.unhandled.add(vm.name)

    assert codes(host.cleanup(**EAGER)) == []


def test_setting_the_clock_does_not_age_a_row(host):
    host.leak_row(11)
    host.watch_rows_for(60)
    host.clock.booted_at += 86400

    assert codes(host.cleanup()) == ["too_young"]


@pytest.mark.parametrize("job", ["audit", "cleanup"])
def test_a_rows_age_starts_again_after_a_domain_has_owned_it(host, job):
    vm = host.leak_row(11)
    host.watch_rows_for(4000)
    host.libvirt.define(vm, "shut off")
    host.watch_rows_for(0) if job == "audit" else host.cleanup()
    host.libvirt.undefine(vm)

    assert codes(host.cleanup()) == ["too_young"]


def test_a_row_does_not_start_to_age_while_no_witness_can_tell(host):
    host.leak_row(11)
    host.libvirt.is_running = False
    host.cleanup()
    host.clock.sleep(4000)
    host.libvirt.is_running = True

    assert codes(host.cleanup()) == ["too_young"]


def test_flows_are_removed_though_neutron_is_no_witness(host):
    host.leak_flows(host.leak_row(11))

    removed = host.cleanup(neutron={"error": "HTTP 503"}, **EAGER)["removed"]

    assert (bool(removed["flows"]), removed["rows"]) == (True, 0)


@pytest.mark.parametrize("lost", ["nothing", "holds-*", "journal/*/*"])
def test_a_row_whose_old_number_a_live_port_has_is_held_until_the_agent_restarts(host, lost):
    vm = host.leak_flows(host.leak_row(11))
    host.cleanup()
    for path in host.state_dir.glob(lost):
        path.unlink()
    host.boot(vm._replace(mac="fa:16:3e:99:99:99"))
    host.switch.restart()

    assert codes(host.cleanup(**EAGER)) == ["number_inherited"]
    host.agent.restart()
    assert host.cleanup(**EAGER)["removed"]["rows"] == 1


# What changes between the last look and the transaction.
def its_interface_changes(host):
    vm = host.leak_row(11)
    return lambda: host.switch.set_ids(vm.name, {"iface-status": "active"})


def its_port_changes(host):
    vm = host.leak_row(11)
    return lambda: host.switch.set("Port", vm.name, tag=5)


def its_port_id_goes_live_on_another_row(host):
    vm = host.leak_row(11)
    return lambda: host.plug(vm, "qvo" + vm.name[3:])


def its_old_number_is_taken(host):
    vm = host.leak_flows(host.leak_row(11))
    return lambda: host.boot(vm._replace(mac="fa:16:3e:99:99:99"))


def the_tap_is_opened(host):
    vm = host.leak_tap(11)
    return lambda: host.switch.set("Interface", vm.name, link_state="up")


def the_tap_gets_another_number(host):
    vm = host.leak_tap(11)
    return lambda: host.switch.set("Interface", vm.name, ofport=13)


def the_tap_is_given_to_another_port(host):
    vm = host.leak_tap(11)
    return lambda: host.switch.set_ids(vm.name, {"iface-id": "another port"})


def the_trunks_bridge_gets_a_port(host):
    vm = host.add_trunk(11, has_vm=False)
    return lambda: host.switch.add_port("tbr-" + vm.name[3:], vm.name, 2)


def the_qos_row_gets_a_port(host):
    qos = host.add_qos()
    return lambda: host.switch.set("Port", host.resident.name, qos=qos["_uuid"])


@pytest.mark.parametrize(
    "scene",
    [
        its_interface_changes,
        its_port_changes,
        its_port_id_goes_live_on_another_row,
        its_old_number_is_taken,
        the_tap_is_opened,
        the_tap_gets_another_number,
        the_tap_is_given_to_another_port,
        the_trunks_bridge_gets_a_port,
        the_qos_row_gets_a_port,
    ],
)
def test_the_transaction_leaves_a_row_that_changed_and_removes_the_others(host, scene):
    seen = []
    host.at(TRANSACTION, scene(host))
    host.at(TRANSACTION, lambda: seen.append(host.contents()))
    other = host.leak_row(12)

    result = host.cleanup(**EAGER)

    flows, rows, qos = seen[0]
    assert host.contents() == (flows, rows - {other.name}, qos)
    assert result["removed"]["port_ids"] == [other.id]
    assert host.restore(run_id="")["runs"][0]["rows"] == 1


def test_a_refusal_by_ovsdb_fails_the_run_and_claims_nothing(host):
    host.leak_row(11)
    host.switch.database.write_error = "I/O error"

    result = host.cleanup(fails=True, **EAGER)

    assert ("OVSDB refused to" in result["msg"], result["removed"]["rows"]) == (True, 0)


@pytest.mark.parametrize(("kinds", "left"), [(["row"], 1), (["row", "qos"], 0)])
def test_a_rows_qos_goes_with_it_only_if_kinds_names_qos(host, kinds, left):
    host.add_qos(of=host.leak_row(11))

    assert host.cleanup(**{**EAGER, "kinds": kinds})["removed"]["rows"] == 1
    assert len(host.switch.database.tables["QoS"]) == left


def test_a_qos_row_that_another_port_shares_stays(host):
    qos = host.add_qos(of=host.leak_row(11))
    host.switch.set("Port", host.resident.name, qos=qos["_uuid"])

    assert host.cleanup(**EAGER)["removed"]["rows"] == 1
    assert host.switch.database.tables["QoS"] == [qos]


def macs_at_each_transaction(host, vm, count):
    macs = []

    def note():
        row = host.switch.row(vm.name)
        macs.append(row and dict(row["external_ids"][1]).get("attached-mac", "no MAC"))

    for skip in range(count):
        host.at(TRANSACTION, note, skip)
    return macs


@pytest.mark.parametrize("sign", ["its MAC is heard of", "its network is not heard of", "br-tun cannot be read"])
def test_the_agent_does_not_see_a_row_go_whose_vm_may_run_elsewhere(host, sign):
    vm = host.leak_row(11)
    host.hear_of_on_another_host(vm)
    if sign == "its MAC is heard of":
        host.switch.set("Port", host.resident.name, other_config=as_map({"net_uuid": "tenant"}))
    elif sign == "its network is not heard of":
        host.switch.set_ids(vm.name, {"attached-mac": "fa:16:3e:99:99:99"})
    else:
        for look in range(3):
            host.fail_at("dump-flows br-tun", skip=look)
    macs = macs_at_each_transaction(host, vm, 2)

    assert host.cleanup(**EAGER)["removed"]["rows"] == 1
    assert macs[1] == "no MAC"


def test_an_old_agent_does_not_see_such_a_row_come_back_either(host):
    vm = host.leak_row(11)
    host.hear_of_on_another_host(vm)
    host.cleanup(**EAGER)
    macs = macs_at_each_transaction(host, vm, 2)

    host.restore()

    assert macs == [None, "no MAC"]
    assert dict(host.switch.row(vm.name)["external_ids"][1]) == vm.ids


@pytest.mark.parametrize("skip", [0, 1], ids=["before it is hidden", "while it is hidden"])
def test_such_a_row_stays_whole_if_its_vm_comes(host, skip):
    vm = host.leak_row(11)
    host.hear_of_on_another_host(vm)
    host.agent.ports[vm.name] = vm
    host.at(TRANSACTION, lambda: host.switch.set("Interface", vm.name, ofport=11), skip)

    result = host.cleanup(**EAGER)

    assert (result["removed"]["rows"], result["rewired"]) == (0, [vm.name] if skip else [])
    assert dict(host.switch.row(vm.name)["external_ids"][1]) == vm.ids


def test_a_hidden_row_stays_if_os_vif_writes_it_again(host):
    vm = host.leak_row(11)
    host.hear_of_on_another_host(vm)
    host.at(TRANSACTION, lambda: host.switch.set_ids(vm.name, vm.ids), skip=1)

    assert host.cleanup(**EAGER)["removed"]["rows"] == 0


def test_an_undo_makes_a_row_whole_that_a_killed_run_left_hidden(host):
    vm = host.leak_row(11)
    host.hear_of_on_another_host(vm)
    for skip in (1, 2):
        host.at(TRANSACTION, kill, skip)
    with pytest.raises(Killed):
        host.cleanup(**EAGER)

    host.restore()

    assert dict(host.switch.row(vm.name)["external_ids"][1]) == vm.ids


@pytest.mark.parametrize("damage", ["not JSON", '{"version": 1, "rows": {"ROW": -1e18}}'])
def test_damaged_sightings_age_no_row(host, damage):
    uuid = host.switch.row(host.leak_row(11).name)["_uuid"][1]
    host.state_dir.mkdir()
    (host.state_dir / "sightings-br-int.json").write_text(damage.replace("ROW", uuid))

    assert codes(host.cleanup()) == ["too_young"]


@pytest.mark.parametrize(("sends_from", "is_hidden"), [([], True), (["own"], False), (["own", STRANGER], True)])
def test_a_dead_row_goes_unnoticed_unless_its_flows_show_that_it_had_no_address_pair(host, sends_from, is_hidden):
    vm = host.leak_flows(host.leak_row(11))
    for mac in sends_from:
        allow_address(host, vm, vm.mac if mac == "own" else mac)
    macs = macs_at_each_transaction(host, vm, 2)

    assert host.cleanup(**EAGER)["removed"]["rows"] == 1

    assert macs == ([vm.mac, "no MAC"] if is_hidden else [vm.mac])
