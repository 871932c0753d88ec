"""VMs, and what libvirt and Neutron say about them."""

import functools
import re

from ..bridges import Port
from .openflow import Refused

NOVA = "http://openstack.org/xmlns/libvirt/nova/1.1"


class Vm(Port):
    """A VM with one port."""

    @classmethod
    def numbered(cls, number, tag=1):
        return cls(number, Port.numbered(number).mac, tag)

    @property
    def instance(self):
        return self.id[::-1].replace("-", "")[:8] + self.id[8:]

    @property
    def ids(self):
        return {"iface-id": self.id, "attached-mac": self.mac, "vm-uuid": self.instance}

    def flows(self, leaked=False):
        return _ipv4_flows(Port(*self), leaked)

    def in_neutron(self, host="compute1", **fields):
        port = {"id": self.id, "mac": self.mac, "instance_id": self.instance, "project_id": "project", "host": host}
        return {**port, "expected_here": host == "compute1", "admin_state_up": True, "vif_type": "ovs", **fields}


@functools.cache
def _ipv4_flows(port, leaked):
    return [flow for flow in port.flows(leaked) if not re.search("ipv6|icmp6|udp|conj", flow)]


class Libvirt:
    def __init__(self):
        self.is_running = True
        self._domains = {}

    def define(self, vm, state="running", hybrid=False, has_interface=True, is_hostdev=False):
        source = f"<source bridge='qbr{vm.name[3:]}'/>" if hybrid else ""
        parameters = "" if hybrid else f"<virtualport><parameters interfaceid='{vm.id}'/></virtualport>"
        interface = (
            f"<interface type='{'bridge' if hybrid else 'ethernet'}'>"
            f"<mac address='{vm.mac}'/><target dev='{vm.name}'/>{source}{parameters}</interface>"
        )
        if is_hostdev:
            interface = f"<interface type='hostdev'><mac address='{vm.mac}'/></interface>"
        name = f"instance-{vm.instance[:8]}"
        xml = f"<name>{name}</name><uuid>{vm.instance}</uuid><devices>{interface if has_interface else ''}</devices>"
        self._domains[vm.instance] = (name, state, f"<domain type='kvm'>{xml}\n</domain>\n")

    def undefine(self, vm):
        del self._domains[vm.instance]

    def describe(self, vm, name, ip):
        """Adds what Nova writes into a domain: the VM's name, and its port's address."""
        port = f"<port uuid='{vm.id}'><ip type='fixed' address='{ip}'/></port>"
        nova = f"<instance xmlns='{NOVA}'><name>{name}</name><ports>{port}</ports></instance>"
        domain, state, xml = self._domains[vm.instance]
        self._domains[vm.instance] = (domain, state, xml.replace("<devices>", f"<metadata>{nova}</metadata><devices>"))

    def virsh(self, *arguments):
        assert "--readonly" in arguments, "libvirt may only be read"
        if not self.is_running:
            raise Refused("error: failed to connect to the hypervisor")
        return "".join(self._answer(*command.split()) for command in arguments[-1].split("; "))

    def _answer(self, verb, *words):
        if verb == "dumpxml":
            return self._domains[words[0]][2]
        domains = {uuid: each for uuid, each in self._domains.items() if "--all" in words or each[1] != "shut off"}
        if "--uuid" in words:
            return "\n".join(domains)
        return " Id   Name   State\n" + "".join(f" -   {name}   {state}\n" for name, state, _xml in domains.values())
