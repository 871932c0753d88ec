"""What the modules share: settings are checked here once, and here errors become a failed task."""

import gc
from typing import Any, Callable, Dict, Generic, List, Type, TypeVar

from ansible.module_utils.basic import AnsibleModule, _load_params

from .._core.errors import Failure
from .._core.setting import Settings
from .options import argument_spec

Result = Dict[str, Any]
S = TypeVar("S", bound=Settings)


class Task(Generic[S]):
    def __init__(self, module: AnsibleModule, chosen: S) -> None:
        self.settings = chosen
        self.rehearse: bool = module.check_mode
        self.with_diff: bool = module._diff
        self.warnings: List[str] = []


def _given(module: AnsibleModule, group: Type[Settings]) -> Dict[str, Any]:
    """Ansible reads an empty value as none at all, and for a setting that protects that would fail open."""
    protecting = {name for name, setting in group.declared().items() if setting.protects}
    empty = {name: value for name, value in _load_params().items() if name in protecting and value in (None, "")}
    return {**{name: value for name, value in module.params.items() if value is not None}, **empty}


def as_failure(error: Exception) -> Failure:
    if isinstance(error, Failure):
        return error
    if isinstance(error, OSError):
        return Failure(f"{error}. Check the path, the free space, and that the task has become.")
    return Failure(f"Unexpected {error!r}. Please report this.")


def run(group: Type[S], work: Callable[[Task[S]], Result]) -> None:
    module = AnsibleModule(argument_spec(group), supports_check_mode=True)
    warnings: List[str] = []
    gc.disable()  # A large dump is a million small objects with no cycles, and collecting rescans them all.
    try:
        task = Task(module, group(_given(module, group)))
        warnings = task.warnings
        result = {"changed": False, **work(task)}
    except (Failure, OSError) as error:
        failure = as_failure(error)
        result = {**failure.result, "msg": str(failure), "failed": True}
    finally:
        gc.enable()
    for warning in dict.fromkeys(warnings):
        module.warn(warning)
    (module.fail_json if result.get("failed") else module.exit_json)(**result)
