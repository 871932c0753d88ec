"""Runs the command that a finding or `why` gives as its cure."""

import re


def run_cure(host, cure, **settings):
    if "neutron_agent_restart" in cure:
        host.restart_agent()
    elif cure.startswith("ansible-playbook"):
        host.clean(**dict(re.findall(r"-e neutron_ovs_(\w+)=(\S+)", cure)), **settings)
    else:
        host.sh(cure)
