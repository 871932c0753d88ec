"""Whole playbooks. These need the lab of the scenario `default`."""

import json
import tempfile
from pathlib import Path

from lab.cloud import PROJECT, Neutron
from lab.host import Host
from lab.playbooks import inventory_of, own_environment, playbook
from lab.shell import run as command
from lab.shell import say

from .figures import seconds, show

FORKS = ("--forks", "5")
TWO_PINGS = [{"hosts": "all", "gather_facts": False, "become": True, "tasks": [{"ansible.builtin.ping": None}] * 2}]


def audit_cost(neutron, host):
    variables = host.over_ssh().variables
    hosts = [Host(f"alias{number}", **variables) for number in range(100)]

    def audit(**options):
        report = playbook("audit", hosts, *FORKS, **options).report
        assert {(each["status"], each["asked_neutron"]) for each in report["hosts"]} == {("clean", bool(options))}

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "hosts.json").write_text(json.dumps(inventory_of(hosts)))
        Path(folder, "pings.yml").write_text(json.dumps(TWO_PINGS))
        words = ["ansible-playbook", "-i", "hosts.json", "pings.yml", *FORKS]
        pings = "two pings", seconds(lambda: command(*words, cwd=folder, env=own_environment()))
    say("100 names for one healthy host with a real agent, over SSH with sudo; one run each")
    show("playbook audit", seconds(audit), "s", pings, limit=1.5)
    show("the same with Neutron", seconds(lambda: audit(environment=neutron.credentials)), "s", pings)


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
            network.boot(host).finish_booting()
        audit_cost(neutron, host)
        against_a_restart(neutron, Host("novs-compute2"))
    finally:
        neutron.tidy()
