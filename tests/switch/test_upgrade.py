"""A host with a real agent that has release 1.1.0's command, watcher, journals and fixes."""

import json

import pytest

from lab.command import watcher_state
from lab.domains import description
from lab.host import STATE_DIR, STEIN_SOURCE
from lab.playbooks import output_of
from lab.repository import released
from lab.serverless.life import NEIGHBOUR, Life, vm
from lab.shell import wait_for

pytestmark = pytest.mark.slow
SPARED, DEAD_ROW = "fa:16:3e:00:00:01", "tapdead"


def leak(life, number):
    """Returns the flows that stay."""
    port = vm(number)
    ofport = life.do(life.plug, port)
    life.do(life.stop, port)
    life.do(life.unplug, port)
    return lambda: life.host.flows_of(ofport, port.mac)


def test_all_goes_on_working_and_can_be_undone(serverless, tmp_path):
    host, life, reports = serverless, Life(serverless, "14"), tmp_path / "reports"
    # A libvirt that knows none of the host's VMs would not be believed about a dead row.
    host.sh("virsh define /dev/stdin", stdin=description("neighbour", NEIGHBOUR.id, NEIGHBOUR.mac, NEIGHBOUR.device))
    stock = host.sh(f"cat {STEIN_SOURCE}")
    settings = {"report_dir": str(reports), "min_row_age": 0, "accept_risks": ["rabbitmq"]}  # It has no server.
    earlier = {"ANSIBLE_COLLECTIONS_PATH": str(released("1.1.0", tmp_path))}

    def play(name, **options):
        return output_of(name, [host], **settings, **options)

    def report(name):
        return json.loads((reports / f"{name}.json").read_text())

    by_the_playbook = leak(life, 11)
    first_flows = by_the_playbook()
    play("cleanup", environment=earlier)
    run_id = report("cleanup")["run_id"]
    play("install", environment=earlier, watcher="clean", spare=[SPARED])
    by_the_watcher = leak(life, 12)
    wait_for("the old watcher's cure", lambda: watcher_state(host)["removed_flows"])
    removed = watcher_state(host)["removed_flows"]
    play("patch_agent", environment=earlier)
    assert "1.1.0" in host.sh("neutron-ovs --version")

    assert "Run patch_agent" in play("audit")
    assert "Watchers that clean: 1." in play("install")
    play("patch_agent")

    assert "1.2.0" in host.sh("neutron-ovs --version")
    assert SPARED in host.sh("cat /etc/neutron-ovs.json")
    assert {fix["state"] for fix in host.agent()["fixes"].values()} == {"running", "not_needed"}
    assert not leak(life, 13)()
    host.vsctl("add-port", "br-int", DEAD_ROW, "--", "set", "Interface", DEAD_ROW, "external_ids:iface-id=dead")
    wait_for("the new watcher's cure", lambda: DEAD_ROW not in host.rows(), timeout=45)
    assert (watcher_state(host)["removed_flows"], watcher_state(host)["halted"]) == (removed, "")
    assert run_id in play("history")

    play("uninstall", fails=True)
    play("unpatch_agent")
    play("uninstall")
    assert host.sh(f"cat {STEIN_SOURCE}") == stock
    runs = [run["run_id"] for run in host.restore("")["runs"]]
    for each in runs:
        play("restore", run_id=each)
    assert len(runs) == 3
    assert (len(by_the_playbook()), len(by_the_watcher()), DEAD_ROW in host.rows()) == (len(first_flows), removed, True)
    play("uninstall", purge=True)
    assert not host.succeeds(f"test -e {STATE_DIR}")
