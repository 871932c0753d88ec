"""JMESPath over the report."""

import json
from typing import Any, List, NamedTuple

from ...module_utils._base.errors import BadSetting
from ...module_utils._base.json_form import Json, to_json
from .document import Report

HOLDS = "neutron_ovs_fail_when holds: "


def search(variable: str, expression: str, document: Json) -> Any:
    try:
        import jmespath
    except ImportError as error:
        raise BadSetting(f"{variable} needs the Python package jmespath on the controller. Install it.") from error
    try:
        found = jmespath.search(expression, document)
    except (jmespath.exceptions.JMESPathError, TypeError) as error:
        raise BadSetting(f"{variable} is not usable JMESPath: {error}") from error
    if found is None:  # Otherwise a misspelt condition would keep the job green for ever.
        raise BadSetting(f"{variable} gives null. Check its names against docs/report.schema.json.")
    return found


class Asked(NamedTuple):
    shown: Report
    lines: List[str] = []  # What was selected, if that is not a list of hosts.
    fails: bool = False  # fail_when holds.
    error: str = ""


def _select(expression: str, report: Report, document: Json) -> Asked:
    found = search("neutron_ovs_select", expression, document)
    rows = dict(zip(map(id, document["hosts"]), report.hosts))
    if not isinstance(found, list) or not all(id(each) in rows for each in found):
        return Asked(report, json.dumps(found, indent=2).splitlines())
    names = {host["name"] for host in found}
    hurt = [vm for vm in report.hurt_vms if vm.flows_on in names]
    return Asked(report._replace(hosts=[rows[id(each)] for each in found], hurt_vms=hurt))


def ask(report: Report, selection: str, fail_when: str) -> Asked:
    asked, document = Asked(report), to_json(report) if selection or fail_when else {}
    try:
        asked = _select(selection, report, document) if selection else asked
        return asked._replace(fails=bool(fail_when and search("neutron_ovs_fail_when", fail_when, document)))
    except BadSetting as error:
        return asked._replace(error=str(error))
