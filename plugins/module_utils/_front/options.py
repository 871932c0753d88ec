"""Each module's settings, as Ansible's options."""

from typing import Any, Dict, Sequence, Type

from .._agent.fixes import FIXES
from .._core import settings
from .._core.setting import Settings
from .._kinds.registry import KINDS


def _choose_from(group: Type[Settings], name: str, choices: Sequence[str]) -> None:
    group.declared()[name].choices = choices


# The core cannot know these: a new kind or fix adds itself.
_choose_from(settings.Cleanup, "kinds", [kind.name for kind, _judge in KINDS if kind.removable])
_choose_from(settings.Fixes, "fixes", ["auto", *FIXES])


def argument_spec(group: Type[Settings]) -> Dict[str, Any]:
    return {name: setting.spec() for name, setting in group.declared().items()}
