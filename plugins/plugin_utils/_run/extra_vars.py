"""The run's -e options one by one. Ansible drops some of what they say without a word."""

import os
import re
from typing import Any, Dict, Iterable, Iterator, List, Mapping

from ansible import context
from ansible.parsing.splitter import parse_kv

from .roles import HOLDING, VARIABLES
from .spelling import misspellings
from .variables import Reader

_HOW = (
    "Write -e NAME=VALUE with no space, and commas in a list: -e neutron_ovs_spare=MAC1,MAC2. "
    """Write a value with spaces as JSON: -e '{"neutron_ovs_note": "two words"}'. Write a file as -e @FILE."""
)
_SWALLOWED = re.compile(r"[,;&](\w+)=")


def _given() -> List[str]:
    return list(filter(None, context.CLIARGS.get("extra_vars") or ()))


def _is_yaml(text: str) -> bool:
    return text.startswith(("{", "["))


def _typed(text: str, loader: Any) -> Mapping[str, Any]:
    variables: Mapping[str, Any] = loader.load(text) if _is_yaml(text) else parse_kv(text)
    return variables


def files_by_name(loader: Any) -> Dict[str, str]:
    """The extra variables that a later run can read from the same files, in the order of those files."""
    found: Dict[str, str] = {}
    for text in _given():
        if text.startswith("@"):
            path = os.path.abspath(os.path.expanduser(text[1:]))
            is_lasting = os.path.isfile(path) and not path.startswith(("/dev/", "/proc/"))
            names = loader.load_from_file(path) if is_lasting else ()
        else:
            path, names = "", _typed(text, loader)
        found = {**{name: file for name, file in found.items() if name not in names}, **dict.fromkeys(names, path)}
    return {name: file for name, file in found.items() if file}


def _has_stray_words(text: str, variables: Mapping[str, Any]) -> bool:
    if _is_yaml(text):  # In {a: b, c} and in {a:b}, the last word is a name with no value.
        empty = (re.escape(str(name)) for name, value in variables.items() if value is None)
        return any(not re.search(rf"""{name}["']?\s*:""", text) for name in empty)
    swallowed = (name for value in variables.values() for name in _SWALLOWED.findall(value))
    return "_raw_params" in variables or any(name in VARIABLES for name in swallowed)


def _mistakes(loader: Any) -> Iterator[str]:
    """The stray words themselves are not shown: they may be part of a password."""
    typed = {number: text for number, text in enumerate(_given(), 1) if not text.startswith("@")}
    for number, text in typed.items():
        if _has_stray_words(text, _typed(text, loader)):
            names = [word for word in re.findall(r"\w+", text) if word in VARIABLES]
            which = f"The -e that has {names[0]}" if names else f"The -e number {number}"
            yield f"{which} has stray words, which Ansible would pass over. {_HOW}"
    for name in (name for name, variable in VARIABLES.items() if variable.setting.name in HOLDING):
        if len(re.findall(rf"""\b{name}["']?\s*[=:]""", " ".join(typed.values()))) > 1:
            yield f"{name} is given twice, and Ansible would keep only the last. Give one list with all entries."


def problems(loader: Any, reader: Reader, names: Iterable[str]) -> List[str]:
    """With the -e options, with the spelling of the reader's variables, and with the values of these names."""
    found = [*_mistakes(loader), *misspellings(reader.variables)]
    reader.values({name: VARIABLES[name] for name in names if name in VARIABLES}, found)
    return found
