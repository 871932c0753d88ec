"""The agent is edited and restarted only when that is safe, and a turn that fails is rolled back."""

import json

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._agent import keeper
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._command import main
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._results.agent import RolloutResult
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._run.rollout import Progress, gate
from lab.simulated.agent import SOURCE, UNIT
from lab.simulated.host import TRANSACTION, WAIT, Killed, kill
from lab.simulated.ovsdb import as_map


def patch(host, **options):
    return host.run("neutron_agent_patch", **options)


def state_of_fix(host):
    return host.run("neutron_agent_info", ovs_run_dir=host.run_dir)["fixes"]["lp1992109"]["state"]


def edit_source(host, old, new):
    host.agent.source_file.write_text(host.agent.source_file.read_text().replace(old, new))
    return host.agent.source_file.read_text()


def drop_flows_on_start(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as config:
        config.write("[AGENT]\ndrop_flows_on_start = True\n")


# The edit and its record.


def test_a_fix_goes_in_once_with_a_copy_of_the_original_and_comes_out_without_a_trace(host):
    host.agent.source_file.chmod(0o644)

    with open(patch(host)["backup_file"]) as backup:
        assert backup.read() == SOURCE

    assert host.agent.is_patched
    assert host.agent.source_file.stat().st_mode & 0o777 == 0o644
    assert not patch(host)["changed"]
    assert patch(host, state="absent")["changed"]
    assert not host.agent.is_patched


def test_check_mode_edits_nothing(host):
    assert patch(host, check=True)["changed"]
    assert not host.agent.is_patched


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("current[name]", "current.get(name)", "not code that the fix"),
        ("import ovs_lib", "import utils", "not code that the fix"),
        ("return events", "return (events", "does not compile"),
    ],
    ids=["other code", "no import", "a broken file"],
)
@pytest.mark.parametrize("job", [patch, lambda host, **options: host.rollout(**options)], ids=["patch", "rollout"])
def test_source_that_a_fix_does_not_fit_is_left_untouched(host, job, old, new, words):
    text = edit_source(host, old, new)

    assert words in job(host, fails=True)["msg"]
    assert (host.agent.source_file.read_text(), host.agent.restarts) == (text, 0)


def test_a_fix_that_somebody_has_edited_is_not_taken_out(host):
    patch(host)
    edit_source(host, "continue", "continue  # Ours.")

    assert "have been edited" in patch(host, fails=True, state="absent")["msg"]


WITHDRAWN = """\
        # fleetops.neutron_ovs: vacated_number
        if not self.prevent_arp_spoofing:
            self.sg_agent.remove_devices_filter([
                device for device, number in previous.items()
                if number not in (ovs_lib.INVALID_OFPORT,
                                  current.get(device))])
"""


def test_the_form_of_a_fix_that_left_ports_open_is_taken_out_by_a_patch(host):
    edit_source(host, "        return events", WITHDRAWN + "        return events")

    assert "vacated_number" in patch(host)["pending_fixes"]
    assert "remove_devices_filter" not in host.agent.source_file.read_text()


def test_a_fix_that_came_with_the_package_is_never_taken_out(host):
    patch(host)
    edit_source(host, "# fleetops.neutron_ovs: lp1992109", "# Upstream's.")

    assert not patch(host, state="absent")["changed"]


def test_code_that_cannot_have_the_fault_is_not_edited(host):
    library = host.agent.site_packages / "neutron/agent/common/ovs_lib.py"
    library.write_text(library.read_text().replace("INVALID_OFPORT", "None"))

    assert not patch(host)["changed"]


def test_a_fix_counts_as_running_only_after_a_restart_and_as_lost_after_an_upgrade(host):
    assert state_of_fix(host) == "missing"
    patch(host)
    assert state_of_fix(host) == "on_disk"
    host.agent.restart()
    assert state_of_fix(host) == "running"
    host.agent.source_file.write_text(SOURCE)
    assert state_of_fix(host) == "lost"


def test_without_its_record_a_fix_that_is_newer_than_the_process_is_not_running(host):
    patch(host)
    (host.state_dir / "agent/fixes.json").unlink()

    assert state_of_fix(host) == "on_disk"


