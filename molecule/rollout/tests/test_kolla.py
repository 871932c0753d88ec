import pytest

from lab import kolla
from lab.host import STEIN, STEIN_SOURCE
from lab.playbooks import playbook
from lab.shell import run

FILE = f"sha256sum {STEIN_SOURCE}; stat -c '%U %a' {STEIN_SOURCE}"


@pytest.fixture(scope="module")
def kolla_host():
    with kolla.kolla_host() as host:
        assert not host.succeeds("command -v ovs-ofctl ovs-vsctl virsh")
        yield host


def test_remediate_restore_and_unpatch_with_no_variable_set(kolla_host, network):
    with kolla.agent_container() as agent:
        original = agent.sh(FILE)
        neighbour, vm = network.boot(kolla_host), network.boot(kolla_host).leak()
        orphan = network.boot(kolla_host).lose_device()
        leaked = kolla_host.flows_of(vm.ofport, vm.mac)
        assert leaked

        cured = playbook("remediate", [kolla_host])

        entry = cured.host(kolla_host)
        assert (entry["agent"]["layout"], entry["agent"]["state"]) == ("container", "running")
        assert entry["held_reasons"] == {"too_young": 1}  # So libvirt was asked.
        assert not kolla_host.flows_of(vm.ofport, vm.mac)
        second = network.boot(kolla_host)
        neighbour.wait_to_reach(second)
        assert not kolla_host.flows_of(second.leak().ofport, second.mac)
        assert kolla_host.clean(min_row_age=0)["removed"]["rows"] == 1
        assert orphan.tap not in kolla_host.rows()

        playbook("restore", [kolla_host], run_id=cured.report["run_id"])
        assert kolla_host.flows_of(vm.ofport, vm.mac) == leaked
        playbook("unpatch_agent", [kolla_host])
        assert agent.sh(FILE) == original
        kolla_host.module("neutron_agent_patch")

    with kolla.agent_container():
        kolla_host.wait_for_sync()
        assert kolla_host.agent()["state"] == "lost"


def test_the_fix_is_taken_out_of_a_container_that_has_stopped(kolla_host):
    with kolla.agent_container() as agent:
        kolla_host.wait_for_sync()
        original = agent.sh(FILE)
        kolla_host.module("neutron_agent_patch")
        run("docker", "stop", agent.name)

        assert kolla_host.module("neutron_agent_patch", state="absent", site_packages=STEIN)["changed"]

        kolla_host.restart_agent()
        assert agent.sh(FILE) == original


def test_a_read_only_image_is_refused_with_advice(kolla_host):
    writable = ["/tmp", "/etc/neutron", "/var/log/neutron", "/var/lib/neutron", "/usr/local/bin"]
    with kolla.agent_container("--read-only", *(f"--volume={path}" for path in writable)):
        kolla_host.wait_for_sync()

        refusal = playbook("patch_agent", [kolla_host], fails=True)

    assert "Build the fix into the image" in refusal.host(kolla_host)["errors"][0], refusal.output
