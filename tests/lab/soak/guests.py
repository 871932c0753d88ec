"""The VMs of a soak's host. What happens to them is gathered, and done in one script a round."""

import json
import math
import re
import time
from collections import defaultdict
from dataclasses import dataclass

from ..domains import description
from ..serverless.cloud import Network, Port, as_told
from ..serverless.host import far_end

NETWORKS = Network(1, "vlan"), Network(2, "vlan")
NUMBERS = range(11, 250)  # Of the ports on each network.
PAIR = NETWORKS[0].address(4, 5), "00:00:5e:00:01:07"  # As VRRP shares it.
OPEN, CLOSED = "open", "closed"
_OUT = {"ethertype": "IPv4", "direction": "egress"}
RULES = {CLOSED: [_OUT], OPEN: [_OUT, {**_OUT, "direction": "ingress", "protocol": "icmp"}]}
_GOING = 9  # A group of devices. Each deletion waits for the kernel, however many it takes.


class Vm:
    def __init__(self, port):
        self.port, self.stay = port, None
        self.namespace, self.ip = f"vm{port.network.number}.{port.number}", port.ips[0]
        self.was_restarted = False

    @property
    def is_closed(self):
        """The hybrid firewall's groups are on a Linux bridge, which these ports lack."""
        return self.port.is_secured and self.port.groups == (CLOSED,) and not self.port.is_hybrid


@dataclass(eq=False)
class Stay:
    """One VM under one ofport, from its arrival until it leaves."""

    name: str
    port: Port
    since: float = math.inf
    until: float = math.inf
    ofport: int = 0

    @property
    def macs(self):
        return [mac for mac, _ip in self.port.addresses]


def _port(network, number, **fields):
    """The two networks' ports of one number have one MAC."""
    return Port(network, number, own_mac=Port(NETWORKS[0], number).mac, **fields)


def _ip(lines, options=""):
    script = "\n".join(lines)
    return f"ip {options} -batch - <<< '{script}'" if lines else ""


def _deleting(devices):
    grouping = [f"link set {device} group {_GOING}" for device in devices]
    return _ip([*grouping, f"link delete group {_GOING}"]) if devices else ""


def _virsh(commands):
    return f"virsh -q '{'; '.join(commands)}'" if commands else ""