def test_the_record_is_written_before_the_source(host):
    patch(host)

    written = [moment.rpartition("/")[2] for moment in host.moments if moment.endswith(".new")]
    assert (written[0], written[-1]) == (".fixes.json.new", ".ovs_neutron_agent.py.new")


def test_a_newer_releases_record_stops_the_edit(host):
    (host.state_dir / "agent").mkdir(parents=True)
    (host.state_dir / "agent/fixes.json").write_text('{"version": 99}')

    assert "newer release" in patch(host, fails=True)["msg"]
    assert not host.agent.is_patched


def test_a_full_disk_leaves_the_source_and_its_record_as_they_were(host):
    def fill():
        raise OSError(28, "No space left on device")

    host.at(f"fsync {host.agent.source_file.parent}/.ovs_neutron_agent.py.new", fill)

    assert "left as it is" in patch(host, fails=True)["msg"]
    assert (host.agent.is_patched, state_of_fix(host)) == (False, "missing")


def test_source_on_a_read_only_file_system_is_left_untouched(host, monkeypatch):
    monkeypatch.setattr("os.access", lambda _path, _mode: False)

    assert "read-only" in patch(host, fails=True)["msg"]


@pytest.mark.parametrize("last_wish", ["present", "absent"])
def test_the_keeper_puts_back_only_a_fix_that_was_left_in(host, last_wish):
    patch(host)
    patch(host, state=last_wish)
    host.agent.source_file.write_text(SOURCE)

    keeper.put_back(str(host.state_dir), UNIT, str(host.agent.site_packages))

    assert host.agent.is_patched == (last_wish == "present")


def test_the_keeper_does_not_edit_a_broken_file(host):
    patch(host)
    host.agent.source_file.write_text(SOURCE + "(")

    assert "starts as it is" in keeper.put_back(str(host.state_dir), UNIT, str(host.agent.site_packages))


def test_bytecode_that_would_hide_the_fix_is_deleted(host):
    cache = host.agent.source_file.parent / "__pycache__/ovs_neutron_agent.cpython-311.pyc"
    cache.parent.mkdir()
    cache.write_bytes(b"1234\x01\0\0\0")

    patch(host)

    assert not cache.exists()


def test_a_process_that_a_login_has_named_like_the_agent_does_not_steer_what_is_edited(host):
    host.agent.uid, host.agent.cgroup = 1000, "/user.slice/neutron-openvswitch-agent.service"
    host.agent.unit = {"LoadState": "not-found"}

    assert "no Neutron OVS agent" in patch(host, fails=True)["msg"]


def test_an_agent_that_was_started_by_hand_is_not_restarted_through_the_unit_that_it_is_in(host):
    host.agent.cgroup = "/system.slice/ssh.service"

    assert "No systemd unit" in host.rollout(fails=True)["msg"]


# A turn.


def test_a_turn_edits_restarts_and_checks_and_the_next_one_does_nothing(host):
    assert host.rollout()["outcome"] == "restarted"
    assert state_of_fix(host) == "running"
    assert host.rollout()["outcome"] == "unchanged"
    assert host.agent.restarts == 1


@pytest.mark.parametrize("looking", [{"check": True}, {"preflight": True}])
def test_check_mode_and_the_preflight_touch_nothing(host, looking):
    assert host.rollout(**looking)["due"]["restart"]
    assert (host.agent.is_patched, host.agent.restarts) == (False, 0)


def test_nothing_is_edited_while_two_agents_run(host):
    host.agent.stray_pids = [host.agent.pid + 100]

    assert "Several agents" in patch(host, fails=True)["msg"]


def test_a_patch_waits_for_the_lock(host):
    host.take_lock()

    assert "Another run holds" in patch(host, fails=True, timeout=1)["msg"]


def test_a_turn_waits_for_the_lock(host):
    host.take_lock()

    assert "Another run holds" in host.rollout(fails=True)["msg"]


def share_a_vlan(host):
    for vm in (host.resident, host.boot(12)):
        host.switch.set("Port", vm.name, other_config=as_map({"tag": "1", "net_uuid": vm.id}))


