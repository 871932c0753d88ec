"""The one exception that reaches the user as a failed task."""


class Failure(Exception):
    """Its message names the cause and the next step.

    `partial` is the job's result so far. That and the `details` are returned beside the message.
    """

    def __init__(self, message: str, partial: object = None, **details: object) -> None:
        super().__init__(message)
        self.partial = partial
        self.details = details


class BadSetting(Failure):
    """What the operator asked for cannot be done as it stands, so no other host is to be changed either."""

    def __init__(self, message: str) -> None:
        super().__init__(message, stop_run=True)