class Guests:
    def __init__(self, host, release, is_hybrid, **settings):
        self.host, self._is_hybrid = host, is_hybrid
        self.neighbours = {network: Vm(Port(network, 10, is_secured=False)) for network in NETWORKS}
        self.stays, self._told, self._rows, self._namespaces = [], {}, {}, set()
        self._begin_round()
        host.lay_out(release, [vm.port for vm in self.neighbours.values()], agent__l2_population=False, **settings)
        host.sh("mkdir -p /tmp/domains")
        for network, vm in self.neighbours.items():
            others = [_port(network, number) for number in NUMBERS]
            host.sh(f"""
                ip netns add {vm.namespace}; ip link set {far_end(vm.port.device)} netns {vm.namespace} name eth0
                {self._inside(vm, others)}""")
            self._define(vm)
        # Filtered VMs that no event touches. The others must not get past their security groups.
        filtered = () if is_hybrid else NETWORKS
        self.bystanders = {each: self.new(each, each.number + 6, groups=(CLOSED,)) for each in filtered}
        for vm in self.bystanders.values():
            self.plug(vm)

    def _begin_round(self):
        self._steps = defaultdict(list)
        self._arriving, self._leaving = [], []

    def new(self, network, number, **fields):
        return Vm(_port(network, number, is_hybrid=self._is_hybrid, **fields))

    @staticmethod
    def _inside(vm, known):
        lines = [f"link set eth0 address {vm.port.mac} up", f"address add {vm.ip}/24 dev eth0"]
        lines += [f"neigh replace {port.ips[0]} lladdr {port.mac} dev eth0" for port in known]
        return _ip(lines, f"-n {vm.namespace}")

    def _define(self, vm):
        port, path = vm.port, f"/tmp/domains/{vm.namespace}"
        self._steps["files"].append(f'echo "{description(vm.namespace, port.id, port.mac, port.device)}" > {path}')
        self._steps["defined"].append(f"define {path}")

    def start(self, vm):
        steps, device = self._steps, vm.port.device
        if vm.namespace not in self._namespaces:
            self._namespaces.add(vm.namespace)
            steps["files"].append(f"ip netns add {vm.namespace}")
        steps["added"].append(f"link add {device} up type veth peer name eth0 netns {vm.namespace}")
        steps["inside"].append(self._inside(vm, [self.neighbours[vm.port.network].port]))
        self._told[vm.port.id] = vm.port
        vm.stay = Stay(f"{device}#{len(self.stays)}", vm.port)
        self.stays.append(vm.stay)
        self._arriving.append(vm.stay)

    def plug(self, vm, ofport=None):
        """As libvirt does it: in place of any row of that name."""
        port = vm.port
        self._rows.pop(port.device, None)
        self._define(vm)
        self.start(vm)
        ids = f"external_ids:iface-id={port.id} external_ids:attached-mac={port.mac} external_ids:vm-uuid={port.id}"
        self._steps["rows"] += [
            f"--if-exists del-port {port.device}",
            f"add-port br-int {port.device}",
            f"set Interface {port.device} {ids} ofport_request={ofport or '[]'}",
        ]
        self._steps["cleared"] += [f"clear Interface {port.device} ofport_request"] if ofport else []

    def stop(self, vm):
        self._leaving.append(vm.stay)
        self._steps["stopped"].append(vm.port.device)

    def undefine(self, vm):
        del self._told[vm.port.id]
        self._steps["undefined"].append(f"undefine {vm.port.id}")

    def delete_row(self, vm):
        self._steps["rows"].append(f"--if-exists del-port {vm.port.device}")

    def unplug(self, vm):
        """In the order that leaks nothing: the row goes before the device."""
        self._leaving.append(vm.stay)
        self.delete_row(vm)
        self._steps["unplugged"].append(vm.port.device)
        self.undefine(vm)

    def update(self, vm):
        self._told[vm.port.id] = vm.port
        self._steps["updated"].append(vm.port.id)

    def _script(self):
        steps = self._steps
        # The userspace datapath does not see a device go, as the kernel's would.
        dropped = [f"ovs-appctl dpctl/del-if netdev@ovs-netdev {each} || true" for each in steps["stopped"]]
        # An old agent does not hear of a new number, but of a port that comes or goes.
        rows = " -- ".join([*steps["rows"], "add-port br-int nudge"])
        return "\n".join(
            [
                "cd /etc/neutron; cat > new; mv new cloud.json",
                *steps["files"],
                _virsh(steps["defined"]),
                _deleting(steps["stopped"]),
                *dropped,
                _ip(steps["added"]),
                f"echo at $EPOCHREALTIME; ovs-vsctl -- {rows}",
                _deleting(steps["unplugged"]),
                _virsh(steps["undefined"]),
                *steps["inside"],
                f"ovs-vsctl -- {' -- '.join([*steps['cleared'], 'del-port nudge'])}",
            ]
        )

    def _by_name(self, table, column):
        return dict(json.loads(self.host.vsctl("--format=json", f"--columns=name,{column}", "list", table))["data"])

    def robbed_of_their_rows(self, vms):
        """Since the last call. A row that has been put back has another UUID."""
        before, self._rows = self._rows, self._by_name("Port", "_uuid")
        now = {vm: self._rows.get(vm.port.device) for vm in vms}
        return [vm for vm, row in now.items() if row is None or row != before.get(vm.port.device, row)]

    def carry_out(self):
        """Returns once the agent has dealt with it, with the moment at which the rows were changed."""
        for stay in self._leaving:
            stay.until = time.time()
        for stay in self._arriving:
            stay.since = time.time()
        told = {**as_told([*self.host.ports, *self._told.values()]), "rules": RULES}
        changed_at = float(re.search(r"at ([0-9.]+)", self.host.sh(self._script(), stdin=json.dumps(told)))[1])
        if self._steps["updated"]:
            self.host.tell_agent("port", *self._steps["updated"])
        self.host.wait_until_agent_is_idle()
        ofports = self._by_name("Interface", "ofport")
        for stay in self._arriving:
            stay.ofport = ofports.get(stay.port.device, 0)
        self._begin_round()
        return changed_at
