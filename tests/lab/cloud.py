"""Neutron's API, and "VMs" that send real traffic: network namespaces on a veth named like a tap."""

import contextlib
import json
import re
import subprocess
import time
import urllib.error
import urllib.request
import uuid

from .domains import Domain
from .host import STATE_DIR, address_of
from .shell import wait_for

PROJECT = "0f1ee70b5c0de4a11ab0000000000001"
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Neutron:
    def __init__(self, release=14):
        address = address_of("novs-controller")
        self.url = f"http://{address}:96{release}"
        self.credentials = {"OS_AUTH_TYPE": "none", "OS_ENDPOINT": self.url, "no_proxy": address}
        self.release, self.vms = release, []
        wait_for("Neutron's API", self._answers, timeout=240)

    def _answers(self):
        with contextlib.suppress(OSError):
            return self.call("GET", "agents")
        return None

    def call(self, method, path, body=None):
        data = json.dumps(body).encode() if body is not None else None
        request = urllib.request.Request(
            f"{self.url}/v2.0/{path}", data, {"Content-Type": "application/json"}, method=method
        )
        try:
            with _DIRECT.open(request, timeout=60) as response:
                return json.loads(response.read() or "{}")
        except urllib.error.HTTPError as error:
            raise OSError(f"{method} {path}: {error.code} {error.read().decode()}") from error

    def create(self, kind, path=None, **fields):
        return self.call("POST", path or kind.replace("_", "-") + "s", {kind: {"tenant_id": PROJECT, **fields}})[kind]

    def update_port(self, port, **fields):
        port.update(self.call("PUT", f"ports/{port['id']}", {"port": fields})["port"])

    def wait_for_agents(self, *hosts):
        def registered():
            known = {
                a["host"] for a in self.call("GET", "agents")["agents"] if "openvswitch" in a["binary"] and a["alive"]
            }
            return known >= {host.neutron_name for host in hosts}

        wait_for("the agents to register", registered, timeout=240)

    def security_group(self, allow_ping):
        group = self.create("security_group", name=f"ping-{allow_ping}")
        if allow_ping:
            self.create("security_group_rule", security_group_id=group["id"], direction="ingress", protocol="icmp")
        return group["id"]

    def allow(self, group, port, **remote):
        rule = {"direction": "ingress", "protocol": "tcp", "port_range_min": port, "port_range_max": port, **remote}
        return self.create("security_group_rule", security_group_id=group, **rule)["id"]

    def delete(self, vm):
        """Unplugs it, and deletes its port once the agent has seen that."""
        vm.unplug()
        self.vms.remove(vm)
        time.sleep(3)
        self.call("DELETE", f"ports/{vm.id}")

    def tidy(self):
        """Leaves the hosts of these VMs clean for the next test."""
        hosts = {vm.host for vm in self.vms}
        while self.vms:
            self.vms.pop().unplug()
        for host in hosts:
            host.settle()
            host.clean()
            host.sh(f"rm -rf {STATE_DIR}/journal {STATE_DIR}/holds-* {STATE_DIR}/rescue-*")

    def network(self, cidr="192.0.2.0/24", **fields):
        return Network(self, cidr, **fields)


class Network:
    def __init__(self, neutron, cidr, dhcp=False, **fields):
        self.neutron = neutron
        network = neutron.create("network", **fields)
        self.id, self.mtu = network["id"], network["mtu"]
        self.subnet = neutron.create("subnet", network_id=self.id, cidr=cidr, ip_version=4, enable_dhcp=dhcp)
        self.open_group = neutron.security_group(allow_ping=True)
        self._ready_hosts = set()

    def port(self, host, **fields):
        if host not in self._ready_hosts:
            self.neutron.wait_for_agents(host)
            self._ready_hosts.add(host)
        if fields.get("port_security_enabled", True):
            fields.setdefault("security_groups", [self.open_group])
        defaults = {
            "binding:host_id": host.neutron_name,
            "device_owner": "compute:nova",
            "device_id": str(uuid.uuid4()),
        }
        port = self.neutron.create("port", network_id=self.id, **{**defaults, **fields})
        return {**port, "prefix_length": self.subnet["cidr"].partition("/")[2], "mtu": self.mtu}

    def boot(self, host, prefix="tap", **fields):
        return Vm(self.neutron, self.port(host, **fields), host, prefix).plug()


