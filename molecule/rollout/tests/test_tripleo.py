import pytest

from lab import tripleo
from lab.host import STEIN_SOURCE
from lab.playbooks import playbook

FILE = f"podman exec {tripleo.AGENT} sh -c 'sha256sum {STEIN_SOURCE}; stat -c %U:%a {STEIN_SOURCE}'"
CONFIG = f"{tripleo.STAGED}/etc/neutron/plugins/ml2/openvswitch_agent.ini"


@pytest.fixture(scope="module")
def host():
    with tripleo.tripleo_host() as host:
        yield host


def test_remediate_and_unpatch_with_no_variable_set(host, clouds):
    neutron = clouds(14)
    network, original = neutron.network(), host.sh(FILE)
    neighbour, vm = network.boot(host), network.boot(host).leak()
    assert host.flows_of(vm.ofport, vm.mac)

    agent = playbook("remediate", [host]).host(host)["agent"]

    assert (agent["layout"], agent["state"]) == ("container", "running")
    assert host.agent()["service"] == f"tripleo_{tripleo.AGENT}.service"
    assert not host.flows_of(vm.ofport, vm.mac)
    second = network.boot(host)
    neighbour.wait_to_reach(second)
    assert not host.flows_of(second.leak().ofport, second.mac)
    playbook("unpatch_agent", [host])
    assert host.sh(FILE) == original


def test_the_preflight_reads_the_staged_tree(host):
    assert not host.agent(preflight=True)["risks"]
    host.sh(f"sed -i.before '/^.agent.$/a drop_flows_on_start = True' {CONFIG}")
    try:
        assert [risk["code"] for risk in host.agent(preflight=True)["risks"]] == ["drop_flows_on_start"]
    finally:
        host.sh(f"mv {CONFIG}.before {CONFIG}")
