"""A compute host beside those of a scenario, with an agent that has seen no port yet."""

import contextlib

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
