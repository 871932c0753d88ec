"""The agent is edited and restarted only when that is safe, and a turn that fails is rolled back."""

import json

import pytest

from lab.simulated.agent import SOURCE
from lab.simulated.host import WAIT, Killed, kill


def patch(host, **options):
    return host.run("neutron_agent_patch", **options)


def state_of_fix(host):
    return host.run("neutron_agent_info", ovs_run_dir=host.run_dir)["fixes"]["lp1992109"]["state"]


def edit_source(host, old, new):
    host.agent.source_file.write_text(host.agent.source_file.read_text().replace(old, new))
    return host.agent.source_file.read_text()


def configure(host, text):
    host.agent.config_file.write_text(host.agent.config_file.read_text() + text)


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


def test_a_turn_waits_for_the_lock(host):
    host.take_lock()

    assert "Another run holds" in host.rollout(fails=True)["msg"]


RISKS = {
    "unhealthy, as it is dead": lambda host: setattr(host.agent, "is_running", False),
    "unhealthy, as it has not synced": lambda host: host.agent.restart(syncs=False),
    "rabbitmq, with no connection": lambda host: setattr(host.agent, "is_connected_to_rabbitmq", False),
    "rabbitmq, with no answer": lambda host: setattr(host.agent, "reaches_rabbitmq", False),
    "drop_flows_on_start": lambda host: configure(host, "[AGENT]\ndrop_flows_on_start = True\n"),
    "ovs_cleanup, in its own unit": lambda host: host.agent.unit.update(ExecStartPre="neutron-ovs-cleanup"),
    "ovs_cleanup, in another unit": lambda host: host.agent.unit.update(ConsistsOf="neutron-ovs-cleanup.service"),
}


@pytest.mark.parametrize("risk", RISKS)
def test_a_risk_skips_the_host_untouched(host, risk):
    RISKS[risk](host)
    restarts = host.agent.restarts

    result = host.rollout(fails=True, site_packages=host.agent.site_packages)

    assert (result["outcome"], host.agent.is_patched, host.agent.restarts) == ("skipped", False, restarts)
    assert [each["code"] for each in result["agent"]["risks"]] == [risk.partition(",")[0]]


def test_accepting_one_risk_accepts_no_other(host):
    host.agent.reaches_rabbitmq = False

    assert host.rollout(fails=True, accept_risks=["unhealthy"])["outcome"] == "skipped"
    assert host.rollout(accept_risks=["rabbitmq"])["outcome"] == "restarted"


def exits(host):
    host.at(WAIT, lambda: setattr(host.agent, "is_running", False))


def keeps_its_predecessors_flows(host):
    host.flows.add("table=60,priority=7 actions=NORMAL", cookie=host.agent.cookie - 0x10)


def writes_no_marker(host):
    host.flows.delete("table=23")


def leaves_a_port_without_a_vlan(host):
    host.untag(host.resident)


def leaves_a_port_without_a_firewall(host):
    host.flows.delete("table=71.*dl_src")


FAULTS = {
    exits: "exited",
    keeps_its_predecessors_flows: "first sync",
    writes_no_marker: "first sync",
    leaves_a_port_without_a_vlan: "VLAN",
    leaves_a_port_without_a_firewall: "firewall",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_restart_fails_if_the_new_agent(host, fault):
    host.agent.after_start = lambda: fault(host)

    assert FAULTS[fault] in host.restart_agent(fails=True)["msg"]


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
