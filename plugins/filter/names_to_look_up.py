# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
name: names_to_look_up
short_description: Internal. The names of VMs in some settings that a host may not know
description: Not for your own playbooks. It can change or go in any release.
author: fleetops.neutron_ovs contributors (@fleetops)
"""

import contextlib
from typing import Any, Callable, Dict, List, Mapping, Sequence

from ..module_utils._base import names
from ..module_utils._base.errors import BadSetting
from ..module_utils._settings.setting import Names


def names_to_look_up(values: Sequence[Any]) -> List[str]:
    found: List[str] = []
    for value in values:
        with contextlib.suppress(BadSetting):
            entries = value if isinstance(value, list) else Names([]).read(value, "")
            found += Names([]).read([each.get("name") if isinstance(each, Mapping) else each for each in entries], "")
    return sorted(names.to_look_up(found))


class FilterModule:
    def filters(self) -> Dict[str, Callable[..., Any]]:
        return {"names_to_look_up": names_to_look_up}
