"""Commands for a report, which reach the same fleet with the same settings."""

import json
import shlex
from typing import Any, Mapping, NamedTuple, Optional

from ...module_utils._core import cures

# Without these, a command in the report would look elsewhere, or remove more than the report shows.
REPEATED_SETTINGS = (
    "hosts", "bridge", "state_dir", "ovs_run_dir", "ovs_command_prefix", "libvirt_uri", "libvirt_command_prefix",
    "api", "cloud", "admin_role", "neutron_host", "only", "spare", "kinds", "min_row_age", "settle_seconds",
)  # fmt: skip


class Commands(NamedTuple):
    inventory: str = ""
    settings: str = ""

    def playbook(self, name: str, host: Optional[str], *extra: str) -> str:
        limit = f" --limit {shlex.quote(host)}" if host else ""
        start = f"ansible-playbook{self.inventory} fleetops.neutron_ovs.{name}"
        return f"{start}{limit}{self.settings}" + "".join(f" -e {each}" for each in extra)

    def cure(self, cure: str, host: str) -> str:
        if cure.startswith(cures.CLEANUP_PLAYBOOK):
            return self.playbook("cleanup", host) + cure[len(cures.CLEANUP_PLAYBOOK) :]
        if cure.startswith(cures.AD_HOC):
            return f"ansible{self.inventory} {shlex.quote(host)}{cure[len(cures.AD_HOC) :]}"
        return cure


def commands_of(variables: Mapping[str, Any], extra_vars: Mapping[str, Any]) -> Commands:
    # Under AWX the inventory is a temporary file.
    sources = [] if "awx_job_id" in variables else variables.get("ansible_inventory_sources", [])
    keys = (f"neutron_ovs_{name}" for name in REPEATED_SETTINGS)
    settings = {key: extra_vars[key] for key in keys if key in extra_vars}
    return Commands(
        "".join(f" -i {shlex.quote(str(source))}" for source in sources),
        f" -e {shlex.quote(json.dumps(settings))}" if settings else "",
    )
