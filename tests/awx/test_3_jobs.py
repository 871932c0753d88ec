"""Jobs that need more than a switch: a real agent, or Neutron's credentials."""

import json

from lab import stand_ins
from lab.host import STEIN_SOURCE
from lab.serverless.host import serverless_host
from lab.serverless.life import Life, vm
from lab.shell import run

PASSWORD = "s3cret-word"


def test_a_rollout_and_its_undo(awx, set_up, network):
    set_up()
    with serverless_host(network=network) as host:
        life = Life(host, "14")
        stock, port = host.sh(f"cat {STEIN_SOURCE}"), vm(11)
        life.do(life.plug, port)
        host.over_ssh()
        host.sh("/usr/sbin/sshd -o UsePAM=no")
        variables = json.dumps({"ansible_host": host.name, "neutron_ovs_accept_risks": ["rabbitmq"]})  # No server.
        inventory = awx.named("inventories", "Hypervisors")["id"]
        entry = awx.call("hosts/", {"name": "agent", "inventory": inventory, "variables": variables})
        try:
            patch = awx.launch("patch the agent", limit="agent")
            assert (patch["status"], host.agent()["state"]) == ("successful", "running"), awx.output(patch["id"])
            assert life.admits(port)

            unpatch = awx.launch("unpatch the agent", limit="agent")
            assert (unpatch["status"], host.sh(f"cat {STEIN_SOURCE}")) == ("successful", stock)
        finally:
            awx.call(f"hosts/{entry['id']}/", method="DELETE")


def test_with_an_openstack_credential_a_row_goes_whose_port_neutron_has_deleted(awx, set_up, hosts, network):
    host = hosts[1]
    [row] = host.reset().with_agents_flows().add_dead_rows(1)
    set_up()
    assert awx.launch("clean up", limit="hv2")["status"] == "successful"
    assert row in host.rows()
    gateway = run("docker", "network", "inspect", "-f", "{{(index .IPAM.Config 0).Gateway}}", network).stdout.strip()

    with stand_ins.neutron([], password=PASSWORD, address=gateway) as cloud:
        inputs = {"host": cloud["auth"]["auth_url"], "username": "admin", "password": PASSWORD}
        inputs.update(project="admin", domain="Default", project_domain_name="Default")
        kind = next(each["id"] for each in awx.all("credential_types/") if each["namespace"] == "openstack")
        organization = awx.all("organizations/?name=Default")[0]["id"]
        awx.call(
            "credentials/", {"name": "Cloud", "organization": organization, "credential_type": kind, "inputs": inputs}
        )
        set_up(credentials=["SSH", "Cloud"])
        job = awx.launch("clean up", limit="hv2")

    assert (job["status"], row in host.rows()) == ("successful", False), awx.output(job["id"])
    assert PASSWORD not in json.dumps([job, awx.output(job["id"]), awx.all(f"jobs/{job['id']}/job_events/")])
