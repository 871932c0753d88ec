"""Plain lines for the person at the terminal. `debug` would print them as quoted JSON."""

from typing import Iterable

from ansible import constants
from ansible.utils.display import Display

from ...module_utils._base.text import plain


def show(lines: Iterable[str]) -> None:
    if "json" not in str(constants.DEFAULT_STDOUT_CALLBACK):  # Those callbacks' output must stay JSON.
        Display().display("\n".join(["", *map(plain, lines), ""]))
