"""One piece of work, whether Ansible or the command asks for it."""

import gc
from typing import Callable, Generic, List, Mapping, NamedTuple, Set, TypeVar, Union

from .._base.errors import Failure
from .._base.json_form import Json, JsonForm, to_json
from .setting import Settings

R = TypeVar("R")
S = TypeVar("S", bound=Settings)


class Task(Generic[S]):
    def __init__(self, settings: S, rehearse: bool = False, with_diff: bool = False) -> None:
        self.settings = settings
        self.rehearse = rehearse
        self.with_diff = with_diff
        self.warnings: List[str] = []
        self.named: Set[str] = set()  # The options that a module was given. The others have their defaults.


@JsonForm(spliced=["partial", "details"])
class Failed(NamedTuple):
    """What work that has raised an exception returns in place of its result."""

    msg: str
    partial: object = None
    details: Mapping[str, object] = {}
    failed: bool = True


def as_failure(error: Exception, partial: object = None) -> Failure:
    """`partial` is the result so far."""
    if isinstance(error, Failure):
        return Failure(str(error), partial or error.partial, **error.details)
    if isinstance(error, OSError):
        return Failure(f"{error}. Check the path, the free space, and that this runs as root (become).", partial)
    return Failure(f"Unexpected {error!r}. Please report this.", partial)


def failed(error: Exception) -> Failed:
    failure = as_failure(error)
    return Failed(str(failure), failure.partial, failure.details)


def perform(work: Callable[[Task[S]], R], task: Task[S]) -> Union[R, Failed]:
    gc.disable()  # A large dump is a million small objects with no cycles, and collecting rescans them all.
    try:
        return work(task)
    except (Failure, OSError) as error:
        return failed(error)
    finally:
        gc.enable()


def return_values(result: object) -> Json:
    values: Json = to_json(result)
    return values if isinstance(result, Failed) else {"changed": False, **values}
