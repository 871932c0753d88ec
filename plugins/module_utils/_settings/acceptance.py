"""Findings that an operator has accepted until some day."""

import datetime
import time
from typing import Any, Dict, List, Mapping, NamedTuple

from .._base.errors import BadSetting
from .._base.secrecy import shown
from .._base.text import nearest
from .setting import Documents, Names


class Acceptance(NamedTuple):
    name: str
    why: str
    until: str  # Its last day, in UTC.

    @property
    def has_lapsed(self) -> bool:
        return self.until < time.strftime("%Y-%m-%d", time.gmtime())


def _read(entry: Any, spelt: str) -> Dict[str, str]:
    if not isinstance(entry, Mapping):
        raise BadSetting(f"{spelt} has an entry that is {shown(entry)}. Each is a mapping with name, why and until.")
    for key in sorted(set(map(str, entry)) - set(Acceptance._fields)):
        meant = nearest(key, Acceptance._fields)
        raise BadSetting(f"{spelt} has the key {shown(key)}. Write {meant or 'name, why and until'}.")
    for key in (key for key in Acceptance._fields if not str(entry.get(key) or "").strip()):
        raise BadSetting(f"An entry of {spelt} has no {key}. Each needs name, why and until.")
    try:
        day = datetime.datetime.strptime(str(entry["until"]).strip(), "%Y-%m-%d").date()
    except ValueError as error:
        raise BadSetting(f"{spelt} has until: {shown(entry['until'])}. Write a day such as 2027-01-31.") from error
    [name] = Names([]).read([entry["name"]], spelt)
    return {"name": name, "why": str(entry["why"]).strip(), "until": day.isoformat()}


class Acceptances(Documents):
    def _convert(self, value: Any, spelt: str) -> List[Dict[str, str]]:
        if not isinstance(value, (list, tuple)):
            raise BadSetting(f"{spelt} is {shown(value)}, but must be a list of mappings with name, why and until.")
        return [_read(entry, spelt) for entry in value]
