"""Fetches what hosts are compared with: the whole cloud at once, or each part when it is first needed."""

from typing import Dict, List

from ...module_utils._base.json_form import Json
from ...module_utils._model.catalog import (
    ADDRESS_GROUPS,
    AGENTS,
    FLOATING_IPS,
    GROUPS,
    NETWORKS,
    PORTS,
    ROUTERS,
    SUBNETS,
    Catalog,
)
from ...module_utils._model.listing import DHCP_AGENT, remotes_of
from .client import NeutronApi
from .services import L3_AGENT

Resources = Dict[str, List[Json]]


def whole_cloud(api: NeutronApi) -> Resources:
    """Ports come first, so that nothing is lacking which one of them names. Not every cloud has every resource."""
    found = {resource: api.all(resource) for resource in (AGENTS, PORTS, GROUPS)}
    found[ADDRESS_GROUPS] = api.having(
        ADDRESS_GROUPS, "id", sorted(remotes_of(found[GROUPS], "remote_address_group_id"))
    )
    binaries = {agent["binary"] for agent in found[AGENTS]}
    wanted = [NETWORKS, SUBNETS] if binaries & {L3_AGENT, DHCP_AGENT} else []
    wanted += [ROUTERS, FLOATING_IPS] if L3_AGENT in binaries else []
    return {**found, **{resource: api.all(resource) for resource in wanted}}


def on_demand(api: NeutronApi) -> Catalog:
    return Catalog({}, api.having)
