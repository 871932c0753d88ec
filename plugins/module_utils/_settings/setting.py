"""The types of a setting. Each reads a value as people give it, or says how to write it."""

import json
import math
import re
from typing import Any, Dict, Generic, List, Mapping, Optional, Sequence, TypeVar, Union, cast

from .._base import names
from .._base.errors import BadSetting
from .._base.secrecy import can_be_shown, holds_credential, shown
from .._base.text import nearest

T = TypeVar("T")

_TRUE, _FALSE = ("true", "yes", "on", "y", "t", "1"), ("false", "no", "off", "n", "f", "0")
_NOT_IN_A_NAME = re.compile(r"""[\s\[\]"';,]""")


class Setting(Generic[T]):
    """One declaration. Module options, role variables and the manual are all made from it."""

    type = "str"
    elements: Optional[str] = None
    secret = False  # Whether it may hold a secret. Any other setting refuses one.

    def __init__(
        self,
        default: T,
        *description: str,
        choices: Sequence[str] = (),
        minimum: int = 0,
        required: bool = False,
        protects: bool = False,
        repeats: bool = True,
        variable: Union[str, bool] = True,
        fields: Optional[Mapping[str, Any]] = None,
    ) -> None:
        """`protects`: falling back to the default could remove more. `variable`: its name in roles, or False.

        `repeats`: a command that a run prints is given it again. False for what belongs to one run alone.
        """
        self.default, self.description, self.choices, self.minimum = default, description, choices, minimum
        self.required, self.protects, self.repeats, self.fields = required, protects, repeats, fields
        self.name, self.variable, self._given_variable = "", "", variable

    def __set_name__(self, _owner: Any, name: str) -> None:
        self.name = name
        self.variable = name if self._given_variable is True else self._given_variable or ""

    def __get__(self, instance: Any, _owner: Any) -> T:
        return cast(T, instance.values[self.name] if instance else self)

    def is_secret(self, value: Any) -> bool:
        """Whether this value, as `read` gave it, must stay out of every output."""
        return self.secret and bool(value)

    def spec(self) -> Dict[str, Any]:
        """As Ansible's argument_spec has it."""
        spec: Dict[str, Any] = {
            "type": self.type,
            "elements": self.elements,
            "default": None if self.default == "" or self.required else self.default,
            "choices": list(self.choices) or None,
            "required": self.required or None,
            "options": self.fields and {name: field.spec() for name, field in self.fields.items()},
        }
        return {key: value for key, value in spec.items() if value is not None}

    def read(self, value: Any, spelt: str) -> T:
        """`spelt` is the name under which the value was given."""
        if value is None or (isinstance(value, str) and not value.strip()):
            if self.protects or self.required or self.default:
                raise BadSetting(f"{spelt} is empty. Give it a value{'' if self.required else ', or leave it out'}.")
            return self.default
        if self.variable and not self.secret and holds_credential(str(value)):
            raise BadSetting(
                f"{spelt} seems to hold a password or a token, which reports and logs would show. Take it out. "
                "OpenStack's credentials belong in neutron_ovs_cloud."
            )
        converted: T = self._convert(value, spelt)
        return converted

    def _convert(self, value: Any, spelt: str) -> Any:
        if isinstance(value, (list, tuple, Mapping)):
            raise BadSetting(f"{spelt} is {shown(value)}, but takes one value.")
        text = str(value)
        if self.choices and text not in self.choices:
            meant = nearest(text, self.choices)
            hint = f"Did you mean {meant}? " if meant else ""
            raise BadSetting(f"{spelt} cannot be {shown(text)}. {hint}It takes {', '.join(self.choices)}.")
        return text


class Text(Setting[str]):
    pass


class Path(Setting[str]):
    type = "path"


class Number(Setting[float]):
    type = "float"

    def _convert(self, value: Any, spelt: str) -> float:
        try:
            number = float(str(value))
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise BadSetting(f"{spelt} is {shown(value)}, but must be a number, with no unit.")
        if number < self.minimum:
            raise BadSetting(f"{spelt} is {value}, but must be at least {self.minimum}.")
        return number


class Integer(Setting[int]):
    type = "int"

    def _convert(self, value: Any, spelt: str) -> int:
        number = Number(0, minimum=self.minimum).read(value, spelt)
        if not number.is_integer():
            raise BadSetting(f"{spelt} is {value}, but must be a whole number.")
        return int(number)


