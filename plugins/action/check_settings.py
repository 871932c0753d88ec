"""Checks a host's variables once, before anything is changed, and turns them into the modules' options."""

from typing import List, Mapping

from ..module_utils._base import names
from ..module_utils._base.json_form import Json
from ..plugin_utils._run import extra_vars as _extra_vars
from ..plugin_utils._run import fleet, needs
from ..plugin_utils._run.action import ControllerAction
from ..plugin_utils._run.roles import MODULES, NAMING, OF_PLAYS, ROLES, VARIABLES, Variable, shared_variables
from ..plugin_utils._run.variables import Reader


def _vm_names(task: Reader, hosts: List[str]) -> List[str]:
    """Of the whole run: what one host is to spare may be known only to another."""
    naming = {name: variable for name, variable in VARIABLES.items() if variable.setting.name in NAMING}
    readers = [task, *(Reader.of_host(task.variables["hostvars"], host) for host in hosts)]
    values = (each.value(variable) for each in readers for name, variable in naming.items() if name in each.variables)
    return sorted(names.to_look_up(e["name"] if isinstance(e, Mapping) else e for value in values for e in value))


def _not_secret(wanted: Mapping[str, Variable], values: Json) -> Json:
    """Ansible prints a task's result under -v, and AWX stores it."""
    return {name: value for name, value in values.items() if not wanted[name].setting.is_secret(value)}


def _options(module: str, values: Json, variables: Json) -> Json:
    declared = MODULES[module].declared()
    known_vms = (variables.get("vm_path_fleet") or {}).get("known_vms")  # The role vm_path leaves them on each host.
    of_the_run = {"known_vms": known_vms, "origin": fleet.origin_of(variables)}
    return {
        **{name: values[name] for name, setting in declared.items() if setting.variable and name in values},
        **{name: value for name, value in of_the_run.items() if value and name in declared},
    }


class ActionModule(ControllerAction):
    OPTIONS = {
        "roles": {"type": "list", "elements": "str", "choices": list(ROLES), "default": []},
        "modules": {"type": "list", "elements": "str", "default": []},
        "hosts": {"type": "list", "elements": "str"},
    }

    def answer(self, options: Json, variables: Json) -> Json:
        result: Json = {"options": {}, "named": {}, "settings": {}}
        extra_vars = self._task.get_variable_manager().extra_vars
        task = Reader.of_task(self._templar, variables)
        reader = task if options["hosts"] is None else task.among(extra_vars)
        # An extra variable is checked even if this run has no use for it, since printed commands pass it on.
        checked = extra_vars if options["roles"] or options["modules"] else reader.variables
        problems = _extra_vars.problems(self._loader, reader, [*OF_PLAYS, *checked])
        for role in map(ROLES.__getitem__, options["roles"]):
            # The report is made once, with the first host's variables.
            of_role, wanted = task if role.name == "fleet_report" else reader, role.variables
            values = of_role.values(wanted, problems)
            problems += needs.unmet(values) if role.name != "vm_path" else ()  # It answers without Neutron too.
            result["asks_neutron"] = needs.asks_neutron(values)
            values = _not_secret(wanted, values)
            result["settings"].update(values)
            result["options"].update({module: _options(module, values, variables) for module in role.modules})
            # Only what the operator gave, for a module that keeps what it is not told to change.
            named = (name for name in values if wanted[name].shared and reader.is_given(wanted[name]))
            result["named"].update({name: values[name] for name in named})
        for module in options["modules"]:
            wanted = shared_variables(MODULES[module])
            result["options"][module] = _options(module, _not_secret(wanted, task.values(wanted, problems)), variables)
        if options["hosts"] is not None:
            result["vm_names"] = _vm_names(task, options["hosts"])
        if problems:
            result.update(failed=True, stop_run=True, msg=" ".join(dict.fromkeys(problems)))
        return result
