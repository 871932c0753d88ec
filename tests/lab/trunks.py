"""A VM on a trunk, whose subport has its parent's MAC, as a guest's VLAN interface does."""

import contextlib

from .cloud import Vm
from .shell import wait_for


class Trunk:
    def __init__(self, network, sub_network, host, **sub_fields):
        neutron, unbound = network.neutron, {"binding:host_id": ""}
        parent = Vm(neutron, network.port(host, **unbound), host)
        fields = {"device_owner": "", "device_id": "", "mac_address": parent.mac, **unbound, **sub_fields}
        sub = Vm(neutron, sub_network.port(host, **fields), host)
        sub_ports = [{"port_id": sub.id, "segmentation_type": "vlan", "segmentation_id": 100}]
        self.id = neutron.create("trunk", port_id=parent.id, sub_ports=sub_ports)["id"]
        self.bridge = "tbr-" + self.id[:10]
        self.host, self.vms = host, (parent, sub)
        neutron.update_port(parent.port, **{"binding:host_id": host.neutron_name})
        host.sh(parent.device_script + sub.device_script)
        host.vsctl("add-br", self.bridge, "--", "set", "Bridge", self.bridge, "datapath_type=netdev")
        host.sh(parent.row_script(bridge=self.bridge))
        wait_for("the agent to wire the trunk", lambda: f"spi-{sub.id[:11]}" in host.rows(), timeout=60)
        host.vsctl("add-port", self.bridge, sub.tap, "tag=100")  # Stands for the guest's VLAN interface.
        parent.row_name, sub.row_name = f"tpi-{parent.id[:11]}", f"spi-{sub.id[:11]}"
        for vm in self.vms:
            vm.wait_until_wired()

    @contextlib.contextmanager
    def without_stand_in(self):
        """An agent that starts takes any device on the trunk's bridge for the parent's, and a real one has no other."""
        sub = self.vms[1]
        self.host.vsctl("del-port", sub.tap)
        yield
        wait_for(
            "the subport's VLAN",
            lambda: self.host.vsctl("--if-exists", "get", "Port", f"spt-{sub.id[:11]}", "tag") == "100",
        )
        self.host.vsctl("add-port", self.bridge, sub.tap, "tag=100")

    def unplug(self):
        for vm in reversed(self.vms):
            vm.unplug()
        wait_for("the agent to take the trunk down", lambda: self.vms[0].row_name not in self.host.rows(), timeout=60)
