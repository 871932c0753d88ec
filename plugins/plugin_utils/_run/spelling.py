"""Finds variables whose names just miss one of this collection's. Ansible itself would ignore them."""

import difflib
import re
from typing import Dict, Iterable, Iterator, Optional, Set

from ...module_utils._base.text import nearest
from .groups import PlaySettings
from .roles import PREFIX, ROLES, VARIABLES

_OF_OTHER_PLAYBOOKS = ("sosreports",)
# People have variables of their own that are as near to these as "ports" and "node".
_NEVER_GUESSED = {"vm", "peer", "port", "protocol", "note", "mail"}
# OpenStack-Ansible's own, AWX's set-up, the artifacts that AWX hands on as variables, and a result.
_NOT_OURS_TO_CHECK = re.compile(
    PREFIX
    + r"(?:socket_path|service_name|dvr|(?:distro|dpdk_required|nsh_distro|nsh_required)_packages|awx_.*|result_.*)"
    + "|agent_patch_agent_after"
)
# So particular to this collection that they are recognised behind part of the prefix, or behind OVN's.
_NARROWING = ("only", "spare", "approved_from")
_OTHER_PREFIXES = ("neutron_", "ovs_", "neutron_ovn_")


def _known() -> Dict[str, Set[str]]:
    """The rest of each name, by prefix."""
    known = {PREFIX: {*PlaySettings.declared(), *_OF_OTHER_PLAYBOOKS}}
    for role in ROLES.values():
        variables = role.variables.values()
        known[f"{role.name}_"] = {each.name[len(role.name) + 1 :] for each in variables}
        known[PREFIX].update(each.shared[len(PREFIX) :] for each in variables if each.shared)
    return known


_KNOWN = _known()
_PROTECTING = {each.setting.variable for each in VARIABLES.values() if each.name and each.setting.protects}


def _behind_a_wrong_prefix(name: str) -> Optional[str]:
    for prefix, rests in _KNOWN.items():
        for rest in (rest for rest in rests if name.endswith(rest)):
            start = name[: -len(rest)]
            if start in _OTHER_PREFIXES:
                if prefix == PREFIX and rest in _NARROWING:
                    return prefix + rest
            elif difflib.SequenceMatcher(None, start, prefix).ratio() >= 0.9:
                return prefix + rest
    return None


def _edits(ours: str, theirs: str) -> int:
    steps = difflib.SequenceMatcher(None, ours, theirs).get_opcodes()
    return sum(max(end - start, other_end - other) for step, start, end, other, other_end in steps if step != "equal")


def _near(rest: str, known: Set[str]) -> Optional[str]:
    """The net is wide for a setting that protects. Elsewhere it would catch people's own variables."""
    for word in rest.split("_"):
        narrowing = next((name for name in _NARROWING if name in known and word.startswith(name[:6])), None)
        if narrowing:
            return narrowing
    near = nearest(rest, known - _NEVER_GUESSED)
    if near is None or near in _PROTECTING or sorted(near) == sorted(rest) or near == f"ovs_{rest}":
        return near
    return near if _edits(rest, near) <= 1 + (len(near) >= 8) else None


def meant(name: str) -> Optional[str]:
    """The right spelling, or None if the name is right or is somebody else's."""
    plain = name.lower().replace("-", "_")
    if _NOT_OURS_TO_CHECK.fullmatch(plain) or plain.startswith(("_", "ansible_")):
        return None
    prefix = next((prefix for prefix in _KNOWN if plain.startswith(prefix)), None)
    if prefix is None:
        return _behind_a_wrong_prefix(plain)
    rest = plain[len(prefix) :]
    near = rest if rest in _KNOWN[prefix] else _near(rest, _KNOWN[prefix])
    return prefix + near if near and prefix + near != name else None


def misspellings(names: Iterable[str]) -> Iterator[str]:
    for name in sorted(map(str, names)):
        right = meant(name)
        if right:
            start = re.split(r"[^\w-]", name)[0]  # The rest may be a value, and a secret.
            yield f"{start} is not a setting. Did you mean {right}? If it is your own variable, rename it."
