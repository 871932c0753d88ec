"""Neutron's answers from saved files, which lie in a report's folder or beside the report."""

import json
import os
from collections import Counter
from typing import Dict, List, Optional

from .._base.errors import Failure
from .._base.json_form import Json
from .._model.catalog import ADDRESS_GROUPS, AGENTS, GROUPS, PORTS, Catalog
from .._model.intent import Intent
from .._model.l2population import tunnelled_networks
from .._model.listing import Listing
from .._model.snapshot import Snapshot
from .._model.topology import Topology

VERSION = 1
SAVED = (PORTS, GROUPS, ADDRESS_GROUPS, AGENTS)
MAX_BYTES = 1 << 30
_AGAIN = "Save the files again with the playbook export_neutron."


def file_name(resource: str) -> str:
    return f"neutron_{resource}.json"


def _read(folder: str, resource: str) -> List[Json]:
    path = os.path.join(folder, file_name(resource))
    if resource not in (PORTS, GROUPS) and not os.path.exists(path):
        return []
    try:
        if os.path.getsize(path) > MAX_BYTES:
            raise Failure(f"{path} is over {MAX_BYTES >> 20} MiB. Audit the live hosts.")
        with open(path, "rb") as saved:
            document = json.loads(saved.read())
    except (OSError, ValueError) as error:
        raise Failure(f"{path} cannot be read ({error}). {_AGAIN}") from error
    if not isinstance(document, dict) or not isinstance(document.get(resource), list):
        raise Failure(f"{path} is not the list of {resource} that Neutron's API gives. {_AGAIN}")
    if document.get("version", VERSION) != VERSION:
        raise Failure(f"{path} is of a later release's format. Read it with that release.")
    if any(link.get("rel") == "next" for link in document.get(f"{resource}_links") or ()):
        raise Failure(f"{path} is only the first page of the {resource}. {_AGAIN}")
    found: List[Json] = document[resource]
    return found


def _intent(resources: Dict[str, List[Json]], snapshot: Snapshot) -> Intent:
    """Neutron's name for the host is the one to which it binds most of the host's ports."""
    catalog, topology = Catalog(resources), Topology(snapshot)
    if not any(each.get("binding:host_id") for each in resources[PORTS]):
        return Intent("", error="the saved answers do not show where ports are bound, so they are not an admin's")
    if not all(row.has_ids for row in topology.ports):
        return Intent("", error="no output of `ovs-vsctl list Interface` has the ports' ids")
    ids = sorted({row.port_id for row in topology.ports})
    hosts = Counter(each.get("binding:host_id") or "" for each in catalog.having(PORTS, "id", ids))
    if ids and not hosts:
        return Intent("", error="the saved answers have none of this host's ports, so they may be another cloud's")
    host = hosts.most_common(1)[0][0] if hosts else snapshot.hostname
    return Listing(catalog).intent(host, ids, tunnelled_networks(topology, None))


def saved_intent(path: str, snapshot: Snapshot) -> Optional[Intent]:
    """None if there are no such files."""
    folders = (path, os.path.dirname(os.path.abspath(path)))
    folder = next((each for each in folders if os.path.exists(os.path.join(each, file_name(PORTS)))), None)
    if folder is None:
        return None
    try:
        return _intent({resource: _read(folder, resource) for resource in SAVED}, snapshot)
    except Failure as error:
        return Intent("", error=str(error).rstrip("."))
    except (AttributeError, KeyError, TypeError) as error:
        return Intent("", error=f"the saved answers in {folder} lack a field ({error!r}). {_AGAIN[:-1]}")
