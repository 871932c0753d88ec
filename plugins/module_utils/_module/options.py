"""Each module's settings, as Ansible's options."""

from typing import Any, Dict, Type

# Importing these completes the choices.
from .._agent import fixes  # noqa: F401  # pylint: disable=unused-import
from .._kinds import registry  # noqa: F401  # pylint: disable=unused-import
from .._settings.setting import Settings


def argument_spec(group: Type[Settings]) -> Dict[str, Any]:
    return {name: setting.spec() for name, setting in group.declared().items()}
