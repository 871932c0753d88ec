"""Turns NamedTuples into JSON, and back by their annotations."""

import functools
from typing import Any, Callable, Dict, Mapping, NamedTuple, Optional, Sequence, Type, TypeVar, Union, get_type_hints

T = TypeVar("T")
Json = Dict[str, Any]
Reader = Callable[[Any], Any]


class JsonForm(NamedTuple):
    """A decorator for a NamedTuple whose JSON is not simply its fields."""

    optional: Sequence[str] = ()  # Fields that are left out while they are empty, false or None.
    spliced: Sequence[str] = ()  # Records whose keys stand among the parent's. One left at its default adds none.
    derived: Sequence[str] = ()  # Properties that are written too, and never read.

    def __call__(self, record_type: T) -> T:
        _FORMS[record_type] = self
        return record_type


class Written:
    """A record that is never read back. It works out its own attributes, and those are its JSON."""


_FORMS: Dict[object, JsonForm] = {}
_PLAIN = JsonForm()


def to_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: to_json(each) for key, each in value.items()}
    if not isinstance(value, (list, tuple, Written)):
        return value
    record: Any = value
    fields = vars(record) if isinstance(record, Written) else getattr(record, "_fields", None)
    if fields is None:
        return [to_json(each) for each in record]
    form, written = _FORMS.get(type(record), _PLAIN), {}
    for name in (*fields, *form.derived):
        field = getattr(record, name)
        if name in form.spliced:
            if field is not getattr(record, "_field_defaults", {}).get(name):
                written.update(to_json(field))
        elif field or name not in form.optional:
            written[name] = to_json(field)
    return written


def from_json(record_type: Type[T], data: Mapping[str, Any]) -> T:
    """Missing keys take their fields' defaults, and unknown keys are ignored. Plain values are taken unchecked.

    A spliced record that has a default is read only if the key of its first field is there.
    """
    record: T = _record_reader(record_type)(data)  # type: ignore[arg-type]
    return record


def _without_none(annotation: Any) -> Any:
    return annotation.__args__[0] if getattr(annotation, "__origin__", None) is Union else annotation


def _reader(annotation: Any) -> Optional[Reader]:
    """None for a type with no record in it, whose JSON serves as it is."""
    annotation = _without_none(annotation)
    if hasattr(annotation, "_fields"):
        return _record_reader(annotation)
    arguments = [each for each in getattr(annotation, "__args__", None) or () if each is not Ellipsis]
    read = _reader(arguments[-1]) if arguments else None
    if read is None:
        return None
    if issubclass(annotation.__origin__, Mapping):
        return lambda data: {key: read(each) for key, each in data.items()}
    return lambda data: [read(each) for each in data]


@functools.lru_cache(maxsize=None)
def _record_reader(record_type: Any) -> Reader:
    hints, spliced = get_type_hints(record_type), _FORMS.get(record_type, _PLAIN).spliced
    names = [name for name in record_type._fields if name not in spliced]
    readers = {name: _reader(hints[name]) for name in names}
    nested = {name: read for name, read in readers.items() if read}
    parts = {name: _without_none(hints[name]) for name in spliced}
    first_keys = {name: part._fields[0] for name, part in parts.items() if name in record_type._field_defaults}

    def read_record(data: Mapping[str, Any]) -> Any:
        fields = {name: data[name] for name in names if name in data}
        for name, read in nested.items():
            if fields.get(name) is not None:
                fields[name] = read(fields[name])
        for name, part in parts.items():
            if name not in first_keys or first_keys[name] in data:
                fields[name] = _record_reader(part)(data)
        return record_type(**fields)

    return read_record
