"""The one exception that reaches the user as a failed task."""

from typing import Any


class Failure(Exception):
    """Its message names the cause and the next step. `result` is returned beside it."""

    def __init__(self, message: str, **result: Any) -> None:
        super().__init__(message)
        self.result = result


class BadSetting(Failure):
    """What the operator asked for cannot be done as it stands, so no other host is to be changed either."""

    def __init__(self, message: str, **result: Any) -> None:
        super().__init__(message, **{**result, "stop_run": True})
