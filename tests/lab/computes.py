"""A compute host beside those of a scenario, with an agent that has seen no port yet."""

import contextlib

from .host import container
from .images import NODE
from .shell import run


@contextlib.contextmanager
def compute(name, release, firewall="openvswitch"):
    settings = [f"--env={each}" for each in ("LAB_ROLE=compute", f"LAB_RELEASE={release}", f"LAB_FIREWALL={firewall}")]
    with container(name, NODE, "--network=novs-management", f"--hostname={name}", *settings) as host:
        run("docker", "network", "connect", "novs-provider", name)
        yield host
