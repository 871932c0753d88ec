"""Hosts on which Neutron's features have written their flows, and some ports have then left behind the agent's back.

On the scenario `features`, `python -m lab.scenes NAME` saves one as a recording.
"""

import contextlib
import json
import re
import sys
import uuid
from typing import NamedTuple

from . import images, routers
from .cloud import Neutron
from .computes import compute
from .host import AGENT_UNIT
from .recordings import FOLDER
from .shell import wait_for

COMMANDS = [
    "ovs-ofctl -O OpenFlow13 dump-flows br-int",
    "ovs-ofctl dump-flows br-int",
    "ovs-ofctl -O OpenFlow13 dump-ports-desc br-int",
    "ovs-vsctl -t 5 list Open_vSwitch",
    "ovs-vsctl -t 5 list bridge br-int",
    "ovs-vsctl -t 5 list interface",
    "ovs-vsctl -t 5 show",
]
QOS_RULES = [
    ("dscp_marking_rule", {"dscp_mark": 26}),
    ("minimum_bandwidth_rule", {"min_kbps": 1000}),
    ("packet_rate_limit_rule", {"max_kpps": 9, "direction": "egress"}),
    ("packet_rate_limit_rule", {"max_kpps": 9, "direction": "ingress"}),
]


class Leaver(NamedTuple):
    row_name: str
    ofport: int
    mac: str


def extensions(neutron, host):
    network = neutron.network()
    owner = network.boot(host)
    network.port(host, device_owner="network:dhcp", port_security_enabled=False)
    policy = neutron.create("policy", "qos/policies", name="limited")["id"]
    for kind, fields in QOS_RULES:
        neutron.call("POST", f"qos/policies/{policy}/{kind}s", {kind: fields})
    vm, disabled = network.boot(host, qos_policy_id=policy), network.boot(host)
    neutron.create("log", "log/logs", resource_type="security_group", resource_id=network.open_group, target_id=vm.id)
    address = neutron.create("local_ip", "local_ips", network_id=network.id)
    neutron.create("port_association", f"local_ips/{address['id']}/port_associations", fixed_port_id=owner.id)
    neutron.update_port(disabled.port, admin_state_up=False)
    host.settle()
    vm.wait_to_reach(address["local_ip_address"])
    return [vm, disabled]


def hybrid(neutron, host):
    network = neutron.network()
    return [network.boot(host, prefix="qvo") for _ in range(2)][1:]


def dvr(neutron, host):
    """A VM leaves, and so do a second network's only VM and its router port."""
    routers.start_agent(neutron, host)
    first, second = neutron.network(), neutron.network("198.51.100.0/24")
    routers.join(first, second)
    _stays, vm, lonely = (routers.with_gateway(each.boot(host), each) for each in (first, first, second))
    vm.wait_to_reach(lonely)
    [port] = neutron.call("GET", f"ports?network_id={second.id}&fixed_ips=ip_address=198.51.100.1")["ports"]
    name = "qr-" + port["id"][:11]
    return [vm, lonely, Leaver(name, host.ofport(name), port["mac_address"])]


def _driven_by(extension, count, staying):
    def scene(neutron, host):
        network = neutron.network()
        vms = [network.boot(host).finish_booting() for _ in range(count)]
        host.sh(f"lab-extension {extension}", stdin=json.dumps([vm.port for vm in vms]))
        return vms[staying:]

    return scene


# Each has its play, its release, its firewall and the agent's settings.
SCENES = {
    "neutron29-extensions": (extensions, 29, "openvswitch", {"extensions": "qos,log,local_ip,dhcp,metadata_path"}),
    "neutron29-hybrid-whole": (hybrid, 29, "iptables_hybrid", {}),
    "neutron29-dvr": (dvr, 29, "openvswitch", {"dvr": "true"}),
    "stein-dvr": (dvr, 14, "openvswitch", {"dvr": "true"}),
    "fwaas-alone": (_driven_by("fwaas", 2, staying=1), 29, "noop", {}),
    "fwaas-with-security-groups": (_driven_by("fwaas", 2, staying=1), 29, "openvswitch", {}),
    "taas": (_driven_by("taas", 4, staying=0), 29, "openvswitch", {}),
}


def _flows_of(host, port):
    """By their text alone. A MAC in an action or at priority 99 is a gateway's, and that flow serves its subnet."""
    by_mac = {flow for flow in host.flows() if re.search(rf"priority=(?!99,)\S*{port.mac}", flow)}
    return host.flows_of(port.ofport) | by_mac


@contextlib.contextmanager
def played(name):
    """Yields the host, and the flows of the ports that have left it."""
    play, release, firewall, settings = SCENES[name]
    neutron = Neutron(release)
    # The server remembers a host by its name.
    with compute(f"novs-{uuid.uuid4().hex[:6]}", release, firewall, image=images.build("extras"), **settings) as host:
        neutron.wait_for_agents(host)
        leaving = play(neutron, host)
        host.settle()
        host.sh(f"systemctl kill --signal=STOP {AGENT_UNIT}; systemctl stop l3-agent || true")
        stale = set().union(*(_flows_of(host, port) for port in leaving))
        for port in leaving:
            host.vsctl("del-port", port.row_name)
            host.sh(f"ip link delete {port.row_name}", check=False)
        wait_for("the ports to go", lambda: host.rows().isdisjoint(port.row_name for port in leaving))
        yield host, stale


def record(name):
    with played(name) as (host, stale):
        (FOLDER / name).mkdir()
        for command in COMMANDS:
            (FOLDER / name / command.replace(" ", "_")).write_text(host.sh(command))
        (FOLDER / name / "stale.flows").write_text("".join(f"{flow}\n" for flow in sorted(stale)))


if __name__ == "__main__":
    record(sys.argv[1])
