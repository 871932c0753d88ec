"""A compute host beside those of a scenario, with an agent that has seen no port yet."""

import contextlib
import uuid

from .host import container
from .images import NODE
from .shell import run


@contextlib.contextmanager
def compute(name, release, firewall="openvswitch", *options, image=NODE, **variables):
    """Keyword settings are the LAB_* variables that lab-init reads."""
    variables = {"role": "compute", "release": release, "firewall": firewall, **variables}
    settings = [f"--env=LAB_{key.upper()}={value}" for key, value in variables.items()]
    with container(name, image, "--network=novs-management", f"--hostname={name}", *settings, *options) as host:
        run("docker", "network", "connect", "novs-provider", name)
        yield host


@contextlib.contextmanager
def with_tunnels_and_dvr(neutron, count):
    """In turn: an agent that is still starting misses the news of another's DVR MAC."""
    with contextlib.ExitStack() as stack:
        hosts = []
        stack.callback(neutron.vms.clear)
        for _ in range(count):
            name = f"novs-vxlan-{uuid.uuid4().hex[:5]}"
            hosts.append(stack.enter_context(compute(name, neutron.release, dvr="true", tunnels="true")))
            neutron.wait_for_agents(hosts[-1])
            hosts[-1].wait_for_sync()
        yield hosts
