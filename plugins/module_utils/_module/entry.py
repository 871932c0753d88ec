"""What the modules share: settings are checked here once, and here errors become a failed task."""

from typing import Any, Callable, Dict, Type

from ansible.module_utils.basic import AnsibleModule, _load_params

from .._agent import fixes  # noqa: F401  # pylint: disable=unused-import  # It adds the choices of `fixes`,
from .._base.errors import Failure
from .._kinds import registry  # noqa: F401  # pylint: disable=unused-import  # and this those of `kinds`.
from .._settings.setting import Settings
from .._settings.task import Failed, S, Task, failed, perform, return_values


def _given(module: AnsibleModule, group: Type[Settings]) -> Dict[str, Any]:
    """Ansible reads an empty value as none at all, and for a setting that protects that would fail open."""
    protecting = {name for name, setting in group.declared().items() if setting.protects}
    empty = {name: value for name, value in _load_params().items() if name in protecting and value in (None, "")}
    return {**{name: value for name, value in module.params.items() if value is not None}, **empty}


def run(group: Type[S], work: Callable[[Task[S]], object]) -> None:
    """`work` returns a NamedTuple, or its JSON."""
    module = AnsibleModule(group.spec(), supports_check_mode=True)
    try:
        task = Task(group(_given(module, group)), module.check_mode, module._diff)
    except Failure as error:
        result: object = failed(error)
    else:
        task.named = {name for name, value in _load_params().items() if value is not None} & task.settings.values.keys()
        result = perform(work, task)
        for warning in dict.fromkeys(task.warnings):
            module.warn(warning)
    (module.fail_json if isinstance(result, Failed) else module.exit_json)(**return_values(result))
