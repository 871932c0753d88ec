"""A group of settings as flags: each module option is the flag of the same name."""

import argparse
import json
import re
from typing import Any, Dict, Mapping, Sequence, Type

from .._base.errors import BadSetting
from .._settings.setting import Document, Documents, Flag, Setting, Settings, Words

_MARKUP = re.compile(r"\b([COVM])\(([^()]*)\)")
_OF_PLAYBOOKS = ("known_vms", "max_approval_hours", "strict_approval")  # They need a controller.
_ADDING_UP = ("spare", "accepted")
_OF_A_FLAG = {"nargs": "?", "const": "true", "metavar": "no"}


def spelt(name: str) -> str:
    return "--" + name.replace("_", "-")


def _offered(group: Type[Settings]) -> Dict[str, Setting[Any]]:
    declared = group.declared().items()
    return {name: each for name, each in declared if not isinstance(each, Document) and name not in _OF_PLAYBOOKS}


def _help(setting: Setting[Any]) -> str:
    text = _MARKUP.sub(lambda m: spelt(m.group(2)) if m.group(1) == "O" else m.group(2), setting.description[0])
    default = ",".join(setting.default) if isinstance(setting.default, list) else setting.default
    text += f" One of: {', '.join(setting.choices)}." if setting.choices else ""
    text += " As JSON." if isinstance(setting, Documents) else ""
    return (f"{text} Default: {default}." if default else text).replace("%", "%%")


def add(parser: argparse.ArgumentParser, *groups: Type[Settings]) -> None:
    offered = {name: setting for group in reversed(groups) for name, setting in _offered(group).items()}
    section = parser.add_argument_group("settings (a list takes commas, or its flag several times)")
    for name, setting in sorted(offered.items()):
        value: Dict[str, Any] = _OF_A_FLAG if isinstance(setting, Flag) else {"metavar": setting.type.upper()}
        section.add_argument(spelt(name), action="append", help=_help(setting), **value)


def _value(name: str, setting: Setting[Any], texts: Sequence[str]) -> Any:
    if isinstance(setting, Documents):
        try:
            parsed = [json.loads(text) for text in texts]
        except ValueError as error:
            raise BadSetting(f"{spelt(name)} is not JSON ({error}). Give a list of objects.") from error
        entries = [one for each in parsed for one in (each if isinstance(each, list) else [each])]
        return setting.read(entries, spelt(name))
    if setting.type == "list" and not isinstance(setting, Words):
        return [entry for text in texts for entry in setting.read(text, spelt(name)) or ()]
    first, *others = (setting.read(text, spelt(name)) for text in texts)
    if any(other != first for other in others):
        raise BadSetting(f"{spelt(name)} is given twice, as {texts[0]!r} and {texts[-1]!r}. Give it once.")
    return first


def as_text(value: object) -> str:
    """What its flag takes for a setting's value."""
    if isinstance(value, list) and all(isinstance(entry, str) for entry in value):
        return ",".join(value)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value if isinstance(value, str) else json.dumps(value)


def given(arguments: argparse.Namespace, group: Type[Settings], configured: Mapping[str, Any]) -> Dict[str, Any]:
    """A flag replaces what is configured, but never takes away something that is to be spared."""
    values = {name: value for name, value in configured.items() if name in group.declared()}
    for name, setting in _offered(group).items():
        if getattr(arguments, name, None):
            value = _value(name, setting, getattr(arguments, name))
            values[name] = [*values.get(name, ()), *value] if name in _ADDING_UP else value
    return values