class Flag(Setting[bool]):
    type = "bool"

    def _convert(self, value: Any, spelt: str) -> bool:
        word = str(value).strip().lower()
        if word not in _TRUE + _FALSE:
            raise BadSetting(f"{spelt} is {shown(value)}, but must be true or false.")
        return word in _TRUE


class Document(Setting[Optional[Dict[str, Any]]]):
    type = "dict"

    def _convert(self, value: Any, spelt: str) -> Dict[str, Any]:
        return dict(value)


class Handover(Document):
    """A document that one task of a run hands to another. No operator sets it."""

    def __init__(self, *description: str, **options: Any) -> None:
        super().__init__(None, *description, repeats=False, variable=False, **options)


class Unlogged(Handover):
    """A handover as JSON text, which is too large for the host's log and holds the tenants' rules."""

    type = "str"

    def spec(self) -> Dict[str, Any]:
        return {**super().spec(), "no_log": True}

    def _convert(self, value: Any, spelt: str) -> Any:
        return value


class Documents(Setting[List[Dict[str, Any]]]):
    type, elements = "list", "dict"

    def _convert(self, value: Any, spelt: str) -> Any:
        return value


class _List(Setting[T]):
    type = "list"
    elements: Optional[str] = "str"

    def _convert(self, value: Any, spelt: str) -> List[str]:
        entries = value.split(",") if isinstance(value, str) else value
        if not isinstance(entries, (list, tuple)):
            entries = [entries]
        if entries and isinstance(entries[0], str) and entries[0].lstrip().startswith("["):
            meant = [word.strip("[]'\" ") for entry in entries for word in str(entry).split(",")]
            example = [word for word in meant if word] if all(map(can_be_shown, meant)) else ["A", "B"]
            raise BadSetting(
                f"{spelt} is a string that looks like a list. Give a real list, as in "
                f"-e '{json.dumps({spelt: example})}', or put commas between bare entries."
            )
        return [self._entry(entry, spelt) for entry in entries]

    def _entry(self, entry: Any, spelt: str) -> str:
        if entry is None or not str(entry).strip():
            raise BadSetting(f"{spelt} has an empty entry. Take it out.")
        return str(super()._convert(entry.strip() if isinstance(entry, str) else entry, spelt))


class Texts(_List[List[str]]):
    pass


class Paths(Texts):
    elements = "path"


class OptionalTexts(_List[Optional[List[str]]]):
    """Not given is not the same as an empty list."""


class Words(Texts):
    """The start of a command line, as a list or as one string."""

    def _convert(self, value: Any, spelt: str) -> List[str]:
        words = [] if value == [""] else super()._convert(value, spelt)  # Ansible makes a list of "".
        return words[0].split() if len(words) == 1 else words


class Names(Texts):
    def _entry(self, entry: Any, spelt: str) -> str:
        name = super()._entry(entry, spelt)
        if name.isdigit():  # YAML reads an unquoted MAC of decimal digits as a number in base 60.
            raise BadSetting(f"{spelt} has the numeric entry {name}. Give MACs (quoted), port names or ids.")
        meant = [word for word in _NOT_IN_A_NAME.split(name) if word]
        is_vm_name = meant == name.split() and not any(map(names.is_identifier, meant))  # Those may have spaces.
        if meant != [name] and not is_vm_name:
            advice = f"Write {json.dumps(meant)}." if can_be_shown(name) else "Give a list of names."
            raise BadSetting(f"{spelt} has an entry that is not one name: {shown(name)}. {advice}")
        return name


class Settings:
    """A group of settings, checked when it is made. A function asks for the smallest group that serves it."""

    left_out: Sequence[str] = ()  # Of those that it inherits.

    def __init__(self, given: Optional[Mapping[str, Any]] = None) -> None:
        given = given or {}
        self.values = {
            name: setting.read(given[name], name) if name in given else setting.default
            for name, setting in self.declared().items()
        }

    @classmethod
    def declared(cls) -> Dict[str, Setting[Any]]:
        members = (member for group in reversed(cls.__mro__) for member in vars(group).items())
        return {name: member for name, member in members if isinstance(member, Setting) and name not in cls.left_out}

    @classmethod
    def spec(cls) -> Dict[str, Any]:
        """As Ansible's argument_spec."""
        return {name: setting.spec() for name, setting in cls.declared().items()}
