"""Whole playbooks. These need the lab of the scenario `default`."""

import json
import tempfile
from pathlib import Path
from statistics import median

from lab.cloud import PROJECT, Neutron
from lab.host import Host
from lab.playbooks import inventory_of, own_environment, playbook
from lab.shell import run as command
from lab.shell import say

from .figures import seconds, show

ROUNDS = 3
FORKS = ("--forks", "5")
TWO_PINGS = [{"hosts": "all", "gather_facts": False, "become": True, "tasks": [{"ansible.builtin.ping": None}] * 2}]


def audit_cost(host):
    variables = host.over_ssh().variables
    hosts = [Host(f"alias{number}", **variables) for number in range(100)]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "hosts.json").write_text(json.dumps(inventory_of(hosts)))
        Path(folder, "pings.yml").write_text(json.dumps(TWO_PINGS))
        pings, audits = [], []
        for _ in range(ROUNDS):
            pings.append(
                seconds(
                    lambda: command(
                        "ansible-playbook", "-i", "hosts.json", "pings.yml", *FORKS, cwd=folder, env=own_environment()
                    )
                )
            )
            audits.append(seconds(lambda: playbook("audit", hosts, *FORKS)))
    say(f"100 names for one healthy host with a real agent, over SSH with sudo; medians of {ROUNDS}")
    show("playbook audit", median(audits), "s", ("two pings", median(pings)), limit=1.5)


def against_a_restart(neutron, host):
    network = neutron.network()
    rule = {"tenant_id": PROJECT, "security_group_id": network.open_group, "direction": "ingress", "protocol": "tcp"}
    rules = [{**rule, "port_range_min": port, "port_range_max": port} for port in range(1000, 1600, 2)]
    neutron.call("POST", "security-group-rules", {"security_group_rules": rules})
    for vm in [network.boot(host) for _ in range(20)][:4]:
        vm.leak()
    results = []
    cleanup = seconds(lambda: results.append(host.clean()))
    say(f"A real agent with {results[0]['bridge']['flows']:,} flows, {results[0]['removed']['flows']:,} stale; one run")
    host.restore(results[0]["run_id"])
    show(
        "a restart, to its first sync", host.module("neutron_agent_restart")["sync_seconds"], "s", ("clean-up", cleanup)
    )


def run():
    neutron, host = Neutron(), Host("novs-compute1")
    try:
        network = neutron.network()
        for _ in range(5):
            network.boot(host)
        audit_cost(host)
        against_a_restart(neutron, Host("novs-compute2"))
    finally:
        neutron.tidy()
