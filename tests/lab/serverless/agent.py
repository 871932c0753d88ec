"""Runs on the host as neutron-openvswitch-agent, on Python 3.6 too. Only its calls to the server are replaced."""

import glob
import importlib
import json
import os
import time
from unittest import mock

try:  # Each sets the process up as the agent's own script does.
    importlib.import_module("neutron.cmd.agents.ovs_neutron_agent")
except ImportError:
    importlib.import_module("neutron.cmd.eventlet")

from neutron.plugins.ml2.drivers.l2pop.rpc import PortInfo
from neutron.plugins.ml2.drivers.openvswitch.agent import main, ovs_neutron_agent

MESSAGES, HOLD = "/etc/neutron/messages", "/etc/neutron/hold"
OTHER_DVR_MACS = [{"host": "b", "mac_address": "fa:16:3f:00:00:02"}]


def told(key):
    with open("/etc/neutron/cloud.json") as file:
        return json.load(file)[key]


class Server:
    """What it has no method for is answered by a mock."""

    def __init__(self, agent):
        self._agent = agent

    def __getattr__(self, name):
        return mock.MagicMock(name=name)

    def get_devices_details_list_and_failed_devices(self, _context, devices, *_rest, **_more):
        if os.path.exists(HOLD):
            with open(HOLD, "w") as file:
                file.write("The agent waits for this answer.")
        while os.path.exists(HOLD):
            time.sleep(0.1)
        ports = told("ports")
        return {"devices": [dict(ports.get(each, {}), device=each) for each in devices], "failed_devices": []}

    def security_group_info_for_devices(self, _context, devices):
        ports = (port for port in told("ports").values() if port["id"] in devices)
        filtered = {
            port["id"]: dict(port, device=port["id"], fixed_ips=[each["ip_address"] for each in port["fixed_ips"]])
            for port in ports
            if not port["device_owner"].startswith("network:")
        }
        members = {
            name: {
                family: [tuple(each) if isinstance(each, list) else each for each in ips] for family, ips in own.items()
            }
            for name, own in told("members").items()
        }
        return {"devices": filtered, "security_groups": told("rules"), "sg_member_ips": members}

    def update_device_list(self, context, devices_up, *_rest, **_more):
        networks = {port["network_id"]: port for port in told("ports").values() if port["id"] in devices_up}
        for network, port in networks.items() if self._agent.l2_pop else ():
            flood = PortInfo("00:00:00:00:00:00", "0.0.0.0")
            hosts = {host: [flood, PortInfo(*vm)] for host, vm in told("remote").get(network, {}).items()}
            entry = {"network_type": port["network_type"], "segment_id": port["segmentation_id"], "ports": hosts}
            if hosts:
                self._agent.fdb_add(context, {network: entry})
        return {"devices_down": [], "failed_devices_up": [], "failed_devices_down": []}

    def tunnel_sync(self, *_arguments):
        return {"tunnels": [{"ip_address": host} for host in told("hosts")]}

    def get_dvr_mac_address_by_host(self, *_arguments):
        return {"mac_address": "fa:16:3f:00:00:01"}

    def get_dvr_mac_address_list(self, *_arguments):
        return OTHER_DVR_MACS

    def get_subnet_for_dvr(self, _context, subnet, fixed_ips=None):
        return told("routed").get(subnet, {})

    def get_ports_on_host_by_subnet(self, _context, _host, subnet):
        served = (port for port in told("ports").values() if port["device_owner"] in ("compute:nova", "network:dhcp"))
        return [port for port in served if any(each["subnet_id"] == subnet for each in port["fixed_ips"])]

    def get_ports(self, _context, filters):
        return [port for port in told("ports").values() if port["id"] in filters["id"]]

    def get_ports_by_vnic_type_and_host(self, *_arguments, **_more):
        return []

    def get_network_details(self, *_arguments):
        return {"qos_policy_id": None}


def setup_rpc(agent):
    agent.context, agent.connection = mock.MagicMock(), mock.MagicMock()
    agent.dead_topics = mock.MagicMock()  # A second connection that 12.0.0 has.
    agent.plugin_rpc = agent.sg_plugin_rpc = agent.dvr_plugin_rpc = agent.state_rpc = Server(agent)


def log_unwirings(firewall):
    """The soak asks for which port's sake the native firewall deleted flows, and its own log does not say."""

    def logged(delete):
        def call(port, *arguments, **options):
            delete(port, *arguments, **options)
            ovs_neutron_agent.LOG.info("Unwired %s", getattr(port, "id", port))

        return call

    for name in ("delete_all_port_flows", "_remove_egress_no_port_security"):
        if hasattr(firewall, name) and name not in vars(firewall):
            setattr(firewall, name, logged(getattr(firewall, name)))


def has_updates(agent, *arguments, _own=ovs_neutron_agent.OVSNeutronAgent._agent_has_updates):
    """Each loop asks this, so the server's messages are delivered here. One that says "idle" waits until it is."""
    found = _own(agent, *arguments)
    log_unwirings(agent.sg_agent.firewall)
    for path in sorted(glob.glob(MESSAGES + "/*"))[:1]:
        agent.polling_interval = 0.1
        agent.idle_loops = 0 if found else getattr(agent, "idle_loops", 0) + 1
        with open(path) as file:
            kind, *ids = json.load(file)
        if kind == "port":
            agent.updated_ports.update(ids)
        elif kind == "members":
            agent.sg_agent.security_groups_member_updated(ids)
        if kind != "idle" or agent.idle_loops > 2:
            agent.idle_loops = 0
            os.remove(path)
    return found


ovs_neutron_agent.OVSNeutronAgent.setup_rpc = setup_rpc
ovs_neutron_agent.OVSNeutronAgent._agent_has_updates = has_updates
# The trunk driver would ask the server too. The tests make a trunk's ports with the driver's own manager.
mock.patch("neutron.plugins.ml2.drivers.openvswitch.agent.ovs_capabilities.register").start()
main.main()
