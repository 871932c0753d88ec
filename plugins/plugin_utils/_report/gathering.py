"""What a report is made from: each host's results, and what the run was about."""

import functools
from typing import Any, Mapping, NamedTuple, Sequence

from ...module_utils._base.json_form import Json, from_json
from .._run.fleet import origin_of
from .._run.roles import PREFIX, ROLE_OF, ROLES, VARIABLES
from .._run.variables import Reader
from . import artifacts, registered
from .document import Scope
from .registered import FLEET

NO_SLICE = "No slice of the job reported on this host. Read that job's output."


class Gathered(NamedTuple):
    results: Json  # By host, the variables that the roles registered.
    scope: Scope
    stopped: str = ""
    spent_artifacts: Json = {}


def setting(reader: Reader, playbook: str, name: str) -> Any:
    """As the report's role has it, or else as the playbook's."""
    roles = [ROLES[role].variables for role in ("fleet_report", ROLE_OF.get(playbook)) if role]
    given = (role[name] for role in roles if name in role and reader.has_own(role[name]))
    return reader.value(next(given, VARIABLES[PREFIX + name]))


def scope_of(reader: Reader, playbook: str) -> Scope:
    variables = reader.variables
    of_the_run = functools.partial(setting, reader, playbook)
    only, approved_from, note, pattern = map(of_the_run, ("only", "approved_from", "note", "hosts"))
    if approved_from == "artifacts":
        approved_from = f"AWX workflow job {artifacts.workflow_of(variables)}"
    labels = {"note": note, "approval": approved_from if playbook in ("cleanup", "remediate") else ""}
    whose = {**origin_of(variables), **{key: value for key, value in labels.items() if value}}
    inventory = str(variables.get("awx_inventory_name") or ", ".join(variables.get("ansible_inventory_sources", ())))
    return Scope(inventory, pattern, variables.get("ansible_limit") or None, only, whose)


def _of_host(hostvars: Any, name: str) -> Json:
    reader, fleet = Reader.of_host(hostvars, name), VARIABLES[FLEET]
    own = {key: reader.variables[key] for key in registered.VARIABLES if key in reader.variables}
    return {**own, FLEET: reader.value(fleet)} if reader.is_given(fleet) else own


def of_this_run(options: Json, reader: Reader) -> Gathered:
    results = {name: _of_host(reader.variables["hostvars"], name) for name in options["hosts"]}
    for each in options["sosreports"]:
        name = each["item"]["name"] if isinstance(each["item"], Mapping) else each["item"].rpartition("/")[2]
        results[str(name)] = {"stale_audit_result": each}
    if not any(FLEET in own for own in results.values()):  # A variable of the play is no host's.
        fleet = setting(reader, "", "fleet")
        results = {name: {**own, FLEET: fleet} for name, own in results.items()}
    return Gathered(results, scope_of(reader, options["playbook"]), options["stopped"] or "")


def of_slices(names: Sequence[str], playbook: str, reader: Reader) -> Gathered:
    seen, scope, spent = artifacts.from_slices(reader.variables)
    lost = {"fleet_report_errors": [NO_SLICE], FLEET: setting(reader, "", "fleet")}
    stopped = scope.pop("stopped", "")
    results = {**dict.fromkeys(names, lost), **seen}
    return Gathered(results, from_json(Scope, scope) if scope else scope_of(reader, playbook), stopped, spent)
