"""Numbers, lists and names in sentences."""

import difflib
import time
from typing import Iterable, List, Optional, Sequence


def listed(words: Iterable[str], most: int = 5) -> str:
    unique = list(dict.fromkeys(words))
    return ", ".join(unique[:most]) + (f" and {len(unique) - most} more" if unique[most:] else "")


def capped(lines: Sequence[str], most: int, rest: str = "more") -> List[str]:
    return [*lines[:most], *([f"... and {len(lines) - most} {rest}"] if lines[most:] else [])]


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def amount(flows: int, rows: int) -> str:
    return ", ".join(counted(number, noun) for number, noun in ((flows, "flow"), (rows, "row")) if number)


def plain(text: str) -> str:
    """Escapes what is not printable, since a port's name must not move the cursor or start a line."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def timestamp(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def nearest(word: str, known: Iterable[str]) -> Optional[str]:
    """What a misspelt word was meant to be."""
    word, known = word.lower(), sorted(known)
    shuffled = [name for name in known if sorted(name) == sorted(word)]
    return next(iter(shuffled or difflib.get_close_matches(word, known, 1, 0.75)), None)