def need_tunnels(host):
    host.switch.set("Port", host.resident.name, other_config=as_map({"tag": "1", "net_uuid": "net"}))
    method = "    def _restore_local_vlan_map(self):\n        self.tun_br.get_flood_to_tun_ofports(1)\n"
    host.agent.source_file.write_text(f"{host.agent.source_file.read_text()}\n{method}")


DEFAULT_CONFIG, DROPPING_VARIABLE = "etc/neutron/neutron.conf.d/local.conf", "OS_AGENT__DROP_FLOWS_ON_START=true"
RISKS = {
    "unhealthy, as it is dead": lambda host: setattr(host.agent, "is_running", False),
    "unhealthy, as it has not synced": lambda host: host.agent.restart(syncs=False),
    "rabbitmq, with no connection": lambda host: setattr(host.agent, "is_connected_to_rabbitmq", False),
    "rabbitmq, with no answer": lambda host: setattr(host.agent, "reaches_rabbitmq", False),
    "drop_flows_on_start": lambda host: drop_flows_on_start(host.agent.config_file),
    "drop_flows_on_start, in a default folder": lambda host: drop_flows_on_start(host.folder / DEFAULT_CONFIG),
    "drop_flows_on_start, in its unit": lambda host: host.agent.unit.update(Environment=DROPPING_VARIABLE),
    "shared_vlan": share_a_vlan,
    "no_tunnels": need_tunnels,
    "ovs_cleanup, in its own unit": lambda host: host.agent.unit.update(ExecStartPre="neutron-ovs-cleanup"),
    "ovs_cleanup, in another unit": lambda host: host.agent.unit.update(ConsistsOf="neutron-ovs-cleanup.service"),
}


@pytest.mark.parametrize("risk", RISKS)
def test_a_risk_skips_the_host_untouched(host, risk):
    RISKS[risk](host)
    before = host.agent.source_file.read_text(), host.agent.restarts

    result = host.rollout(fails=True, site_packages=host.agent.site_packages)

    assert (result["outcome"], host.agent.source_file.read_text(), host.agent.restarts) == ("skipped", *before)
    assert [each["code"] for each in result["agent"]["risks"]] == [risk.partition(",")[0]]


def test_the_commands_resync_restarts_only_an_agent_that_needs_it_and_only_without_a_risk(host, tmp_path):
    (tmp_path / "config").write_text('{"version": 1, "settings": {}}')
    places = {"--ovs-run-dir": host.run_dir, "--state-dir": host.state_dir, "--config": tmp_path / "config"}
    places["--site-packages"] = host.agent.site_packages
    host.agent.unit["ExecStart"] = (
        f"{{ argv[]=/bin/neutron-openvswitch-agent --config-file {host.agent.config_file} ; }}"
    )

    def resync():
        return main.main(["resync", *(f"{flag}={path}" for flag, path in places.items())]), host.agent.restarts

    assert resync() == (0, 0)
    host.agent.is_running = host.agent.reaches_rabbitmq = False
    assert resync() == (3, 0)
    host.agent.reaches_rabbitmq = True
    assert resync() == (0, 1)
    assert not host.agent.is_patched


def test_accepting_one_risk_accepts_no_other(host):
    host.agent.reaches_rabbitmq = False

    assert host.rollout(fails=True, accept_risks=["unhealthy"])["outcome"] == "skipped"
    assert host.rollout(accept_risks=["rabbitmq"])["outcome"] == "restarted"


def exits(host):
    host.at(WAIT, lambda: setattr(host.agent, "is_running", False))


def keeps_its_predecessors_flows(host):
    host.flows.add("table=60,priority=7 actions=NORMAL", cookie=host.agent.cookie - 0x10)


def keeps_its_predecessors_rule(host):
    host.flows.add("table=82,priority=77,tcp,reg5=0xa,tp_dst=22 actions=output:10", cookie=0xDEAD, age=600)


def writes_no_marker(host):
    host.flows.delete("table=23")


def leaves_a_port_without_a_vlan(host):
    host.untag(host.resident)


def leaves_a_port_without_a_firewall(host):
    host.flows.delete("table=71.*dl_src")


