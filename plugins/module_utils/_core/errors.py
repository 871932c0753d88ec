"""The one exception that reaches the user as a failed task."""

from typing import Any


class Failure(Exception):
    """Its message names the cause and the next step. `result` is returned beside it."""

    def __init__(self, message: str, **result: Any) -> None:
        super().__init__(message)
        self.result = result
