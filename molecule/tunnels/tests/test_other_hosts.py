"""Under l2population, a row that a VM left behind must go and come back without other hosts forgetting that VM."""

import time

import pytest

from lab.cloud import Vm
from lab.computes import with_tunnels_and_dvr


@pytest.fixture(params=[14, 29])
def cloud(request, clouds):
    neutron = clouds(request.param)
    with with_tunnels_and_dvr(neutron, 3) as hosts:
        # A stock agent has lost track of the port, and so has nothing to report when its row goes.
        hosts[0].module("neutron_agent_rollout")
        yield neutron, *hosts


def knows(host, vm):
    """Whether it has both the VM's unicast flow and its ARP answer, once the agents have had time to act."""
    time.sleep(5)
    flows = host.sh("ovs-ofctl -O OpenFlow13 --no-stats dump-flows br-tun")
    told = [line for line in flows.splitlines() if "hard_timeout" not in line]
    return any(f"dl_dst={vm.mac}" in line for line in told) and any(f"arp_tpa={vm.ip} " in line for line in told)


def test_other_hosts_keep_a_vm_whose_old_row_goes_and_comes_back(cloud):
    neutron, old, new, third = cloud
    network = neutron.network("10.9.0.0/24", **{"provider:network_type": "vxlan"})
    network.boot(old)
    observer = network.boot(third)
    guarded, unguarded = (network.boot(old).lose_device().move_to(new).finish_booting() for _ in range(2))
    new.restart_agent()  # The old host's agent may itself have reported them down by now.
    ids = old.vsctl("get", "Interface", guarded.tap, "external_ids")
    assert knows(third, guarded) and knows(third, unguarded)

    never_hidden = "_minding_other_hosts(harmless_here, remote)", "finding"
    with old.mutated("_audit/verdicts.py", *never_hidden):
        assert old.clean(min_row_age=0, only=[unguarded.mac])["removed"]["rows"] == 1
    assert not knows(third, unguarded)

    result = old.clean(min_row_age=0)
    assert (result["removed"]["rows"], result["outcome"]) == (1, "proven")
    assert knows(third, guarded)

    assert old.restore(result["run_id"])["restored"]["rows"] == 1
    assert knows(third, guarded)
    assert old.vsctl("get", "Interface", guarded.tap, "external_ids") == ids
    old.clean(min_row_age=0)
    observer.wait_to_reach(guarded)

    # The VM moves back, onto the row that os-vif had found in place just before it went.
    guarded.unplug()
    neutron.update_port(guarded.port, **{"binding:host_id": old.neutron_name})
    returned = Vm(neutron, guarded.port, old)
    old.sh(returned.device_script)
    observer.wait_to_reach(returned.wait_until_wired())
