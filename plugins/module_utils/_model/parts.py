"""The parts of the evidence. A kind names those that it needs, and a look says which it lacks and why."""

AGENT = "agent"  # The bridge is known to be the OVS agent's.
DOMAINS = "domains"  # All of libvirt's, each with its state.
NEUTRON = "Neutron"  # What its API says of the host's ports.
INTENT = "intent"  # What it means for them: their rules, their states and their neighbours.
NAMESPACES = "namespaces"  # Those of the routers and DHCP servers that Neutron has here.
PATHS = "paths"  # The switch's traces of each port's packets.

# A live host always gives these. A sosreport or a paste may lack them.
WHOLE_FLOWS = "whole flows"  # Of the integration bridge.
DUMP_END = "end of the dump"  # Of those flows.
EVERY_ROW = "every row"  # Of all bridges, so that a port which is not listed does not exist.
EVERY_PORT = "every port"  # Of the integration bridge, each with its number.
PEERS = "peers"  # Of the patch ports.
QOS_ROWS = "QoS rows"
SWITCH_SETTINGS = "switch settings"
