"""What belongs in `state_dir`, and how a file there is read so that its damage costs only itself."""

import os
import re
from abc import ABC, abstractmethod
from typing import Generic, List, TypeVar
from urllib.parse import quote

from .._base.errors import Failure
from .._base.json_form import Json, to_json
from .._system.files import read_document, write_document

T = TypeVar("T")

_OURS = re.compile(
    r"journal|undos|agent|lost\+found|(?:sightings|holds|served|watcher)-.*\.json|watcher-.*\.lock|rescue-.*\.pyz"
    r"|\..*\.new"
)
# What a decoder raises for JSON of another shape.
DAMAGE = (ValueError, TypeError, KeyError, IndexError, AttributeError, OverflowError, RecursionError)


def texts(value: object) -> List[str]:
    if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
        raise TypeError("not a list of strings")
    return value


def names_in(directory: str, warnings: List[str]) -> List[str]:
    try:
        return sorted(os.listdir(directory))
    except FileNotFoundError:
        return []
    except OSError as error:
        warnings.append(f"{directory!a} cannot be listed ({error.strerror}), and is passed over.")
        return []


def foreign(path: str) -> str:
    return f"{path!a} is not one of this collection's files, and is passed over. Move it out of state_dir."


def foreign_files(state_dir: str) -> List[str]:
    warnings: List[str] = []
    names = names_in(state_dir, warnings)
    return warnings + [foreign(os.path.join(state_dir, name)) for name in names if not _OURS.fullmatch(name)]


class StoredFile(ABC, Generic[T]):
    """One small document."""

    version = 1

    def __init__(self, path: str, warnings: List[str]) -> None:
        self.path = path
        self._warnings = warnings

    @abstractmethod
    def decode(self, document: Json) -> T:
        """Raises one of DAMAGE for a document of another shape."""

    def encode(self, content: T) -> Json:
        return dict(to_json(content))

    def read(self) -> T:
        """A file that cannot be used reads as an empty one."""
        try:
            return self.decode(read_document(self.path, self.version))
        except Failure as newer:
            self._warnings.append(str(newer))
        except (OSError, *DAMAGE) as error:
            self._warnings.append(f"{self.path!a} is damaged ({error!a:.120}), and is passed over.")
        return self.decode({})

    def write(self, content: T) -> None:
        write_document(self.path, self.version, self.encode(content))


class BridgeFile(StoredFile[T]):
    """There is one for each bridge."""

    stem = ""

    def __init__(self, state_dir: str, bridge: str, warnings: List[str]) -> None:
        super().__init__(os.path.join(state_dir, f"{self.stem}-{quote(bridge, safe='')}.json"), warnings)

    def write(self, content: T) -> None:
        """A damaged file is replaced. A newer release's is not: that raises Failure."""
        try:
            stored = read_document(self.path, self.version)
        except (OSError, *DAMAGE):
            stored = {"damaged": True}
        document = self.encode(content)
        has_content = any(value for value in document.values() if isinstance(value, dict))
        if stored != {**document, "version": self.version} and (stored or has_content):
            write_document(self.path, self.version, document)
