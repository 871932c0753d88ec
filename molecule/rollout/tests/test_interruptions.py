"""A rollout that is killed at each of its steps leaves a working agent, and the next run goes on."""

import pytest

from lab import builds
from lab.host import STATE_DIR, STEIN_SOURCE
from lab.playbooks import playbook, started
from lab.shell import wait_for

TURN = f"{STATE_DIR}/agent/turn.json"
# A command that the turn runs at that step, and whether it is killed after that command.
STEPS = {
    "before the restart": ("systemctl", "reset-failed*", False),
    "after the restart": ("systemctl", "restart*", True),
    "during the sync": ("ovs-ofctl", "*cookie=*", False),
}
BOTH_PROCESSES = "$(ps -o ppid= $MODULE) $MODULE"


@pytest.fixture
def vms(trio, network, here):
    return network.boot(here), network.boot(here)


def wait_for_the_turn_to_end(host):
    wait_for("the turn to end", lambda: host.succeeds(f"flock -n {STATE_DIR} true"), timeout=180)
    return host.sh(f"cat {TURN}")


@pytest.mark.parametrize("bad", [False, True], ids=["a good fix", "a bad build"])
def test_when_the_controller_dies_the_host_ends_its_turn_by_itself(vms, here, there, bad):
    build = (
        {"package_version": "14.0.1", "package_files": [builds.wheel(here, "14.0.1", builds.CRASHES)]} if bad else {}
    )
    hangs_up = "touch /tmp/reached; sleep 2; kill -KILL $(ps -o ppid= $MODULE)"

    with here.intercepting("systemctl", "restart*", hangs_up), started("patch_agent", [here], timeout=10, **build):
        wait_for("the restart", lambda: here.succeeds("rm /tmp/reached"), timeout=180)

    assert ("rolled_back" if bad else "restarted") in wait_for_the_turn_to_end(here)
    assert here.agent()["synced"]
    vms[0].wait_to_reach(vms[1])
    output = playbook("patch_agent", [here, there], "--check").output
    assert ("It was rolled back and is healthy" if bad else "1 of 2 hosts need nothing") in output


@pytest.mark.parametrize("step", STEPS)
def test_a_turn_that_is_killed_outright_is_finished_by_the_next_run(vms, here, step):
    tool, pattern, after = STEPS[step]

    with here.intercepting(tool, pattern, f"kill -KILL {BOTH_PROCESSES}", after=after):
        playbook("patch_agent", [here], fails=True)

    here.wait_for_sync()
    vms[0].wait_to_reach(vms[1])
    run = playbook("patch_agent", [here])
    assert "was interrupted while restarting" in run.output
    assert (here.agent()["state"], run.host(here)["agent"]["outcome"]) == ("running", "restarted")
    assert not playbook("patch_agent", [here]).changed


def test_a_turn_that_is_killed_while_it_edits(vms, here):
    kill = (
        "        if turn.restart:\n",
        "        __import__('os').system('kill -KILL $PPID $(ps -o ppid= $PPID)')\n        if turn.restart:\n",
    )
    agent = here.agent_pid()
    with here.mutated("_agent/turn.py", *kill):
        here.sh(here.module_command("neutron_agent_rollout"), check=False)
    assert (here.agent_pid(), here.agent()["state"]) == (agent, "on_disk")

    assert "was interrupted while changing" in playbook("patch_agent", [here]).output

    assert here.agent()["state"] == "running"


def test_a_rollback_that_is_killed_is_finished_though_the_agent_is_down(vms, here):
    original = here.sh(f"cat {STEIN_SOURCE}")
    build = {"version": "14.0.1", "files": [builds.wheel(here, "14.0.1", builds.CRASHES)], "timeout": 10}
    kill = (
        "        if turn.is_new_code:\n",
        "        __import__('os').system('kill -KILL $PPID $(ps -o ppid= $PPID)')\n        if turn.is_new_code:\n",
    )
    with here.mutated("_agent/turn.py", *kill):
        here.sh(here.module_command("neutron_agent_rollout", **build), check=False)
    assert "rolling_back" in here.sh(f"cat {TURN}")

    run = playbook("patch_agent", [here], fails=True)

    assert "was interrupted while rolling back" in run.output
    assert (run.host(here)["agent"]["outcome"], here.sh(f"cat {STEIN_SOURCE}")) == ("rolled_back", original)
    assert here.agent()["synced"]
    vms[0].wait_to_reach(vms[1])
