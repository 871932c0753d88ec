"""The playbooks install and uninstall, and the watcher's unit."""

import json
import os

import pytest

from lab.bridges import Port
from lab.command import watcher_state
from lab.host import AGENT_FILE, STATE_DIR, container
from lab.images import NODE
from lab.playbooks import QUICK, output_of, playbook
from lab.shell import wait_for
from lab.switch import switch_host

UNIT = "neutron-ovs-watch"
SETTINGS = {"watcher": "clean", "textfile_dir": "/srv/text file"}
EVERYTHING = "find /etc /usr/local /var/lib /srv -xdev -ipath '*neutron?ovs*' -not -path '/etc/init.d/*' | sort"


@pytest.fixture
def host():
    with switch_host(f"novs-install-{os.getpid()}") as own:
        yield own.with_agents_flows()


def test_a_watcher_is_installed_cures_is_reported_and_is_taken_off_again(host):
    going, spared = (host.wire(Port.numbered(number)) for number in (10, 11))
    before, settings = host.sh(EVERYTHING), {**SETTINGS, "spare": [spared.mac]}
    with container(f"novs-plain-{os.getpid()}", NODE, "--network=none", command=["sleep", "infinity"]) as plain:
        plain.sh("rm /lib/systemd/system/neutron-openvswitch-agent.service")
        output = output_of("install", [host, plain], **settings)
        assert "have the command: 1. Passed over: 1." in output
        assert not plain.succeeds("command -v neutron-ovs")
    assert not host.module("neutron_ovs_command", settle_seconds=0, rescue_seconds=0, **settings)["changed"]
    assert not host.module("neutron_ovs_command")["changed"]
    assert "Watchers that clean: 1." in output_of("install", [host], keep_runs=7)

    host.vsctl("del-port", going.name, "--", "del-port", spared.name)
    wait_for("the cure", lambda: watcher_state(host)["removed_flows"], timeout=30)
    assert (bool(host.flows_of(10)), bool(host.flows_of(11))) == (False, True)
    assert "spare names it" in host.sh("neutron-ovs audit")
    report = playbook("audit", [host], **settings)
    assert f"the watcher or the command removed {len(going.flows())} flows on {host.name}" in report.output
    assert len(host.sh("ls '/srv/text file'").split()) == 2

    assert f"journals and holds in {STATE_DIR} are kept" in output_of("uninstall", [host])
    assert not host.succeeds("pgrep -f 'neutron-ov[s] watch'")
    assert not host.module("neutron_ovs_command", state="absent")["changed"]
    assert host.restore("last")["restored"]["flows"] == len(going.flows())

    output = output_of("uninstall", [host], purge=True)
    assert "nothing of the collection left: 1" in output
    assert f"journals in {STATE_DIR} were deleted" in output
    assert host.sh(EVERYTHING) == before
    assert not host.module("neutron_ovs_command", state="absent", purge=True)["changed"]


@pytest.mark.slow
def test_the_playbook_changes_what_is_named_even_as_its_default(host):
    host.module("neutron_ovs_command", spare=["fa:16:3e:00:00:01"], max_ports=5, state_dir="/srv/state", **SETTINGS)

    output = output_of("install", [host], "-e", "host_command_max_ports=100", spare=[], watcher="report")

    stored = json.loads(host.sh("cat /etc/neutron-ovs.json"))["settings"]
    assert stored.keys() - QUICK.keys() == {"state_dir", "textfile_dir"}
    assert "That only report: 1." in output


def test_only_a_purge_takes_what_an_undo_or_a_late_vm_needs(host):
    host.module("neutron_ovs_command", state_dir="/srv/state")
    [name] = host.add_dead_rows(1)
    host.sh("neutron-ovs cleanup --min-row-age 0 --settle-seconds 0 --rescue-seconds 0")

    result = host.module("neutron_ovs_command", state="absent")
    assert host.succeeds("test -d /srv/state/journal -a -f /srv/state/rescue-br-int.pyz")
    assert (result["kept"], result.get("warnings", [])) == (["/srv/state"], [])
    assert "neutron_ovs_state_dir" in result["notes"][0]
    host.restore("last", state_dir="/srv/state")
    assert name in host.rows()

    host.module("neutron_ovs_command", state="absent", state_dir="/srv/state", purge=True, check=True)
    assert host.succeeds("test -d /srv/state/journal")
    host.module("neutron_ovs_command", state="absent", state_dir="/srv/state", purge=True)
    assert not host.succeeds("test -e /srv/state")


def test_the_unit_is_confined_and_capped_and_comes_back(host):
    assert host.module("neutron_ovs_command", check=True, **SETTINGS)["changed"]
    assert not host.succeeds("command -v neutron-ovs")
    host.module("neutron_ovs_command", **SETTINGS)
    pid = host.sh(f"systemctl show --value -p MainPID {UNIT}").strip()
    inside = f"nsenter --target {pid} --mount touch"

    assert [host.succeeds(f"{inside} {folder}/x") for folder in ("/etc", "/usr", "/var/lib", STATE_DIR)] == [0, 0, 0, 1]
    assert "CapEff:\t0000000000000002" in host.sh(f"cat /proc/{pid}/status")
    assert host.sh(f"systemctl show --value -p MemoryMax -p CPUQuotaPerSecUSec {UNIT}").split() == ["1s", str(1 << 30)]
    assert UNIT not in host.sh(f"systemd-analyze verify {UNIT}.service 2>&1")

    host.sh(f"kill -KILL {pid}")
    wait_for("a new watcher", lambda: watcher_state(host)["looks"] > 1, timeout=30)

    host.module("neutron_ovs_command", watcher="none")
    assert not host.succeeds(f"systemctl cat {UNIT}")
    assert not host.sh("ls '/srv/text file'")
    assert "stays, because" in str(host.module("neutron_ovs_command", state="absent")["warnings"])
    assert host.sh(f"ls -A {STATE_DIR}") == "x\n"


def test_uninstall_keeps_the_originals_of_a_fix_that_is_applied(host):
    source = f"/usr/lib/python3/dist-packages/{AGENT_FILE}"
    original = host.sh(f"cat {source}")
    host.module("neutron_ovs_command")
    backup = host.module("neutron_agent_patch")["backup_file"]
    before = host.sh(EVERYTHING)

    assert "Run unpatch_agent first" in host.module("neutron_ovs_command", state="absent", fails=True)["msg"]
    assert (host.sh(EVERYTHING), host.sh(f"cat {backup}")) == (before, original)

    host.module("neutron_agent_patch", state="absent")
    host.module("neutron_ovs_command", state="absent")
    assert not host.succeeds(f"test -e {STATE_DIR}")
