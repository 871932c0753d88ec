"""What a run was given, and a printed command is given again. Secrets are left out."""

import functools
import json
import re
from pathlib import Path
from typing import Any, List, Mapping, Optional, Sequence

from ansible import constants, context

from ...module_utils._base.json_form import Json
from ...module_utils._base.secrecy import holds_credential
from .._run import extra_vars
from .._run.roles import HOLDING, PREFIX, ROLE_OF, ROLES, VARIABLES
from .._run.variables import Reader
from .commands import Commands, literal

_CONNECTION = re.compile(
    "ansible_(?:ssh_)?(?:host|user|port|connection|python_interpreter|private_key_file|become(?:_user|_method)?)"
)
_VALUES = {
    "remote_user": "--user",
    "connection": "--connection",
    "become_user": "--become-user",
    "become_method": "--become-method",
    "private_key_file": "--private-key",
    "ssh_common_args": "--ssh-common-args",
    "ssh_extra_args": "--ssh-extra-args",
    "become_password_file": "--become-password-file",
    "connection_password_file": "--connection-password-file",
    "vault_password_files": "--vault-password-file",
    "vault_ids": "--vault-id",
}
_FLAGS = {"ask_pass": "--ask-pass", "become_ask_pass": "--ask-become-pass", "ask_vault_pass": "--ask-vault-pass"}
_PLAYBOOKS = Path(__file__).resolve().parents[3] / "playbooks"
_APPROVAL = ROLES["stale_cleanup"].variables["approved_from"]


def _connecting(sources: Sequence[str]) -> List[str]:
    """Ansible names its default inventory as a source even where there is none."""
    words = [word for source in sources if "," in source or Path(source).exists() for word in ("-i", str(source))]
    defaults = {"connection": constants.DEFAULT_TRANSPORT, "become_method": constants.DEFAULT_BECOME_METHOD}
    for name, option in _VALUES.items():
        given = context.CLIARGS.get(name) or ()
        values = [given] if isinstance(given, str) else given
        words += [f"{option}={each}" for each in values if each != defaults.get(name) and not holds_credential(each)]
    return words + [option for name, option in _FLAGS.items() if context.CLIARGS.get(name)]


def _is_plain(value: object) -> bool:
    """Whether it can be written as JSON, which a value from a vault cannot."""
    if isinstance(value, (Mapping, list, tuple)):
        return all(map(_is_plain, value.values() if isinstance(value, Mapping) else value))
    return value is None or isinstance(value, (str, int, float)) or hasattr(value, "isoformat")


