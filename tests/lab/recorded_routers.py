"""A legacy, an HA and a distributed router on the hosts a and b, as real agents built them, and Neutron's side."""

import json
import re
from types import SimpleNamespace

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._base.json_form import from_json
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._model.intent import Intent
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._routers.inspection import Inspection
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._routers.namespace import Daemon, Namespace

from .shell import REPO


def recording():
    return json.loads((REPO / "tests/data/routers/neutron29.json").read_text())


def faults(host, name, pattern="$^", replacement="", **fields):
    """The sorts of fault in one router, after an edit of its namespaces' text or of what Neutron says of it."""
    recorded = recording()
    intent = from_json(Intent, recorded["hosts"][host]["intent"])
    [router] = (each._replace(**fields) for each in intent.routers if each.name == name)
    namespaces = {
        name: Namespace(name, re.sub(pattern, replacement, "\n".join(lines)))
        for name, lines in recorded["hosts"][host]["namespaces"].items()
    }
    for each in namespaces.values():
        each.daemons.update(haproxy=[Daemon(2)], keepalived=[Daemon(3)])
    rows = {port["id"]: SimpleNamespace(is_enabled=True) for port in recorded["neutron"]["ports"]}
    return [each.sort for each in Inspection(router, intent, namespaces, rows).faults()]
