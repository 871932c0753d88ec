"""Checks a host's variables once, before anything is changed, and turns them into the modules' options."""

import itertools
from typing import Any, Dict, List, Mapping, Optional

from ansible.errors import AnsibleError, AnsibleUndefinedVariable
from ansible.plugins.action import ActionBase

from ..module_utils._core.errors import BadSetting
from ..plugin_utils import _origin, _settings
from ..plugin_utils._roles import MODULES, PREFIX, ROLES, Role, Variable
from ..plugin_utils._spelling import misspellings

OPTIONS = {
    "roles": {"type": "list", "elements": "str", "choices": list(ROLES), "default": []},
    "hosts": {"type": "list", "elements": "str"},
}
_NAMING_VMS = [
    f"{start}_{end}"
    for start in ("neutron_ovs", "stale_audit", "stale_cleanup", "stale_restore")
    for end in ("only", "spare")
]


def _known_vms(variables: Mapping[str, Any]) -> Any:
    """The role vm_path leaves them on each host of its play."""
    return (variables.get("vm_path_fleet") or {}).get("known_vms")


def _names_vms(variables: Mapping[str, Any], hosts: List[str]) -> bool:
    of_hosts = (variables["hostvars"].raw_get(host) for host in hosts)
    return any(own.get(name) for own in itertools.chain([variables], of_hosts) for name in _NAMING_VMS)


def _has_own_value(variable: Variable, variables: Mapping[str, Any]) -> bool:
    return variable.name in variables and variables[variable.name] != variable.default


class ActionModule(ActionBase):
    _requires_connection = False

    def _read(self, variable: Variable, variables: Mapping[str, Any]) -> Any:
        setting = variable.setting
        is_set = _has_own_value(variable, variables)
        name = variable.name if is_set else variable.shared
        if name not in variables:
            return setting.default
        try:
            given = self._templar.template({"value": variables[name]})
        except AnsibleError as error:
            # For a shared variable, the role's default() reads an undefined name as no value at all.
            if setting.protects or is_set or not isinstance(error, AnsibleUndefinedVariable):
                raise BadSetting(f"{name} cannot be worked out: {error}.") from error
            return setting.default
        if "value" not in given or (isinstance(given["value"], str) and given["value"] == variables.get("omit")):
            return setting.default
        # An option that one module requires is a choice in the role.
        return setting.default if setting.required and not given["value"] else setting.read(given["value"], name)

    def _values(
        self, wanted: Mapping[str, Variable], variables: Mapping[str, Any], problems: List[str]
    ) -> Dict[str, Any]:
        values = {}
        for name, variable in wanted.items():
            try:
                values[name] = self._read(variable, variables)
            except BadSetting as problem:
                problems.append(str(problem))
        return values

    def run(self, tmp: None = None, task_vars: Optional[Dict[str, Any]] = None) -> Dict[str, Any]:
        result = super().run(tmp, task_vars)
        given, variables = self.validate_argument_spec(OPTIONS)[1], task_vars or {}
        roles: List[Role] = [ROLES[name] for name in given["roles"]]
        if given["hosts"] is not None:
            result["names_vms"] = _names_vms(variables, given["hosts"])
            variables = self._task.get_variable_manager().extra_vars
        problems = list(misspellings(variables))
        of_plays = {name: Variable("", PREFIX + name, each) for name, each in _settings.Plays.declared().items()}
        self._values(of_plays, variables, problems)
        values = [self._values(role.variables, variables, problems) for role in roles]
        if problems:
            return {**result, "failed": True, "stop_run": True, "msg": " ".join(dict.fromkeys(problems))}
        if given["hosts"] is not None:
            return {**result, "changed": False}
        options = {
            module: {name: chosen[name] for name, setting in MODULES[module].declared().items() if setting.variable}
            for role, chosen in zip(roles, values)
            for module in role.modules
        }
        for name, value in (("known_vms", _known_vms(variables)), ("origin", _origin.of_run(variables))):
            for module in (module for module in options if value and name in MODULES[module].declared()):
                options[module][name] = value
        # Only what the operator gave, for a module that keeps what it is not told to change.
        named = {
            name: chosen[name]
            for role, chosen in zip(roles, values)
            for name, variable in role.variables.items()
            if variable.shared and (_has_own_value(variable, variables) or variable.shared in variables)
        }
        return {**result, "changed": False, "options": options, "named": named}
