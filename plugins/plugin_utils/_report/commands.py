"""Commands for a report, which reach the same fleet in the same way and with the same settings."""

import json
import shlex
from pathlib import Path
from typing import Any, List, Mapping, NamedTuple, Optional

from ansible import context

from ...module_utils._core import cures

# Without these, a command in the report would look elsewhere, or remove more than the report shows.
REPEATED_SETTINGS = (
    "hosts", "bridge", "state_dir", "ovs_run_dir", "ovs_command_prefix", "libvirt_uri", "libvirt_command_prefix",
    "api", "cloud", "admin_role", "neutron_host", "only", "spare", "accepted", "kinds", "min_row_age", "settle_seconds",
    "fleet", "report_dir", "site_packages", "service", "container",
)  # fmt: skip
_REPEATED_CONNECTION = ("user", "port", "connection", "python_interpreter", "become", "become_user", "become_method")
_REPEATED_VALUES = {
    "remote_user": "--user",
    "private_key_file": "--private-key",
    "ssh_common_args": "--ssh-common-args",
    "become_password_file": "--become-password-file",
    "connection_password_file": "--connection-password-file",
    "vault_password_files": "--vault-password-file",
    "vault_ids": "--vault-id",
}
_REPEATED_FLAGS = {
    "ask_pass": "--ask-pass",
    "become_ask_pass": "--ask-become-pass",
    "ask_vault_pass": "--ask-vault-pass",
}
_PLAYBOOKS = Path(__file__).resolve().parents[3] / "playbooks"


class Commands(NamedTuple):
    inventory: str = ""  # With the options that connect to it.
    settings: str = ""
    folder: str = ""  # Of the playbooks, where the collection runs from a clone and may not be installed.

    def playbook(self, name: str, host: Optional[str], *extra: str) -> str:
        limit = f" --limit {shlex.quote(host)}" if host else ""
        playbook = shlex.quote(f"{self.folder}/{name}.yml") if self.folder else f"fleetops.neutron_ovs.{name}"
        start = f"ansible-playbook{self.inventory} {playbook}"
        return f"{start}{limit}{self.settings}" + "".join(f" -e {each}" for each in extra)

    def cure(self, cure: str, host: str) -> str:
        if cure.startswith(cures.CLEANUP_PLAYBOOK):
            return self.playbook("cleanup", host) + cure[len(cures.CLEANUP_PLAYBOOK) :]
        if cure.startswith(cures.AD_HOC):
            folder = f" --playbook-dir {shlex.quote(self.folder)}" if self.folder else ""
            return f"ansible{self.inventory}{folder} {shlex.quote(host)}{cure[len(cures.AD_HOC) :]}"
        return cure


def setting(name: str, value: str) -> str:
    """Ansible splits NAME=VALUE at spaces, whatever the shell's quotes are."""
    plain = f"neutron_ovs_{name}={value}"
    return plain if shlex.quote(plain) == plain else shlex.quote(json.dumps({f"neutron_ovs_{name}": value}))


def _connecting(sources: List[str]) -> List[str]:
    """Ansible names its default inventory as a source even where there is none."""
    words = [word for source in sources if "," in source or Path(source).exists() for word in ("-i", str(source))]
    for name, option in _REPEATED_VALUES.items():
        given = context.CLIARGS.get(name) or ()
        words += [f"{option}={value}" for value in ([given] if isinstance(given, str) else given)]
    return words + [option for name, option in _REPEATED_FLAGS.items() if context.CLIARGS.get(name)]


def commands_of(variables: Mapping[str, Any], extra_vars: Mapping[str, Any]) -> Commands:
    keys = [*(f"neutron_ovs_{name}" for name in REPEATED_SETTINGS), *(f"ansible_{n}" for n in _REPEATED_CONNECTION)]
    settings = {key: extra_vars[key] for key in keys if key in extra_vars}
    repeated = f" -e {shlex.quote(json.dumps(settings, default=str))}" if settings else ""
    if "awx_job_id" in variables:  # Its inventory and its project are temporary.
        return Commands("", repeated)
    is_clone = any(Path(given).resolve().parent == _PLAYBOOKS for given in context.CLIARGS.get("args") or ())
    words = _connecting(variables.get("ansible_inventory_sources", []))
    return Commands("".join(f" {shlex.quote(word)}" for word in words), repeated, str(_PLAYBOOKS) * is_clone)
