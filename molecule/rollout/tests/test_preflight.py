"""Each refusal leaves its host untouched, names the override, and fails the run."""

import contextlib

import pytest

from lab.host import AGENT_UNIT, STEIN_SOURCE, Host
from lab.playbooks import playbook

DROP_IN = f"/etc/systemd/system/{AGENT_UNIT}.service.d/cleanup.conf"
CONFIG = "/etc/neutron/plugins/ml2/openvswitch_agent.ini"
CLEANUP_UNIT = "[Service]\\nType=oneshot\\nRemainAfterExit=yes\\nExecStart=/usr/bin/touch /tmp/unplugged"
BROKER = "$(getent hosts novs-controller | cut -d' ' -f1)"
HAZARDS = {
    "unhealthy": (f"systemctl stop {AGENT_UNIT}", f"systemctl start {AGENT_UNIT}"),
    "rabbitmq": (f"ip route add blackhole {BROKER}", f"ip route delete blackhole {BROKER}"),
    "drop_flows_on_start": (
        f"sed -i '/^.agent.$/a drop_flows_on_start = True' {CONFIG}",
        f"sed -i /drop_flows_on_start/d {CONFIG}",
    ),
    "ovs_cleanup": (
        f"printf '{CLEANUP_UNIT}' > /etc/systemd/system/neutron-ovs-cleanup.service; mkdir -p $(dirname {DROP_IN})\n"
        f"printf '[Unit]\\nRequires=neutron-ovs-cleanup.service' > {DROP_IN}; systemctl daemon-reload",
        f"rm {DROP_IN} /etc/systemd/system/neutron-ovs-cleanup.service; rm -f /tmp/unplugged; systemctl daemon-reload",
    ),
}


@contextlib.contextmanager
def hazard(host, code):
    host.sh(HAZARDS[code][0])
    try:
        yield
    finally:
        host.sh(HAZARDS[code][1])
        host.wait_for_sync()


@pytest.mark.parametrize("code", HAZARDS)
def test_a_hazard_skips_its_host(trio, here, code):
    with hazard(here, code):
        before = here.agent_pid(), here.sh(f"cat {STEIN_SOURCE}")

        run = playbook("patch_agent", [here], fails=True)

        assert f"neutron_ovs_accept_risks={code}." in run.host(here)["errors"][0]
        assert (here.agent_pid(), here.sh(f"cat {STEIN_SOURCE}")) == before


def test_the_others_go_on_and_the_override_works(trio, here, there):
    gone = Host(
        "novs-gone", ansible_connection="ssh", ansible_host="127.0.0.1", ansible_ssh_common_args="-o ProxyCommand=false"
    )
    with hazard(here, "ovs_cleanup"):
        run = playbook("patch_agent", [gone, here, there], fails=True)

        assert [run.host(host)["status"] for host in (gone, here)] == ["unreachable", "failed"]
        assert "neutron_ovs_accept_risks=unreachable" in run.output
        assert there.agent()["state"] == "running"
        assert not here.succeeds("test -e /tmp/unplugged")

        playbook("patch_agent", [gone, here], accept_risks="unreachable,ovs_cleanup")

        assert here.succeeds("test -e /tmp/unplugged")
        assert not here.agent(preflight=True)["risks"]  # An active unit is not started again.
        here.sh("systemctl stop --job-mode=ignore-dependencies neutron-ovs-cleanup")
