"""Prints a run's answer as plain text."""

from ..module_utils._base.json_form import Json
from ..plugin_utils._report.run_settings import commands_of
from ..plugin_utils._run.action import ControllerAction, show


class ActionModule(ControllerAction):
    OPTIONS = {"lines": {"type": "list", "elements": "str", "required": True}, "next_playbook": {"type": "str"}}

    def answer(self, options: Json, variables: Json) -> Json:
        lines = list(options["lines"])
        if options["next_playbook"]:
            commands = commands_of(self, variables)
            lines.append(f"Next: {commands.playbook(options['next_playbook'], variables.get('ansible_limit'))}")
        show(lines)
        return {"lines": lines}
