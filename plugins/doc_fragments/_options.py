"""Each module's options, from the settings that the module itself reads."""

import json
from typing import Any, Dict, Mapping

from ..module_utils._settings.setting import Setting
from ..plugin_utils._run.roles import MODULES


def _documented(declared: Mapping[str, Setting[Any]]) -> Dict[str, Any]:
    options = {}
    for name, setting in declared.items():
        options[name] = {"description": list(setting.description), **setting.spec()}
        options[name].pop("no_log", None)  # Documentation has no such key.
        if setting.fields:
            del options[name]["options"]
            options[name]["suboptions"] = _documented(setting.fields)
    return options


class ModuleDocFragment:
    """Has an attribute for each module."""


for _module, _group in MODULES.items():
    setattr(ModuleDocFragment, _module.upper(), json.dumps({"options": _documented(_group.declared())}))
