"""Hosts that release 1.1.0 fixed, and settings that only the next start will find."""

import uuid

import pytest

from lab import old_fixes
from lab.cloud import Neutron
from lab.computes import compute
from lab.host import AGENT_UNIT, STATE_DIR, STEIN_SOURCE
from lab.playbooks import playbook

DROP_INS = f"/etc/systemd/system/{AGENT_UNIT}.service.d"
KEEPER = f"{STATE_DIR}/agent/keep-fixed.pyz"


@pytest.fixture(scope="module")
def host():
    neutron = Neutron(14)
    with compute(f"novs-agent-{uuid.uuid4().hex[:6]}", 14) as host:
        neutron.wait_for_agents(host)
        host.wait_for_sync()
        host.sh(f"cp {STEIN_SOURCE} /tmp/stock")
        neutron.network().boot(host)
        yield host


@pytest.fixture
def old(host):
    """It runs the fixes of 1.1.0, and has that release's keeper."""
    host.module("neutron_agent_rollout", keep_fixed=True, fixes=[])
    old_fixes.put_into(host)
    host.sh(f"cp /tmp/keep-fixed.pyz {KEEPER}; rm -f {STATE_DIR}/agent/turn.json")
    restart_by_hand(host)
    return host


def restart_by_hand(host):
    host.sh(f"systemctl reset-failed; systemctl restart {AGENT_UNIT}")
    host.wait_for_sync()


def fix(host):
    found = host.agent()["fixes"]["vacated_number"]
    return found["state"], found["withdrawn_form"]


def test_it_is_told_until_its_agent_runs_the_present_form_which_then_lasts(old):
    audit = playbook("audit", [old])
    assert audit.host(old)["agent"]["state"] == "missing"
    assert "Run patch_agent" in audit.output
    old.module("neutron_agent_patch")
    assert fix(old) == ("on_disk", True)

    playbook("patch_agent", [old])

    assert (fix(old), old.agent()["state"], old.agent()["notes"]) == (("running", False), "running", [])
    assert not old.module("neutron_agent_rollout")["changed"]
    old.sh(f"cp /tmp/stock {STEIN_SOURCE}")  # An upgrade.
    restart_by_hand(old)
    assert fix(old) == ("running", False)


def test_it_is_unpatched_byte_for_byte(old):
    assert "vacated_number" in old.module("neutron_ovs_command", state="absent", fails=True)["msg"]

    assert old.module("neutron_agent_rollout", state="absent")["outcome"] == "restarted"

    assert old.succeeds(f"cmp /tmp/stock {STEIN_SOURCE}")
    assert fix(old) == ("missing", False)


def test_a_rollback_does_not_bring_the_form_back(old):
    old.write(f"{DROP_INS}/picky.conf", f"[Service]\nExecStartPre=/bin/sh -c '! grep -q second_row {STEIN_SOURCE}'\n")
    old.sh("systemctl daemon-reload")
    try:
        assert old.module("neutron_agent_rollout", fails=True)["outcome"] == "rolled_back"
    finally:
        old.sh(f"rm {DROP_INS}/picky.conf; systemctl daemon-reload")

    assert fix(old) == ("missing", False)
    assert old.agent()["fixes"]["lp1992109"]["state"] == "running"


def test_a_restart_after_an_upgrade_does_not_bring_the_form_back(old):
    old.sh(f"cp /tmp/stock {STEIN_SOURCE}")
    assert fix(old) == ("lost", True)

    old.restart_agent()

    assert fix(old) == ("lost", False)


ON = "[AGENT]\ndrop_flows_on_start = true\n"
PROGRAM = "/openstack/venvs/neutron-14/bin/neutron-openvswitch-agent"
UNIT = f"{DROP_INS}/drop.conf"


@pytest.mark.parametrize(
    "files",
    [
        {"/etc/neutron/neutron.conf.d/drop.conf": ON},
        {UNIT: "[Service]\nEnvironment='A=b c' OS_AGENT__DROP_FLOWS_ON_START=true\n"},
        {UNIT: "[Service]\nEnvironmentFile=/etc/drop\n", "/etc/drop": "OS_AGENT__DROP_FLOWS_ON_START='true'\n"},
        {UNIT: f"[Service]\nExecStart=\nExecStart={PROGRAM} --config-file=/etc/drop\n", "/etc/drop": ON},
    ],
    ids=["default folder", "environment", "environment file", "new arguments"],
)
def test_drop_flows_on_start_is_a_risk_wherever_the_next_start_finds_it(host, files):
    assert not host.agent(preflight=True)["risks"]
    for path, text in files.items():
        host.write(path, text)
    host.sh("systemctl daemon-reload")
    try:
        assert [risk["code"] for risk in host.agent(preflight=True)["risks"]] == ["drop_flows_on_start"]
    finally:
        host.sh(f"rm {' '.join(files)}; systemctl daemon-reload")
