"""Neutron's unit tests for its agent, on the source as published and with the fixes."""

import os
import re

import pytest

from lab import images
from lab.host import Host, container

AGENT_TESTS = "neutron.tests.unit.plugins.ml2.drivers.openvswitch.agent"


def results(host, release):
    tests = f"{AGENT_TESTS}.test_ovs_neutron_agent {AGENT_TESTS}.test_ovs_tunnel"
    output = host.sh(
        f"cd /tmp; /openstack/venvs/neutron-{release}/bin/python -m testtools.run {tests} 2>&1", check=False
    )
    ran = re.search(r"(?m)^Ran (\d+) tests", output)
    assert ran, output[-3000:]
    return int(ran[1]), sorted(re.findall(r"(?m)^(?:FAIL|ERROR): (\S+)", output))


@pytest.mark.slow
@pytest.mark.parametrize("release", [14, 29])
def test_they_pass_with_the_fixes_as_they_do_without(release):
    name = f"novs-upstream-{os.getpid()}"
    with container(name, images.build("neutron-tests"), "--network=none", command=["sleep", "infinity"]):
        host = Host(name)
        ran, failed = results(host, release)
        folder = host.sh(f"echo /openstack/venvs/neutron-{release}/lib/python3*/site-packages").strip()

        assert len(host.module("neutron_agent_patch", site_packages=folder)["pending_fixes"]) == 4

        print(f"{ran} tests, of which {len(failed)} fail on the published source too")
        assert results(host, release) == (ran, failed)
        assert len(failed) < ran / 20 > 5
