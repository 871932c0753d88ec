"""Runs the command that a finding or `why` gives as its cure."""

import re
import shlex

from . import tools
from .playbooks import own_environment, playbook
from .shell import run


def run_cure(host, cure, **settings):
    """For speed, a playbook's place is taken by the module that does its work."""
    if "resync" in cure:
        host.restart_agent()
    elif cure.startswith("ansible-playbook"):
        host.clean(**dict(re.findall(r"-e neutron_ovs_(\w+)=(\S+)", cure)), **settings)
    else:
        host.sh(cure)


def run_cure_in_cloud(neutron, hosts, cure):
    """With the real playbook, or the real openstack command."""
    if cure.startswith("openstack"):
        environment = {**own_environment(), **neutron.credentials}
        environment["PATH"] += f":{tools.venv_with('python-openstackclient')}"
        return run("bash", "-c", cure, env=environment)
    name, *words = shlex.split(cure.partition("fleetops.neutron_ovs.")[2])
    limit = [word.replace("HOST", hosts[0].name) for word in words]
    return playbook(name, hosts, *limit, environment=neutron.credentials, settle_seconds=1)
