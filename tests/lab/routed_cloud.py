"""Two hosts with real L3 agents, a DHCP agent, a router of each sort, and a host outside the cloud."""

import contextlib
import re
import shlex
import uuid
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from . import routers
from .cloud import Neutron, Vm
from .computes import compute
from .host import container
from .images import NODE, build
from .shell import wait_for

SORTS = {"legacy": {"distributed": False}, "ha": {"distributed": False, "ha": True}, "dvr": {"distributed": True}}
_HOSTS = {"dvr": "true", "tunnels": "true", "direct_egress": "false"}  # Direct egress breaks HA routers.
OUTSIDE = "198.18.0.1"  # Beyond the external network's gateway.
# An agent would start a daemon again before a test has looked.
_PATIENT = "[agent]\ncheck_child_processes_interval = 0\n"
_ASKS_FOR_AN_ADDRESS = """
import socket, sys
client = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
client.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
client.bind(("", 68))
client.settimeout(2)
header = bytes([1, 1, 6, 0, 1, 2, 3, 4, 0, 0, 128, 0]) + bytes(16) + bytes.fromhex(sys.argv[1].replace(":", ""))
client.sendto(header.ljust(236, bytes(1)) + bytes([99, 130, 83, 99, 53, 1, 1, 255]), ("255.255.255.255", 67))
print(socket.inet_ntoa(client.recv(999)[16:20]))
"""
# With no metadata agent behind it, the proxy answers with an error.
_ASKS_FOR_METADATA = """
import http.client
proxy = http.client.HTTPConnection("169.254.169.254", timeout=8)
proxy.request("GET", "/")
print(proxy.getresponse().status)
"""


def _python(vm, script, *words):
    inside = f"ip netns exec {vm.namespace}"
    vm.host.sh(f"{inside} ethtool -K eth0 tx off")
    return vm.host.sh(f"{inside} python3 -c {shlex.join([script, *words])}", check=False).strip()


def gets_its_address(vm):
    return _python(vm, _ASKS_FOR_AN_ADDRESS, vm.mac) == vm.ip


def gets_metadata(vm):
    return _python(vm, _ASKS_FOR_METADATA).isdigit()


def exchanges_datagrams(client, server):
    """Always between the same two ports, so that conntrack takes it for one connection."""
    own = "import socket; s = socket.socket(type=socket.SOCK_DGRAM); s.bind(('', 5000)); s.settimeout(2)\n"
    with ThreadPoolExecutor(1) as pool:
        pool.submit(_python, server, own + "s.sendto(*s.recvfrom(9))")
        asking = f"import time; time.sleep(0.7); s.sendto(b'hello', ('{server.ip}', 5000)); print(s.recv(9).decode())"
        return _python(client, own + asking) == "hello"


class Tenant(NamedTuple):
    """A router with two networks. Each has a VM, and they are on different hosts."""

    router: str
    networks: list
    public: Vm
    private: Vm
    floating_ip: str


