"""JMESPath over the report."""

import json
from typing import Any, List, NamedTuple, Tuple

from .hosts import Json


class BadQuery(Exception):
    pass


def search(variable: str, expression: str, document: Json) -> Any:
    try:
        import jmespath
    except ImportError as error:
        raise BadQuery(f"{variable} needs the Python package jmespath on the controller. Install it.") from error
    try:
        found = jmespath.search(expression, document)
    except (jmespath.exceptions.JMESPathError, TypeError) as error:
        raise BadQuery(f"{variable} is not usable JMESPath: {error}") from error
    if found is None:  # Otherwise a misspelt condition would keep the job green for ever.
        raise BadQuery(f"{variable} gives null. Check its names against docs/report.schema.json.")
    return found


def select(expression: str, document: Json) -> Tuple[Json, List[str]]:
    """The document with only the hosts that were selected, or else the lines of whatever was."""
    found = search("neutron_ovs_select", expression, document)
    hosts = set(map(id, document["hosts"]))
    if not isinstance(found, list) or not all(id(each) in hosts for each in found):
        return document, json.dumps(found, indent=2).splitlines()
    names = {host["name"] for host in found}
    hurt = [vm for vm in document["hurt_vms"] if vm["flows_on"] in names]
    return {**document, "hosts": found, "hurt_vms": hurt}, []


class Asked(NamedTuple):
    shown: Json
    lines: List[str]
    condition: str = ""  # Says that fail_when holds.
    error: str = ""


def ask(document: Json, selection: str, fail_when: str) -> Asked:
    asked = Asked(document, [])
    try:
        asked = Asked(*select(selection, document)) if selection else asked
        holds = fail_when and search("neutron_ovs_fail_when", fail_when, document)
    except BadQuery as error:
        return asked._replace(error=str(error))
    return asked._replace(condition=f"neutron_ovs_fail_when holds: {fail_when}") if holds else asked
