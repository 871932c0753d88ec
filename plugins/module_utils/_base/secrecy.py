"""Keeps secrets out of messages, also those that were given for the wrong setting."""

import re
from typing import Mapping

_SECRET_KEY = r"[\w-]*(?:passw(?:or)?d|secret|token)"
_CREDENTIAL = re.compile(
    r"://[^/\s:]*:[^/\s]+@"  # A password in a URL.
    rf"""|(?:^|[{{,\n])[ \t]*\\?["']?{_SECRET_KEY}\\?["']?[ \t]*:"""  # A key in JSON or YAML.
    r"|(?:passw(?:or)?d|secret|token)=[^=]|sshpass\W+-p",
    re.IGNORECASE,
)
_PLAIN = re.compile(r"""[\w\s.:,;%+"'\[\]-]{0,500}""")


def holds_credential(text: str) -> bool:
    return bool(_CREDENTIAL.search(text))


def can_be_shown(value: object) -> bool:
    """Names and numbers can. An address or a structure may be a secret as a whole."""
    return bool(_PLAIN.fullmatch(str(value))) and not holds_credential(str(value))


def shown(value: object) -> str:
    """A wrong value, for the message that refuses it."""
    if isinstance(value, Mapping):
        return "a mapping"
    if isinstance(value, (list, tuple)):
        return "a list"
    return repr(str(value)) if can_be_shown(value) else "a text that may be secret"
