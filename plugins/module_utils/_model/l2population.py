"""What removing a row would tell other hosts.

The agent reports a port down when its row goes. Neutron passes that to l2population without checking that the port
is still bound to this host, and other hosts then delete the VM's unicast flow and ARP answer, wherever it runs now.
"""

from typing import List, Optional, Set

from .snapshot import Row
from .tables import UCAST_TO_TUN
from .topology import PROVIDER_TYPES, Topology


def tunnelled_networks(topology: Topology, has_l2population: Optional[bool]) -> List[str]:
    """The ids of those for which l2population may have entries here."""
    own = (each for each in topology.networks.values() if each.config and each.link and each.link.is_tunnel)
    return [] if has_l2population is False else sorted({each.config["net_uuid"] for each in own})


class RemotePorts:
    """The ports on other hosts that l2population has told this host of."""

    def __init__(self, topology: Topology) -> None:
        links = [link for link in topology.links if link.is_tunnel]
        flows = [flow for link in links for flow in topology.flows_on(link) if flow.table == UCAST_TO_TUN]
        self._macs: Set[str] = {flow.fields.get("dl_dst", "") for flow in flows if not flow.is_learned} - {""}
        self._is_unread = any(not topology.flows_on(link) for link in links)
        self._networks = {network.config.get("net_uuid") for network in topology.networks.values()} - {None}

    def may_include(self, row: Row) -> bool:
        """A host hears only of the networks on which it has a port."""
        config = row.port_config or {}
        if not row.mac or config.get("network_type") in (*PROVIDER_TYPES, "local"):
            return False
        is_unheard = bool(self._macs) and config.get("net_uuid") not in self._networks
        return row.mac in self._macs or is_unheard or self._is_unread
