import re

import pytest

from lab import builds, tools
from lab.host import AGENT_UNIT, STATE_DIR, STEIN_SOURCE, Host
from lab.playbooks import playbook, started


def fingerprint(host):
    return host.agent_pid(), host.sh(f"sha256sum {STEIN_SOURCE}")


def test_a_good_rollout_goes_canary_first_and_pings_run_throughout(network, trio, capsys):
    first, second, third = (network.boot(host) for host in trio)

    with first.pinging(second) as across, third.pinging(first) as back:
        run = playbook("patch_agent", trio, batch_pause=1)

    assert [host["agent"]["state"] for host in run.report["hosts"]] == ["running"] * 3
    batches = run.output.split("PLAY [Roll out")[1:]
    assert [len(set(re.findall(r"changed: \[(\S+)\]", batch))) for batch in batches] == [1, 2]
    assert run.output.count("Pausing for 1 seconds") == 1
    sent, lost = across["sent"] + back["sent"], across["lost"] + back["lost"]
    with capsys.disabled():
        print(f"\n{lost} of {sent} pings were lost during the rollout")
    assert lost < sent * 0.05
    assert "Pausing" not in playbook("patch_agent", trio, batch_pause=30).output


def test_a_good_wheel_is_installed_and_taken_back(trio, here):
    settings = {"package_version": "14.0.2", "package_files": [builds.wheel(here, "14.0.2", "")]}

    assert playbook("patch_agent", [here], **settings).host(here)["agent"]["release"] == "14.0.2"
    assert not playbook("patch_agent", [here], **settings).changed
    assert playbook("unpatch_agent", [here], **settings).host(here)["agent"]["release"] == "14.0.0"


def test_a_closed_window_starts_no_host_and_the_next_one_goes_on(trio):
    before = [fingerprint(host) for host in trio]

    run = playbook("patch_agent", trio, not_after="1m", batch_pause=90, fails=True)

    assert [run.host(host)["agent"]["outcome"] for host in trio] == ["restarted", "waiting", "waiting"]
    assert "The change window closed before 2" in run.output
    assert [fingerprint(host) for host in trio[1:]] == before[1:]
    racks = [Host(host.name, neutron_ovs_failure_domain=host.name) for host in trio]
    assert "1 of 3 hosts need nothing. 2 are due, in 2 batches." in playbook("patch_agent", racks).output


def test_a_fix_that_an_upgrade_took_is_lost_and_no_backup_goes_over_the_upgrade(trio, here):
    upgraded = here.sh(f"cat {STEIN_SOURCE}") + "# A newer release.\n"
    playbook("patch_agent", [here])
    here.sh(f"cat > {STEIN_SOURCE}", stdin=upgraded)

    assert playbook("audit", [here]).host(here)["agent"]["state"] == "lost"
    playbook("unpatch_agent", [here])

    assert here.sh(f"cat {STEIN_SOURCE}") == upgraded


SWITCH_PID = "$(cat /run/openvswitch/ovs-vswitchd.pid)"
DATABASE_PID = "$(cat /run/openvswitch/ovsdb-server.pid)"
FAULTS = {
    "module killed": "kill -KILL $MODULE",
    "agent restarted": f"(sleep 4; /usr/bin/systemctl restart {AGENT_UNIT}) &",
    "vswitchd frozen": f"kill -STOP {SWITCH_PID}; (sleep 9; kill -CONT {SWITCH_PID}) &",
    "ovsdb frozen": f"kill -STOP {DATABASE_PID}; (sleep 9; kill -CONT {DATABASE_PID}) &",
    "vswitchd restarted": "(sleep 3; /usr/bin/systemctl restart ovs-vswitchd) &",
    "ovsdb restarted": "(sleep 3; /usr/share/openvswitch/scripts/ovs-ctl --no-ovs-vswitchd restart) &",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_after_a_fault_during_the_restart_ports_work_and_the_next_run_converges(network, trio, here, fault):
    vms = network.boot(here), network.boot(here)

    with (
        here.intercepting("systemctl", "restart*", FAULTS[fault]),
        started("patch_agent", [here], timeout=6, sync_timeout=60) as (run, _report),
    ):
        output = run.communicate()[0]

    assert "Traceback" not in output
    here.wait_for_sync()
    vms[0].wait_to_reach(vms[1])
    playbook("patch_agent", [here])
    assert here.agent()["state"] == "running"
    assert vms[0].reaches(vms[1])


def test_a_full_disk_leaves_the_agent_untouched(trio, here):
    before = fingerprint(here)
    here.sh(f"mkdir -p {STATE_DIR}; mount -t tmpfs -o size=16k tmpfs {STATE_DIR}")
    try:
        run = playbook("patch_agent", [here], fails=True)
    finally:
        here.sh(f"umount {STATE_DIR}")

    assert "No space left" in run.host(here)["errors"][0]
    assert fingerprint(here) == before


def test_two_rollouts_at_once_converge(network, trio, here, there):
    vms = network.boot(here), network.boot(here)

    with started("patch_agent", [here]) as (first, _), started("patch_agent", [here]) as (second, _):
        first.communicate(), second.communicate()

    playbook("patch_agent", [here, there])
    assert here.agent()["state"] == there.agent()["state"] == "running"
    assert here.sh(f"cat {STEIN_SOURCE}") == there.sh(f"cat {STEIN_SOURCE}")  # As one rollout leaves it.
    assert vms[0].reaches(vms[1])


@pytest.mark.parametrize("end", ["oldest", "newest"])
def test_a_failed_edit_is_taken_out_and_stops_the_rollout_on_other_ansible_cores(trio, here, end):
    before = [fingerprint(host) for host in trio]
    hosts = [host.over_ssh() for host in trio]

    with here.intercepting("systemctl", "restart*", "true", instead=True):
        run = playbook("patch_agent", hosts, fails=True, program=tools.ansible_playbook(end))

    assert [run.host(host)["agent"]["outcome"] for host in trio] == ["rolled_back", "waiting", "waiting"]
    assert fingerprint(here)[1] == before[0][1]
    assert [fingerprint(host) for host in trio[1:]] == before[1:]


@pytest.mark.parametrize(("budget", "last"), [(0, "waiting"), (1, "restarted")])
def test_a_failure_after_the_canary_counts_against_the_budget(trio, there, budget, last):
    with there.intercepting("systemctl", "restart*", "true", instead=True):
        run = playbook("patch_agent", trio, fails=True, restart="always", fixes=[], max_batch=1, max_failures=budget)

    assert [run.host(host)["agent"]["outcome"] for host in trio] == ["restarted", "rolled_back", last]
