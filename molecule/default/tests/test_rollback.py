"""A rollout that goes wrong. The scenario `rollout` has more hosts, releases and faults."""

import re

import pytest

from lab import builds
from lab.host import AGENT_UNIT, STEIN_SOURCE
from lab.playbooks import playbook


def fingerprint(host):
    return host.agent_pid(), host.sh(f"sha256sum {STEIN_SOURCE}")


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        pytest.param(builds.CRASHES, "exited|did not start", id="crashes"),
        pytest.param(builds.FORGETS_THE_FIREWALL, "did not give", id="loses flows", marks=pytest.mark.slow),
    ],
)
def test_a_bad_build_breaks_only_the_canary_which_is_rolled_back(network, here, there, code, complaint):
    hosts = [here, there]
    vms = network.boot(here), network.boot(here)
    [wheel] = {builds.wheel(host, "14.0.1", code) for host in hosts}
    before = [fingerprint(host) for host in hosts]

    run = playbook(
        "patch_agent", hosts, fails=True, package_version="14.0.1", package_files=[wheel], timeout=10, max_failures=5
    )

    assert re.search(complaint, run.host(here)["errors"][0])
    assert code != builds.CRASHES or "a bad build" in here.sh(f"journalctl -u {AGENT_UNIT}")
    assert [run.host(host)["agent"]["outcome"] for host in hosts] == ["rolled_back", "waiting"]
    assert fingerprint(there) == before[1]
    assert fingerprint(here)[1] == before[0][1]
    assert (here.agent()["release"], here.agent()["synced"]) == ("14.0.0", True)
    assert vms[0].reaches(vms[1])
