"""What a report is made from: each host's results, and what the run was about."""

from typing import Any, Callable, Mapping, NamedTuple, Sequence

from .. import _origin
from . import artifacts, hosts
from .hosts import Json

NO_SLICE = "No slice of the job reported on this host. Read that job's output."
Setting = Callable[[str], Any]


class Gathered(NamedTuple):
    results: Json
    scope: Json
    stopped: str = ""
    spent_artifacts: Json = {}


def scope_of(variables: Mapping[str, Any], playbook: str, setting: Setting) -> Json:
    only, approved_from = setting("only"), setting("approved_from")
    if approved_from == "artifacts":
        approved_from = f"AWX workflow job {artifacts.workflow_of(variables)}"
    labels = {"note": str(setting("note")), "approval": approved_from if playbook in ("cleanup", "remediate") else ""}
    return {
        "inventory": _origin.inventory_of(variables),
        "hosts_pattern": setting("hosts") or "all",
        "limit": variables.get("ansible_limit") or None,
        "only": list(map(str, only)) if isinstance(only, list) else list(filter(None, str(only or "").split(","))),
        "origin": {**_origin.of_run(variables), **{key: value for key, value in labels.items() if value}},
    }


def _report_name(item: Any) -> str:
    return str(item["name"] if isinstance(item, Mapping) else item.rpartition("/")[2])


def of_this_run(options: Json, variables: Json, setting: Setting) -> Gathered:
    results = {name: hosts.own_variables(variables["hostvars"], name, hosts.VARIABLES) for name in options["hosts"]}
    results.update((_report_name(each["item"]), {"stale_audit_result": each}) for each in options["sosreports"])
    if not any("neutron_ovs_fleet" in own for own in results.values()):  # A variable of the play is no host's.
        fleet = setting("fleet")
        results = {name: {**own, "neutron_ovs_fleet": fleet} for name, own in results.items()}
    return Gathered(results, scope_of(variables, options["playbook"], setting), options["stopped"] or "")


def of_slices(names: Sequence[str], playbook: str, variables: Json, setting: Setting) -> Gathered:
    seen, scope, spent = artifacts.from_slices(variables)
    lost = {"fleet_report_errors": [NO_SLICE], "neutron_ovs_fleet": setting("fleet")}
    stopped = scope.pop("stopped", "")
    return Gathered(
        {**dict.fromkeys(names, lost), **seen}, scope or scope_of(variables, playbook, setting), stopped, spent
    )
