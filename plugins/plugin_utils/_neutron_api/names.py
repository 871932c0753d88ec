"""Looks a VM's names up in Neutron."""

from typing import List, Sequence

from ...module_utils._base import names
from ...module_utils._model.directory import VmPort
from ...module_utils._model.listing import PORTS, read_port
from .._run.groups import CredentialSettings
from .client import NeutronApi, connected


def _named(api: NeutronApi, name: str) -> List[VmPort]:
    floating: List[str] = []  # The ids of the ports behind it.
    if names.is_address(name):
        # A floating IP is the fixed IP of a port of its own, which is on no host.
        holders = api.all(PORTS, fixed_ips=f"ip_address={name}")
        ports = [port for port in holders if port["device_owner"] != "network:floatingip"]
        if len(ports) < len(holders) or not holders:
            floating = [each["port_id"] for each in api.all("floatingips", floating_ip_address=name) if each["port_id"]]
        ports += api.having(PORTS, "id", floating)
    elif names.UUID.fullmatch(name):
        ports = api.all(PORTS, id=name) or api.all(PORTS, device_id=name)
    else:
        ports = api.all(PORTS, mac_address=name) if names.MAC.fullmatch(name) else []
    return [
        VmPort(
            port.mac,
            port.id,
            port.device_id,
            port.network_id,
            port.ips,
            [name] if port.id in floating else [],
            port.host,
        )
        for port in map(read_port, ports)
    ]


def look_up(credentials: CredentialSettings, given: Sequence[str]) -> List[VmPort]:
    """Raises NeutronUnavailable."""
    with connected(credentials) as api:
        return [port for name in sorted(names.normal(given)) for port in _named(api, name)]
