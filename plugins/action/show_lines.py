"""Prints a run's answer as plain text."""

from typing import Any, Dict, Optional

from ansible.plugins.action import ActionBase

from ..plugin_utils._report.run_settings import commands_of
from ..plugin_utils._run import terminal

OPTIONS = {
    "lines": {"type": "list", "elements": "str", "required": True},
    "next_playbook": {"type": "str"},
}


class ActionModule(ActionBase):
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: Optional[Dict[str, Any]] = None) -> Dict[str, Any]:
        result = super().run(tmp, task_vars)
        options, variables = self.validate_argument_spec(OPTIONS)[1], task_vars or {}
        lines = list(options["lines"])
        if options["next_playbook"]:
            commands = commands_of(self, variables)
            lines.append(f"Next: {commands.playbook(options['next_playbook'], variables.get('ansible_limit'))}")
        terminal.show(lines)
        return {**result, "changed": False, "lines": lines}
