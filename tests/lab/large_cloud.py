"""A made-up cloud, and the requests that an audit of all its hosts sends to Neutron."""

import os
import tempfile
import uuid
from collections import Counter
from unittest import mock

from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._neutron_api.exchange import Exchange
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._neutron_api.questions import question_of
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._run.groups import CredentialSettings

from .stand_ins import OVS_AGENT, neutron, neutron_port

PORTS_ON_A_HOST, IN_A_GROUP, BATCH = 50, 25, 100


def _port(number, hosts):
    octets = number.to_bytes(3, "big")
    mac, address = f"fa:16:3e:{octets.hex(':')}", "10.{}.{}.{}".format(*octets)
    port = neutron_port(str(uuid.UUID(int=number)), mac, f"hv{number % hosts}", address)
    own = number // IN_A_GROUP
    return {**port, "network_id": f"net{own}", "security_groups": [f"group{own}"], "status": "ACTIVE"}


def _group(name):
    rule = {"id": f"of-{name}", "direction": "ingress", "ethertype": "IPv4", "remote_group_id": name}
    return {"id": name, "name": name, "security_group_rules": [rule]}


def _question(host, own, moved):
    """Each host also has the dead row of a VM that has moved."""
    look = {
        "observed_at": 0.0,
        "bridge": {},
        "subjects": {"port_ids": [moved["id"]], "macs": [moved["mac_address"]]},
        "ports_to_ask_about": [port["id"] for port in own],
        "to_compare": {"networks": sorted({port["network_id"] for port in own})},
    }
    return question_of(look, [host], True, [])


def requests_of_an_audit(hosts):
    """How many there are, and how many things were fetched again that no finding names."""
    ports = [_port(number, hosts) for number in range(hosts * PORTS_ON_A_HOST)]
    groups = [_group(f"group{number}") for number in range(len(ports) // IN_A_GROUP)]
    agents = [{"id": f"hv{n}", "host": f"hv{n}", "binary": OVS_AGENT, "alive": True} for n in range(hosts)]
    served, moved = [], [ports[(number + hosts // 2) % hosts] for number in range(hosts)]
    with (
        neutron(ports, password="s3cr3t", served=served, agents=agents, security_groups=groups) as cloud,
        tempfile.TemporaryDirectory() as folder,
        mock.patch.object(os, "environ", {"no_proxy": "*"}),
    ):
        exchange = Exchange(folder, CredentialSettings({"cloud": cloud}))
        for start in range(0, hosts, BATCH):
            batch = range(start, min(start + BATCH, hosts))
            tickets = [exchange.put(_question(f"hv{n}", ports[n::hosts], moved[n])) for n in batch]
            for reply, _at in (exchange.take(ticket, is_large_run=True) for ticket in tickets):
                assert (reply["error"], len(reply["ports"])) == ("", PORTS_ON_A_HOST + 1)
                assert os.path.getsize(reply["intent_file"]) > PORTS_ON_A_HOST * IN_A_GROUP * 30
    fetched = Counter((kind, identity) for kind, ids in served for identity in ids)
    named = {("ports", port["id"]) for port in moved}
    return len(served), sum(count - 1 for key, count in fetched.items() if key not in named)
