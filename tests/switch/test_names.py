"""Names that a host cannot resolve by itself, and a Neutron that is given as a mapping."""

import json
import re
import uuid

import pytest

from lab.playbooks import output_of, started
from lab.runs import played, written
from lab.stand_ins import neutron, neutron_port

LOST_MAC, FLOATING = "fa:16:3e:fc:fb:0c", "203.0.113.9"
DIRECT = {"no_proxy": "*"}


def test_an_accepted_port_is_looked_up_in_a_cloud_whose_password_reaches_no_output(switch, leaked):
    port = neutron_port(str(uuid.uuid4()), LOST_MAC, "other", "192.0.2.77")
    live = [neutron_port(each["port_id"], each["mac"], switch.name) for each in switch.audit()["live_ports"]]
    accepted = [{"name": "192.0.2.77", "why": "Kept for the vendor.", "until": "2099-01-01"}]
    with (
        neutron([port, *live], password="s3cr3t") as cloud,
        started("cleanup", [switch], "-vvv", environment=DIRECT, cloud=cloud, accepted=accepted) as (process, report),
    ):
        output = process.communicate()[0]
        assert process.returncode == 0, output[-6000:]
        assert "s3cr3t" not in output + written(report.parent)
        [host] = json.loads(report.read_text())["hosts"]

    assert host["held_reasons"] == {"accepted": 1}
    assert host["removed"]["flows"] > 0
    assert not switch.succeeds("grep -rq s3cr3t /var/lib/neutron-ovs-remediation")


@pytest.mark.slow
def test_why_finds_a_vm_by_its_floating_ip(switch, leaked, tmp_path):
    live = switch.audit()["live_ports"][0]
    ports = [
        {**neutron_port(live["port_id"], live["mac"], switch.name), "device_id": live["instance_id"]},
        neutron_port(str(uuid.uuid4()), "fa:16:3e:00:00:09", "", FLOATING, "network:floatingip"),
    ]
    floating = {"id": "floating", "floating_ip_address": FLOATING, "fixed_ip_address": "192.0.2.1", "router_id": None}
    floating.update(port_id=live["port_id"], floating_network_id="network")
    with neutron(ports, [floating], "s3cr3t") as cloud:
        (tmp_path / "clouds.yaml").write_text(json.dumps({"clouds": {"lab": cloud}}))
        environment = {**DIRECT, "OS_CLIENT_CONFIG_FILE": str(tmp_path / "clouds.yaml")}
        output = output_of("why", [switch], environment=environment, cloud="lab", vm=FLOATING)

    assert re.search(rf"{live['mac']} port {live['port_id']}\n.*{switch.name}", output), output
    assert "on no host" not in output


@pytest.mark.slow
def test_a_template_in_a_bridges_name_is_text_in_the_pasted_cure(switch, tmp_path):
    switch.with_agents_flows().vsctl(
        "add-br", "tbr-{{7*191}}", "--", "set", "Bridge", "tbr-{{7*191}}", "datapath_type=netdev"
    )
    with started("cleanup", [switch], min_row_age=0) as (process, report):
        process.communicate()
        [finding] = json.loads(report.read_text())["hosts"][0]["findings"]

        played(["bash", "-c", finding["cure"]], tmp_path)

    assert "tbr-" not in switch.vsctl("list-br")