class RoutedCloud:
    def __init__(self, neutron, hosts, outside):
        self.neutron, self.hosts, self.outside, self.tenants = neutron, hosts, outside, {}
        self._reminded = set()
        outside.sh(f"ip address add 203.0.113.1/24 dev eth0; ip address add {OUTSIDE}/32 dev lo")
        for host in hosts:
            neutron.wait_for_agents(host)
            routers.start_agent(neutron, host, "l3", "[DEFAULT]\nenable_metadata_proxy = true\n" + _PATIENT)
        routers.start_agent(neutron, hosts[0], "dhcp", _PATIENT)
        flat = {"provider:network_type": "flat", "provider:physical_network": "physnet", "router:external": True}
        self.external = neutron.network("203.0.113.0/24", **flat)

    def network(self, cidr, dhcp=False):
        return self.neutron.network(cidr, dhcp=dhcp, **{"provider:network_type": "vxlan"})

    def boot(self, network, host, **fields):
        return routers.with_gateway(network.boot(host, **fields), network)

    def float(self, port_id=None):
        return self.neutron.create("floatingip", floating_network_id=self.external.id, port_id=port_id)

    def router(self, sort, *networks):
        gateway = {"network_id": self.external.id}
        return routers.join(*networks, name=sort, external_gateway_info=gateway, **SORTS[sort])["id"]

    def add_tenant(self, sort, number):
        networks = [self.network(f"10.{number}.{n}.0/24", dhcp=(sort, n) == ("legacy", 1)) for n in (1, 2)]
        router = self.router(sort, *networks)
        public, private = map(self.boot, networks, self.hosts)
        self.tenants[sort] = Tenant(router, networks, public, private, self.float(public.id)["floating_ip_address"])

    def remove_router(self, router):
        call = self.neutron.call
        for each in call("GET", f"floatingips?router_id={router}")["floatingips"]:
            call("DELETE", f"floatingips/{each['id']}")
        for port in call("GET", f"ports?device_id={router}")["ports"]:
            if "interface" in port["device_owner"] and port["device_owner"] != "network:router_ha_interface":
                call("PUT", f"routers/{router}/remove_router_interface", {"port_id": port["id"]})
        call("DELETE", f"routers/{router}")

    def leave(self):
        """A later agent would be given what stays, and a physical network has room for one flat network."""
        call = self.neutron.call
        for router in call("GET", "routers")["routers"]:
            self.remove_router(router["id"])
        for each in call("GET", f"floatingips?floating_network_id={self.external.id}")["floatingips"]:
            call("DELETE", f"floatingips/{each['id']}")
        for vm in self.neutron.vms:
            call("DELETE", f"ports/{vm.id}")
        for network in (self.external, *(each for tenant in self.tenants.values() for each in tenant.networks)):
            call("DELETE", f"networks/{network.id}")

    def is_reached(self, address, size=56):
        """From outside. A router that translates nothing would answer a ping itself."""
        return self.outside.succeeds(f"ip neigh flush all; ping -q -I {OUTSIDE} -s {size} -c1 -i0.3 -w2 {address}")

    def floating_ip_works(self, tenant, size=56):
        before = tenant.public.pings_heard()
        return self.is_reached(tenant.floating_ip, size) and tenant.public.pings_heard() > before

    def works(self, tenant):
        return self.floating_ip_works(tenant) and all(tenant.private.reaches(to, 1) for to in (tenant.public, OUTSIDE))

    def wait_for(self, what, is_so, timeout=90):
        """On a busy machine, 29.0.0 meets a new port before it has a number, and does not try it again as it says."""

        def after_reminding():
            for host in self.hosts:
                log = host.sh("grep -h 'has no valid ofport' /var/log/neutron/*.log", check=False)
                for port in set(re.findall(r"VIF port: (\S+)", log)) - self._reminded:
                    self._reminded.add(port)
                    with contextlib.suppress(OSError):  # It may be gone.
                        self.neutron.update_port({"id": port}, admin_state_up=False)
                        self.neutron.update_port({"id": port}, admin_state_up=True)
            return is_so()

        wait_for(what, after_reminding, timeout=timeout)

    def are_agents_idle(self):
        """An L3 agent that is still at work could mend a fault before it has been looked at."""
        logs = (
            host.sh("cat /var/log/neutron/neutron-l3-agent.log").rpartition("L3 agent started")[2]
            for host in self.hosts
        )
        return all(log.count("Starting router update") == log.count("Finished a router") for log in logs)

    def is_whole(self, tenant):
        ports = self.neutron.call("GET", f"ports?device_id={tenant.router}&device_owner=network:router_ha_interface")
        return all(port["status"] == "ACTIVE" for port in ports["ports"]) and self.works(tenant)

    def holders(self, namespace, device):
        """The hosts on which a device of that namespace has an IPv4 address."""
        return [each for each in self.hosts if each.succeeds(f"ip -n {namespace} -4 -o address | grep -q ' {device}'")]


@contextlib.contextmanager
def routed_cloud(release=29):
    neutron, mark = Neutron(release), uuid.uuid4().hex[:5]
    for agent in neutron.call("GET", "agents")["agents"]:  # An earlier test's would count as alive, and get routers.
        neutron.call("DELETE", f"agents/{agent['id']}")
    with contextlib.ExitStack() as stack:
        hosts = []
        for letter in "ab":  # In turn: an agent that is still starting misses the news of another's DVR MAC.
            name = f"novs-routed-{mark}-{letter}"
            hosts.append(stack.enter_context(compute(name, release, image=build("extras"), **_HOSTS)))
            hosts[-1].variables["neutron_ovs_neutron_host"] = hosts[-1].neutron_name
            neutron.wait_for_agents(hosts[-1])
            hosts[-1].wait_for_sync()
        outside = container(
            f"novs-routed-{mark}-out", NODE, "--network=novs-provider", "--entrypoint=sleep", command=["infinity"]
        )
        cloud = RoutedCloud(neutron, hosts, stack.enter_context(outside))
        stack.callback(cloud.leave)
        for number, sort in enumerate(SORTS, 31):
            cloud.add_tenant(sort, number)
        for sort, tenant in cloud.tenants.items():
            cloud.wait_for(f"the {sort} router", lambda tenant=tenant: cloud.is_whole(tenant), timeout=180)
        yield cloud