class _RunSettings:
    def __init__(self, action: Any, variables: Json, playbook: str) -> None:
        self._variables, self._role = variables, ROLE_OF.get(playbook, playbook)
        self._task = Reader.of_task(action._templar, variables)
        self._templar, self._extra = action._templar, action._task.get_variable_manager().extra_vars
        self._is_awx = "awx_job_id" in variables  # Its inventory, its project and its files go with the job.
        self._file_of = {} if self._is_awx else extra_vars.files_by_name(action._loader)
        self._kept: Json = {}
        self._withheld: List[str] = []

    def _given(self) -> List[str]:
        """The variables that were given with -e or by the play. The next run reads the inventory itself."""
        of_host = self._variables["hostvars"].raw_get(self._variables["inventory_hostname"])
        return [
            name
            for name, variable in VARIABLES.items()
            if name in self._extra
            or (name in self._variables and name not in of_host and self._variables[name] != variable.default)
        ]

    def _keep(self, name: str) -> None:
        variable, given = VARIABLES[name], self._variables[name]
        value = self._task.value(variable)
        text = json.dumps(given, default=str) if _is_plain(given) else ""
        is_template = literal(given) != given and self._templar.template(given) != given
        if variable.setting.is_secret(value) or not text:
            self._withheld += [] if name in self._file_of else [name]
        elif is_template and self._extra.keys().isdisjoint(set(re.findall(r"\w+", text)) - self._file_of.keys()):
            self._kept[name] = given  # It may give each host a value of its own.
        else:
            self._kept[name] = literal(value)

    def _share_the_roles_own(self) -> None:
        """The next run has another role, which knows nothing of this one's variables."""
        for variable in ROLES[self._role].variables.values() if self._role in ROLES else ():
            if variable.name in self._kept:
                own, shared = self._kept[variable.name], self._kept.get(variable.shared)
                if variable.setting.name in HOLDING and isinstance(own, list) and isinstance(shared, list):
                    own = own + [entry for entry in shared if entry not in own]
                self._kept[variable.shared] = own

    def _require_neutron(self) -> None:
        """Without its cloud, a clean-up would go on without asking Neutron. This way it holds the rows."""
        if any(VARIABLES[name].setting.name == "cloud" for name in self._withheld):
            names = [PREFIX + "api", *(name for name in self._kept if VARIABLES[name].setting.name == "api")]
            self._kept.update({name: "always" for name in names if self._task.value(VARIABLES[name]) != "never"})

    def _readers(self, host: Optional[str]) -> List[Reader]:
        hostvars = self._variables["hostvars"]
        return [Reader.of_host(hostvars, host)] if host and host in hostvars else []

    def _own_names(self, host: Optional[str]) -> List[str]:
        readers = [self._task, *self._readers(host)]
        return [name for name, each in VARIABLES.items() if name != each.shared for r in readers if r.has_own(each)]

    def _host_settings(self, host: str, names: Sequence[str]) -> Json:
        of_role = ROLES[self._role].variables if self._role in ROLES else {}
        found, given, own = {}, self._given(), self._readers(host)
        for name in names:
            variable = of_role.get(name) or VARIABLES.get(PREFIX + name)
            if variable and variable.shared and variable.setting.repeats:
                of_play = {variable.name, variable.shared}.intersection(given).difference(self._extra)
                value = (own[0] if own and not of_play else self._task).value(variable)
                if value != variable.setting.default and not variable.setting.is_secret(value):
                    found[name] = value
        return found

    def commands(self) -> Commands:
        for name in (name for name in self._given() if VARIABLES[name].setting.repeats):
            self._keep(name)
        self._share_the_roles_own()
        self._require_neutron()
        # Only a clean-up is given the approval, and only AWX has its artifacts.
        approval = self._task.value(_APPROVAL)
        kept = {name: value for name, value in self._kept.items() if name not in (_APPROVAL.name, _APPROVAL.shared)}
        kept.update({n: v for n, v in self._extra.items() if _CONNECTION.fullmatch(n) and isinstance(v, (str, int))})
        of_one_run = [name for name in self._file_of if name in VARIABLES and not VARIABLES[name].setting.repeats]
        settled = {*self._kept, *kept, *of_one_run}
        files = list(dict.fromkeys(path for name, path in self._file_of.items() if name not in settled))
        kept.update({name: VARIABLES[name].setting.default for name in of_one_run if self._file_of[name] in files})
        is_clone = any(Path(given).resolve().parent == _PLAYBOOKS for given in context.CLIARGS.get("args") or ())
        return Commands(
            inventory=[] if self._is_awx else _connecting(self._variables.get("ansible_inventory_sources", [])),
            files=files,
            variables=kept,
            folder=str(_PLAYBOOKS) if is_clone and not self._is_awx else "",
            approval="" if approval == "artifacts" else approval,
            withheld=[] if self._is_awx else self._withheld,
            own_names=functools.cache(self._own_names),
            host_settings=self._host_settings,
        )


def commands_of(action: Any, variables: Json, playbook: str = "") -> Commands:
    """For an action plugin. Without `playbook`, the run is that of the task's role."""
    playbook = playbook or variables.get("ansible_role_name", "").rpartition(".")[2]
    return _RunSettings(action, variables, playbook).commands()