class Vm:
    def __init__(self, neutron, port, host, prefix="tap"):
        self.neutron, self.port, self.host = neutron, port, host
        self.id, self.mac, self.instance = port["id"], port["mac_address"], port["device_id"]
        self.ip = port["fixed_ips"][0]["ip_address"]
        self.tap = prefix + self.id[:11]
        self.row_name = self.tap  # Its row on br-int.
        self.namespace = "vm-" + self.id[:11]
        self.ofport = None
        neutron.vms.append(self)

    @property
    def device_script(self):
        """The tap is up from the start, since a switch that opens it writes back the flags that it has just read."""
        mtu = f"mtu {self.port['mtu']}"
        return f"""
            ip netns add {self.namespace}
            ip link add {self.tap} up {mtu} type veth peer name eth0 {mtu} address {self.mac} netns {self.namespace}
            ip -n {self.namespace} address add {self.ip}/{self.port["prefix_length"]} dev eth0
            ip -n {self.namespace} link set eth0 up
        """

    def row_script(self, *settings, bridge="br-int"):
        ids = (
            f"external_ids:iface-id={self.id} external_ids:attached-mac={self.mac} external_ids:vm-uuid={self.instance}"
        )
        return (
            f"ovs-vsctl --may-exist add-port {bridge} {self.tap} -- set Interface {self.tap} {ids} {' '.join(settings)}"
        )

    def add_row(self, *settings):
        self.host.sh(self.row_script(*settings), tools=True)
        return self

    def plug(self, *settings):
        Domain(self)  # A libvirt that knows none of the host's VMs would not be believed.
        self.host.sh(self.device_script)
        return self.add_row(*settings).wait_until_wired()

    def wait_until_wired(self):
        name = self.row_name
        self.ofport = wait_for(f"{name} to get an ofport", lambda: max(0, self.host.ofport(name)))
        wait_for(f"the agent to wire {name}", lambda: self.host.flows(f"table=60,in_port={self.ofport}"), interval=0.5)
        wait_for(f"{name} to get a tag", lambda: self.host.vsctl("get", "Port", name, "tag") not in ("[]", "4095"))
        return self

    def lose_number(self):
        """The userspace datapath does not see a device go, as the kernel's would."""
        self.host.sh(f"ovs-appctl dpctl/del-if netdev@ovs-netdev {self.tap}", check=False, tools=True)
        self.host.nudge_switch()
        wait_for(f"{self.tap} to go to -1", lambda: self.host.ofport(self.tap) < 0)

    def notice_lost_device(self):
        self.lose_number()
        self.host.nudge_agent()
        wait_for("the agent to see it", lambda: not self.host.flows(f"table=60,in_port={self.ofport}"), interval=0.5)
        time.sleep(1.5)

    def finish_booting(self):
        """A port update from the boot that met the port at -1 would be another race, which no fix closes."""
        wait_for(
            f"{self.tap} to be active",
            lambda: self.neutron.call("GET", f"ports/{self.id}")["port"]["status"] == "ACTIVE",
        )
        self.host.settle()
        return self

    def lose_device(self, at_once=False, keeps_domain=False, wakes_agent=True):
        if not at_once:
            self.finish_booting()
        self.host.sh(f"ip link delete {self.tap}; ip netns delete {self.namespace}")
        if not keeps_domain:
            self.host.sh(f"{self.host.virsh} undefine {self.instance}", check=False)
        (self.notice_lost_device if wakes_agent else self.lose_number)()
        return self

    def start(self, *settings):
        """Its device comes back to the row that it has."""
        if settings:
            self.host.vsctl("set", "Interface", self.tap, *settings)
        self.host.sh(self.device_script)
        self.host.nudge_switch()
        self.host.nudge_agent()
        return self.wait_until_wired()

    def leak(self):
        """The race: the tap goes, the agent sees ofport -1, and only then is the row deleted."""
        self.lose_device()
        self.host.vsctl("del-port", self.tap)
        self.host.settle()
        return self

    def unplug(self):
        self.host.vsctl("--if-exists", "del-port", self.tap)
        self.host.sh(f"ip link delete {self.tap}; ip netns delete {self.namespace}", check=False)
        self.host.sh(f"{self.host.virsh} undefine '{self.instance}'", check=False)

    def move_to(self, host):
        self.neutron.update_port(self.port, **{"binding:host_id": host.neutron_name})
        return Vm(self.neutron, self.port, host).plug()

    def reaches(self, other, seconds=3):
        address = getattr(other, "ip", other)
        ping = f"ip netns exec {self.namespace} ping -q -c1"
        return self.host.succeeds(f"{ping} -i0.2 -w{seconds} {address} || {{ sleep 0.5; {ping} -W1 {address}; }}")

    def connects(self, other, port, source=""):
        """Whether a TCP connection gets through to the other's kernel, which refuses it."""
        for vm in (self, other):  # The userspace datapath does not fill in checksums.
            vm.host.sh(f"ip netns exec {vm.namespace} ethtool -K eth0 tx off")
        self.host.sh("ovs-appctl revalidator/purge")
        connect = f"import socket; socket.create_connection(('{other.ip}', {port}), 1.5, ('{source}', 0))"
        return "ConnectionRefused" in self.host.sh(
            f'ip netns exec {self.namespace} python3 -c "{connect}" 2>&1', check=False
        )

    def pings_heard(self):
        return int(self.host.sh(f"ip netns exec {self.namespace} nstat -asz IcmpInEchos | awk '/Icmp/ {{print $2}}'"))

    def pings_delivered_to(self, other, address=None, mac=None):
        """Counts at the receiver, since its replies could be dropped for another cause."""
        before = other.pings_heard()
        self.learn(address or other.ip, mac or other.mac)
        self.host.succeeds(f"ip netns exec {self.namespace} ping -q -c2 -i0.1 -W0.3 {address or other.ip}")
        return other.pings_heard() - before

    def can_spoof_to(self, other, address):
        """Whether an ARP request from an address that is not this VM's gets an answer."""
        inside = f"ip netns exec {self.namespace}"
        self.host.sh(f"{inside} sysctl -qw net.ipv4.ip_nonlocal_bind=1")
        return self.host.succeeds(f"{inside} timeout 0.5 arping -qf -I eth0 -s {address} {other.ip}")

    def wait_to_reach(self, other):
        wait_for(f"{self.ip} to reach {getattr(other, 'ip', other)}", lambda: self.reaches(other, 1), timeout=30)

    def learn(self, address, mac):
        """Skips ARP, so that a failed ping shows what happens to IP packets."""
        self.host.sh(f"ip -n {self.namespace} neigh replace {address} lladdr {mac} dev eth0")

    def meet(self, other):
        self.learn(other.ip, other.mac)
        other.learn(self.ip, self.mac)

    @contextlib.contextmanager
    def pinging(self, other):
        """Pings twenty times a second. Afterwards the yielded dict has `sent` and `lost`."""
        self.wait_to_reach(other)
        script = f"echo $$; exec ip netns exec {self.namespace} ping -n -i0.05 {other.ip} >/tmp/ping-$$"
        counts = {}
        with subprocess.Popen(
            self.host.command("bash", "-c", script), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
        ) as ping:
            pid = ping.stdout.readline().strip()
            try:
                yield counts
            finally:
                self.host.sh(f"sleep 0.5; kill -INT {pid}")
        log = self.host.sh(f"cat /tmp/ping-{pid}")
        sent = int(re.search(r"(\d+) packets transmitted", log).group(1))
        answered = {int(number) for number in re.findall(r"icmp_seq=(\d+) ttl", log)}
        counts.update(sent=sent, lost=len(set(range(1, sent)) - answered))  # The last may be in flight.
