"""Batches that start small, so that a fault shows on few hosts."""

from typing import Iterator, List


def growing(names: List[str], size: int, limit: int) -> Iterator[List[str]]:
    while names:
        size = min(size, limit)
        yield names[:size]
        names, size = names[size:], size * 2