FAULTS = {
    exits: "exited",
    keeps_its_predecessors_flows: "first sync",
    keeps_its_predecessors_rule: "did not delete",
    writes_no_marker: "first sync",
    leaves_a_port_without_a_vlan: "VLAN",
    leaves_a_port_without_a_firewall: "firewall",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_restart_fails_if_the_new_agent(host, fault):
    host.agent.after_start = lambda: fault(host)

    assert FAULTS[fault] in host.restart_agent(fails=True)["msg"]


def test_an_agent_that_sweeps_only_at_a_port_event_is_given_one(host):
    edit_source(host, "return events", "if need_clean_stale_flow and ports: pass")
    host.agent.after_start = lambda: keeps_its_predecessors_rule(host)
    host.at(TRANSACTION, lambda: host.flows.delete("tp_dst=22"))

    host.restart_agent()

    assert not host.flows.matching("tp_dst=22")


def test_a_restart_fails_if_the_old_process_still_runs(host):
    host.agent.restart = lambda: None

    assert "did not start" in host.restart_agent(fails=True)["msg"]


def test_a_fix_that_breaks_the_agent_is_rolled_back(host):
    host.agent.after_start = lambda: host.agent.is_patched and leaves_a_port_without_a_firewall(host)

    result = host.rollout(fails=True)

    assert (result["outcome"], host.agent.is_patched, host.agent.restarts) == ("rolled_back", False, 2)


def test_a_rollback_must_give_the_ports_what_they_had_before_the_turn(host):
    host.agent.after_start = lambda: leaves_a_port_without_a_firewall(host)

    assert host.rollout(fails=True)["outcome"] == "rollback_failed"


def test_a_restart_that_undoes_the_edit_is_no_success(host):
    restart = host.agent.restart
    host.agent.restart = lambda: (host.agent.source_file.write_text(SOURCE), restart())

    assert "undid the edit" in host.rollout(fails=True)["msg"]


def test_a_turn_that_was_killed_after_its_restart_is_finished_by_the_next_run(host):
    host.agent.after_start = kill
    with pytest.raises(Killed):
        host.rollout()
    assert json.loads((host.state_dir / "agent/turn.json").read_text())["step"] == "restarting"
    host.agent.after_start = lambda: host.agent.is_patched and leaves_a_port_without_a_firewall(host)

    assert host.rollout(preflight=True)["due"]["interrupted"]
    assert host.agent.restarts == 1
    assert host.rollout(fails=True)["outcome"] == "rolled_back"


def test_a_rollback_is_not_called_healthy_unless_its_agent_has_synced(host):
    host.venv.index.clear()
    host.agent.restart(syncs=False)

    assert host.rollout(fails=True, version="14.0.1", accept_risks=["unhealthy"])["outcome"] == "rollback_failed"


def test_an_agent_is_restarted_for_what_it_remembers_only_if_it_has_leaked(host):
    host.rollout()
    assert host.rollout(restart="remembering")["outcome"] == "unchanged"

    host.leak_flows(11)
    assert host.rollout(restart="remembering")["outcome"] == "restarted"


def test_the_gate_counts_earlier_batches_failures():
    assert gate({"b": RolloutResult(unreachable=True)}, Progress(failed=["a"]), max_failures=1).stopped


# An operator's own build.


def test_a_build_that_breaks_the_agent_is_rolled_back(host):
    host.agent.after_start = lambda: host.venv.version == "14.0.1" and leaves_a_port_without_a_firewall(host)

    assert host.rollout(fails=True, version="14.0.1")["outcome"] == "rolled_back"
    assert (host.venv.version, host.agent.restarts) == ("14.0.0", 2)


def test_no_build_is_installed_without_a_way_back(host):
    host.venv.can_archive = False

    assert "Nothing was installed" in host.run("neutron_agent_package", fails=True, version="14.0.1")["msg"]
    assert host.venv.version == "14.0.0"


def test_a_build_that_holds_another_version_is_no_success(host):
    host.venv.index["14.0.1"] = "15.0.0"

    assert "hold version 15.0.0" in host.run("neutron_agent_package", fails=True, version="14.0.1")["msg"]


def test_a_build_is_never_taken_back_over_a_later_release(host):
    host.run("neutron_agent_package", version="14.0.1")
    host.venv.install("15.0.0")

    assert not host.run("neutron_agent_package", version="14.0.1", state="absent")["changed"]
