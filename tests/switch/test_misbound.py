"""A VM that runs here while Neutron binds its port elsewhere, through the playbooks."""

import pytest

from lab.bridges import Port
from lab.playbooks import playbook
from lab.stand_ins import neutron, neutron_port

VM = Port.numbered(10)
DIRECT = {"no_proxy": "*"}
# The VM's port is a veth, so the domain's own device must not be taken for one of Neutron's.
DOMAIN = f"""<domain type='qemu'><name>vm10</name><uuid>{VM.id}</uuid><memory unit='MiB'>32</memory>
  <os><type>hvm</type></os><devices><interface type='ethernet'><mac address='{VM.mac}'/><target dev='guest-nic'/>
  <model type='virtio'/><rom enabled='no'/><driver name='qemu'/></interface></devices></domain>"""


@pytest.fixture
def host(switch):
    switch.with_agents_flows(VM.flows())
    switch.write("/tmp/vm10.xml", DOMAIN)
    switch.sh(f"""
        virsh -q create /tmp/vm10.xml
        ip link add {VM.name} group 7 type veth peer name guest; ip link set guest up; ip link set {VM.name} up
        ovs-vsctl {VM.add_command()} ofport_request={VM.number}""")
    yield switch
    switch.sh("virsh destroy vm10")


def bound_to(name):
    return neutron([{**neutron_port(VM.id, VM.mac, name), "device_id": VM.id, "status": "DOWN"}], password="s3cr3t")


@pytest.mark.slow
def test_the_audit_and_why_give_it_as_the_cause_until_the_port_is_bound_here(host):
    with bound_to("other") as cloud:
        audit = playbook("audit", [host], environment=DIRECT, cloud=cloud)
        host.vsctl("set", "Port", VM.name, "tag=4095")
        why = playbook("why", [host], environment=DIRECT, cloud=cloud, vm=VM.mac).report
    host.vsctl("set", "Port", VM.name, f"tag={VM.tag}")
    with bound_to(host.name) as cloud:
        cured = playbook("audit", [host], environment=DIRECT, cloud=cloud)

    [finding] = audit.host(host)["findings"]
    assert finding["cure"] == f"openstack port set --host {host.agent()['neutron_host']} {VM.id}"
    assert (why["cause"], why["cure"]) == (finding["reason"], finding["cure"])
    assert (cured.host(host)["status"], cured.host(host)["not_checked"]) == ("clean", [])
