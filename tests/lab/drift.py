"""Recorded hosts that disagree with Neutron, and edits of Neutron's answers that make the other disagreements."""

import json

from .field import Case
from .shell import REPO

FOLDER = REPO / "tests/data/drift"
# By folder, the code of each alarm and words of its reason.
RECORDED = {
    "neutron29-sg-healthy": [],
    "neutron29-sg-healthy-rich": [],
    "neutron29-healthy-after-restart-unswept": [],
    "stein-sg-lp1907491": [
        ("too_open", "tcp port 5432 in from 10.1.0.150. Its rules allow that only for members of app")
    ],
    "neutron29-sg-local-member-deleted": [("too_open", "tcp port 5432 from 10.1.0.152 to 10.1.0.10")],
    "neutron29-sg-deleted-member-stays": [("too_open", "tcp port 5432 from 10.1.0.150 to 10.1.0.45")],
    "neutron29-sg-deleted-rule-stays": [("too_open", "tcp port 80 in from any address, which no rule")],
    "neutron29-sg-removed-pair-stays": [("too_open", "It can send from 10.1.0.200")],
    "neutron29-sg-new-rule-missing": [("too_closed", "tcp port 8080 in from any address, which rule 3648c086")],
    "neutron29-sg-prefix-removal-minimal": [
        ("too_closed", "3306 in from 10.1.0.9,"),
        ("too_closed", "3306 in from 10.1.0.151,"),
    ],
    "neutron29-l2pop-stale": [
        ("too_open", "in from 10.1.0.169"),
        ("sent_to_wrong_host", "fa:16:3e:4f:91:85 goes to hv-novs-b, but is on hv-novs-n"),
    ],
    "neutron29-arp-responder-stale": [
        ("wrong_arp_answer", "10.1.0.160 gets fa:16:3e:f3:55:1a, but belongs to fa:16:3e:39:14:c4")
    ],
}


class Recorded(Case):
    def __init__(self, name, folder):
        super().__init__(name, folder, FOLDER)

    def saved(self, resource):
        return json.loads((self.path / f"neutron_{resource}.json").read_text())[resource]

    def save(self, resource, items, **more):
        (self.path / f"neutron_{resource}.json").write_text(json.dumps({resource: items, **more}))
        return self

    def change_port(self, name, **fields):
        """With no fields, it is deleted."""
        ports = self.saved("ports")
        return self.save(
            "ports", [{**p, **fields} if p["name"] == name else p for p in ports if fields or p["name"] != name]
        )

    def with_a_port_on(self, host):
        ports = self.saved("ports")
        port = {"id": "new", "mac_address": "m", "network_id": ports[0]["network_id"], "status": "ACTIVE"}
        return self.save("ports", [*ports, {**port, "binding:host_id": host}])

    def with_a_dhcp_agent(self, alive):
        ports, host = self.saved("ports"), "hv-novs-n"
        port = {"id": "dhcp", "mac_address": "m", "network_id": ports[0]["network_id"], "device_owner": "network:dhcp"}
        self.save("ports", [*ports, {**port, "binding:host_id": host}])
        return self.save("agents", [{"id": "dhcp", "host": host, "binary": "neutron-dhcp-agent", "alive": alive}])

    def with_agents(self, alive=True, **addresses):
        known = {"a": "172.18.0.2", "b": "172.18.0.3", "n": "172.18.0.4", **addresses}
        agents = [
            {
                "id": name,
                "host": f"hv-novs-{name}",
                "binary": "neutron-openvswitch-agent",
                "alive": alive,
                "configurations": {"tunneling_ip": ip},
            }
            for name, ip in known.items()
        ]
        return self.save("agents", agents)


# Each makes neutron29-sg-healthy disagree.
EDITS = {
    "deleted_in_neutron": lambda host: host.change_port("db1"),
    "up_while_disabled": lambda host: host.change_port("db1", admin_state_up=False),
    "on_other_network": lambda host: host.change_port("db1", network_id="another"),
    "down_in_neutron": lambda host: host.change_port("db1", status="DOWN").with_a_dhcp_agent(alive=True),
    "waits_for_dhcp": lambda host: host.change_port("db1", status="DOWN").with_a_dhcp_agent(alive=False),
    "agent_dead_in_neutron": lambda host: host.with_agents(alive=False),
    "host_not_flooded": lambda host: host.with_agents(c="172.18.0.9").with_a_port_on("hv-novs-c"),
}
