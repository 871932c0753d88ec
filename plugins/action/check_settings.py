"""Checks a host's variables once, before anything is changed, and turns them into the modules' options."""

from typing import Any, Dict, List, Mapping, Optional

from ansible.plugins.action import ActionBase

from ..filter.names_to_look_up import names_to_look_up
from ..plugin_utils._run import extra_vars as _extra_vars
from ..plugin_utils._run import needs, origin
from ..plugin_utils._run.roles import MODULES, NAMING, OF_PLAYS, ROLES, VARIABLES, Variable, shared_variables
from ..plugin_utils._run.spelling import misspellings
from ..plugin_utils._run.variables import Reader

OPTIONS = {
    "roles": {"type": "list", "elements": "str", "choices": list(ROLES), "default": []},
    "modules": {"type": "list", "elements": "str", "default": []},
    "hosts": {"type": "list", "elements": "str"},
}
Json = Dict[str, Any]


def _known_vms(variables: Mapping[str, Any]) -> Any:
    """The role vm_path leaves them on each host of its play."""
    return (variables.get("vm_path_fleet") or {}).get("known_vms")


def _vm_names(task: Reader, hosts: List[str]) -> List[str]:
    """Of the whole run: what one host is to spare may be known only to another."""
    naming = {name: variable for name, variable in VARIABLES.items() if variable.setting.name in NAMING}
    readers = [task, *(Reader.of_host(task.variables["hostvars"], host) for host in hosts)]
    return names_to_look_up(
        [each.value(variable) for each in readers for name, variable in naming.items() if name in each.variables]
    )


def _not_secret(wanted: Mapping[str, Variable], values: Json) -> Json:
    """Ansible prints a task's result under -v, and AWX stores it."""
    return {name: value for name, value in values.items() if not wanted[name].setting.is_secret(value)}


def _options(module: str, values: Json, variables: Mapping[str, Any]) -> Json:
    declared = MODULES[module].declared()
    of_the_run = {"known_vms": _known_vms(variables), "origin": origin.of_run(variables)}
    return {
        **{name: values[name] for name, setting in declared.items() if setting.variable and name in values},
        **{name: value for name, value in of_the_run.items() if value and name in declared},
    }


class ActionModule(ActionBase):
    _requires_connection = False

    def _shared_problems(self, reader: Reader, extra_vars: Json, every_setting: bool) -> List[str]:
        """An extra variable is checked even if this run has no use for it, since printed commands pass it on."""
        problems = [*_extra_vars.mistakes(self._loader), *misspellings(reader.variables)]
        names = [*OF_PLAYS, *(reader.variables if every_setting else extra_vars)]
        reader.values({name: VARIABLES[name] for name in names if name in VARIABLES}, problems)
        return problems

    def run(self, tmp: None = None, task_vars: Optional[Json] = None) -> Json:
        result = {**super().run(tmp, task_vars), "changed": False, "options": {}, "named": {}, "settings": {}}
        given, variables = self.validate_argument_spec(OPTIONS)[1], task_vars or {}
        extra_vars = self._task.get_variable_manager().extra_vars
        task = Reader.of_task(self._templar, variables)
        reader = task if given["hosts"] is None else Reader.of_task(self._templar, extra_vars)
        problems = self._shared_problems(reader, extra_vars, every_setting=not given["roles"] + given["modules"])
        for role in map(ROLES.__getitem__, given["roles"]):
            # The report is made once, with the first host's variables.
            of_role, wanted = task if role.name == "fleet_report" else reader, role.variables
            values = of_role.values(wanted, problems)
            problems += needs.unmet(values) if role.name != "vm_path" else ()  # It answers without Neutron too.
            values = _not_secret(wanted, values)
            result["settings"].update(values)
            result["options"].update({module: _options(module, values, variables) for module in role.modules})
            # Only what the operator gave, for a module that keeps what it is not told to change.
            result["named"].update(
                {name: value for name, value in values.items() if wanted[name].shared and reader.is_given(wanted[name])}
            )
        for module in given["modules"]:
            wanted = shared_variables(MODULES[module])
            result["options"][module] = _options(module, _not_secret(wanted, task.values(wanted, problems)), variables)
        if given["hosts"] is not None:
            result["vm_names"] = _vm_names(task, given["hosts"])
        if problems:
            result.update(failed=True, stop_run=True, msg=" ".join(dict.fromkeys(problems)))
        return result
