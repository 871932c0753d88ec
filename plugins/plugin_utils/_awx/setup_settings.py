"""The set-up's settings, which start with neutron_ovs_awx_."""

from typing import Any, Callable, Dict, Iterable, Mapping

from ...module_utils._base.errors import BadSetting
from ...module_utils._base.secrecy import shown
from ...module_utils._base.text import nearest
from ...module_utils._settings.setting import Document, Flag, Integer, Settings, Text, Texts
from .._run.roles import PREFIX, ROLES
from .._run.spelling import misspellings

AWX = PREFIX + "awx_"
SHARED = {each.shared: each.setting for role in ROLES.values() for each in role.variables.values() if each.shared}


class Variables(Document):
    secret = True

    def _convert(self, value: Any, spelt: str) -> Dict[str, Any]:
        if not isinstance(value, Mapping):
            raise BadSetting(f"{spelt} is {shown(value)}, but must be a mapping of variables.")
        for problem in misspellings(value):
            raise BadSetting(f"In {spelt}, {problem}")
        for name in (name for name in value if name in SHARED and "{{" not in str(value[name])):
            SHARED[name].read(value[name], f"{name} in {spelt}")
        return dict(value)


class SetupSettings(Settings):
    image = Text("", required=True)
    scm_url = Text("", required=True)
    inventory = Text("", required=True)
    credentials = Texts([], required=True)
    name = Text("Neutron OVS")
    organization = Text("Default")
    scm_branch = Text("main")
    scm_credential = Text("")
    registry_credential = Text("")
    pull = Text("always", choices=["always", "missing", "never"])
    forks = Integer(25)
    slices = Integer(1, minimum=1)
    rrule = Text("DTSTART;TZID=UTC:20260101T020000 RRULE:FREQ=DAILY;INTERVAL=1")
    notifications = Texts([])
    approvers = Texts([])
    approver_teams = Texts([])
    extra_vars = Variables({})
    propose_resync = Flag(False)


def read(names: Iterable[str], value_of: Callable[[str], Any]) -> SetupSettings:
    names, declared = set(names), SetupSettings.declared()
    strays = sorted({name[len(AWX) :] for name in names if name.startswith(AWX)} - declared.keys())
    meant = {stray: nearest(stray, declared) for stray in strays}
    problems = [f"{AWX}{name} is not a setting. Did you mean {AWX}{near}?" for name, near in meant.items() if near]
    problems += [f"Set {AWX}{name}." for name, each in declared.items() if each.required and AWX + name not in names]
    if problems:
        raise BadSetting(" ".join([*problems, "See docs/awx.md."]))
    return SetupSettings(
        {name: each.read(value_of(AWX + name), AWX + name) for name, each in declared.items() if AWX + name in names}
    )
