"""What the actions that run on the controller alone have in common."""

from typing import Any, Iterable, Mapping, Optional

from ansible import constants
from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ...module_utils._base.errors import BadSetting
from ...module_utils._base.json_form import Json
from ...module_utils._base.text import plain


def show(lines: Iterable[str]) -> None:
    """For the person at the terminal. `debug` would print them as quoted JSON."""
    if "json" not in str(constants.DEFAULT_STDOUT_CALLBACK):  # Those callbacks' output must stay JSON.
        Display().display("\n".join(["", *map(plain, lines), ""]))


class ControllerAction(ActionBase):
    _requires_connection = False
    OPTIONS: Mapping[str, Any] = {}

    def answer(self, options: Json, variables: Json) -> Json:
        raise NotImplementedError

    def run(self, tmp: None = None, task_vars: Optional[Json] = None) -> Json:
        result = {**super().run(tmp, task_vars), "changed": False}
        try:
            return {**result, **self.answer(self.validate_argument_spec(self.OPTIONS)[1], task_vars or {})}
        except BadSetting as error:
            raise AnsibleActionFail(str(error)) from error
