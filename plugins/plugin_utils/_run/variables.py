"""Reads Ansible's variables as settings. Whatever shows or stores a variable's value gets it from here."""

import re
from typing import Any, Callable, Dict, Iterable, List, Mapping

from ansible.errors import AnsibleError, AnsibleUndefinedVariable

from ...module_utils._base.errors import BadSetting
from .roles import Variable

_OMITTED = object()
_UNDEFINED = re.compile(r"'(\w+)' is undefined")


def _not_worked_out(name: str, error: AnsibleError, is_secret: bool) -> BadSetting:
    """Ansible's own message quotes the template, which may be a password with braces in it."""
    undefined = None if is_secret else _UNDEFINED.search(str(error))
    cause = f"{undefined[1]} is undefined" if undefined else "a template in it fails, or a name in it is undefined"
    return BadSetting(f"{name} cannot be worked out: {cause}. If its braces are only text, put !unsafe before it.")


class Reader:
    def __init__(self, variables: Mapping[str, Any], worked_out: Callable[[str], Any]) -> None:
        """`variables` are as they were given. `worked_out` gives one of them with its templates filled in."""
        self.variables, self._worked_out = variables, worked_out

    @classmethod
    def of_task(cls, templar: Any, variables: Mapping[str, Any]) -> "Reader":
        return cls(variables, lambda name: templar.template({"value": variables[name]}).get("value", _OMITTED))

    def among(self, names: Iterable[str]) -> "Reader":
        """Blind to all other variables. Before ansible-core 2.19, `omit` is one."""
        kept = (name for name in (*names, "omit") if name in self.variables)
        return Reader({name: self.variables[name] for name in kept}, self._worked_out)

    @classmethod
    def of_host(cls, hostvars: Any, host: str) -> "Reader":
        """The inventory's variables and the extra ones, without those of the play."""
        given = hostvars.raw_get(host)

        def worked_out(name: str) -> Any:
            is_plain = isinstance(given[name], str) and "{" not in given[name]
            return given[name] if is_plain else hostvars[host][name]  # That gathers the host's variables again.

        return cls(given, worked_out)

    def has_own(self, variable: Variable) -> bool:
        return variable.name in self.variables and self.variables[variable.name] != variable.default

    def is_given(self, variable: Variable) -> bool:
        try:
            return self._as_given(variable) is not _OMITTED
        except BadSetting:
            return True  # `read` says what is wrong with it.

    def _name(self, variable: Variable) -> str:
        return variable.name if self.has_own(variable) else variable.shared

    def _as_given(self, variable: Variable) -> Any:
        setting, has_own, name = variable.setting, self.has_own(variable), self._name(variable)
        if name not in self.variables:
            return _OMITTED
        try:
            given = copied(self._worked_out(name))
        except AnsibleError as error:
            # For a shared variable, the role's default() reads an undefined name as no value at all.
            if setting.protects or setting.secret or has_own or not isinstance(error, AnsibleUndefinedVariable):
                raise _not_worked_out(name, error, setting.secret) from None
            return _OMITTED
        return _OMITTED if isinstance(given, str) and given == self.variables.get("omit") else given

    def read(self, variable: Variable) -> Any:
        """Raises BadSetting."""
        setting, given = variable.setting, self._as_given(variable)
        # An option that one module requires is a choice in the role.
        if given is _OMITTED or (setting.required and not given):
            return setting.default
        return setting.read(given, self._name(variable))

    def values(self, wanted: Mapping[str, Variable], problems: List[str]) -> Dict[str, Any]:
        """A wrong value is named in `problems`, and its default takes its place."""
        values = {}
        for name, variable in wanted.items():
            try:
                values[name] = self.read(variable)
            except BadSetting as problem:
                problems.append(str(problem))
                values[name] = variable.setting.default
        return values

    def value(self, variable: Variable) -> Any:
        """For a run that has already said what is wrong."""
        return self.values({"": variable}, [])[""]


def copied(value: Any) -> Any:
    """Ansible may fill in the templates of a list or a mapping only when they are read."""
    if isinstance(value, Mapping):
        return {key: copied(each) for key, each in value.items()}
    return [copied(each) for each in value] if isinstance(value, (list, tuple)) else value
