"""One piece of work, whether Ansible or the command asks for it."""

import gc
from typing import Any, Callable, Dict, Generic, List, Set, TypeVar

from .._base.errors import Failure
from .setting import Settings

Result = Dict[str, Any]
S = TypeVar("S", bound=Settings)


class Task(Generic[S]):
    def __init__(self, settings: S, rehearse: bool = False, with_diff: bool = False) -> None:
        self.settings = settings
        self.rehearse = rehearse
        self.with_diff = with_diff
        self.warnings: List[str] = []
        self.named: Set[str] = set()  # The options that a module was given. The others have their defaults.


def as_failure(error: Exception) -> Failure:
    if isinstance(error, Failure):
        return error
    if isinstance(error, OSError):
        return Failure(f"{error}. Check the path, the free space, and that this runs as root (become).")
    return Failure(f"Unexpected {error!r}. Please report this.")


def failed(error: Exception) -> Result:
    failure = as_failure(error)
    return {**failure.result, "msg": str(failure), "failed": True}


def perform(work: Callable[[Task[S]], Result], task: Task[S]) -> Result:
    gc.disable()  # A large dump is a million small objects with no cycles, and collecting rescans them all.
    try:
        return {"changed": False, **work(task)}
    except (Failure, OSError) as error:
        return failed(error)
    finally:
        gc.enable()
