"""Commands to paste. Each reaches the same fleet with the same settings, and changes no more than the run showed."""

import json
import re
import shlex
from typing import Any, Callable, Dict, List, Mapping, NamedTuple, Optional, Sequence

from ...module_utils._base.text import plain
from ...module_utils._findings import cures
from .._run.roles import PREFIX, ROLE_OF

_PLAIN_HOST = re.compile(r"\w[\w.-]*", re.ASCII)
_TEMPLATE = re.compile(r"\{[{%#]|^#jinja2:")


def literal(value: Any) -> Any:
    """Ansible fills in templates in -e and -a, unless they are marked like this."""
    if isinstance(value, Mapping):
        return {key: literal(each) for key, each in value.items()}
    if isinstance(value, (list, tuple)):
        return [literal(each) for each in value]
    return {"__ansible_unsafe": value} if isinstance(value, str) and _TEMPLATE.search(value) else value


def pattern_of(*hosts: str) -> str:
    """Matches these hosts alone. Ansible would split a name at a comma, and read * or ! or a template in it."""

    def exactly(name: str) -> str:
        return "~" + re.sub(r"[^\w]", lambda odd: f"\\U{ord(odd.group()):08x}", name) + "$"

    return ",".join(name if _PLAIN_HOST.fullmatch(name) else exactly(name) for name in hosts)


def _assignment(name: str, value: Any) -> str:
    """Ansible splits NAME=VALUE at spaces, whatever the shell's quotes are."""
    entries = value if isinstance(value, list) else [value]
    is_simple = all(isinstance(each, str) and shlex.quote(each) == each and "," not in each for each in entries)
    return f"{name}={','.join(entries)}" if entries and is_simple else json.dumps({name: literal(value)})


class Commands(NamedTuple):
    inventory: Sequence[str] = ()  # With the options that connect to it.
    files: Sequence[str] = ()  # Of extra variables.
    variables: Mapping[str, object] = {}  # Ready for JSON.
    folder: str = ""  # Of the playbooks, where the collection runs from a clone and may not be installed.
    approval: str = ""  # The one that the run was given.
    withheld: Sequence[str] = ()  # The names of secret variables.
    own_names: Callable[[Optional[str]], Sequence[str]] = lambda _host: ()  # Of roles' variables that are set.
    host_settings: Callable[[str, Sequence[str]], Dict[str, Any]] = lambda _host, _names: {}

    @property
    def remarks(self) -> List[str]:
        advice = f"Printed commands have no secret. Add {', '.join(self.withheld)} again, or use -e @FILE."
        return [advice] if self.withheld else []

    def _extra_vars(self, variables: Mapping[str, object]) -> List[str]:
        given = [*(f"@{path}" for path in self.files), *([json.dumps(variables, default=str)] if variables else [])]
        return [word for each in given for word in ("-e", each)]

    def playbook(self, name: str, limit: Optional[str], host: Optional[str] = None, **changes: object) -> str:
        """`changes` are settings that take the place of the run's."""
        if name == "cleanup" and self.approval:
            changes = {"approved_from": self.approval, **changes}
        assigned = {PREFIX + setting: value for setting, value in changes.items()}
        # A role's own variable would win over the shared one.
        own = {f"{ROLE_OF[name]}_{setting}": value for setting, value in changes.items()}
        assigned.update({each: own[each] for each in self.own_names(host) if each in own})
        words = [
            "ansible-playbook",
            *self.inventory,
            f"{self.folder}/{name}.yml" if self.folder else f"fleetops.neutron_ovs.{name}",
            *(["--limit", limit] if limit else []),
            *self._extra_vars({key: value for key, value in self.variables.items() if key not in assigned}),
            *(word for key, value in assigned.items() for word in ("-e", _assignment(key, value))),
        ]
        return plain(shlex.join(words))

    def on_host(self, name: str, host: str, **changes: object) -> str:
        return self.playbook(name, pattern_of(host), host, **changes)

    def cure(self, cure: cures.Cure, host: str) -> str:
        if cure.action in cures.PLAYBOOKS:
            return self.on_host(cures.PLAYBOOKS[cure.action], host, **cure.settings)
        cloud = cure.action == cures.CLOUD and self.host_settings(host, ["cloud"]).get("cloud")
        if cloud:
            cure = cure._replace(commands=[[program, "--os-cloud", cloud, *rest] for program, *rest in cure.commands])
        return plain(cure.text)

    def cleanup(self, host: str, ids: Sequence[str], kept_as: str) -> str:
        """Of what the report shows on one host. `kept_as` is the path at which that report stays, if it does."""
        if kept_as and not self.approval:
            return self.on_host("cleanup", host, approved_from=kept_as)
        return self.on_host("cleanup", host, only=list(ids))
