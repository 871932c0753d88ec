# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
name: names_to_look_up
short_description: The names in some settings that a host may not know
version_added: 1.1.0
description:
  - Leaves out MACs and finding ids, which need no look-up.
  - Passes over a value that is no list of names. The check of the settings says what is wrong with it.
author: fleetops.neutron_ovs contributors (@fleetops)
options:
  _input: {description: Values of C(only) and C(spare) and C(accepted)., type: list, elements: raw, required: true}
"""

EXAMPLES = r"""
names: "{{ ['web1,fa:16:3e:00:00:01', ['192.0.2.7']] | fleetops.neutron_ovs.names_to_look_up }}"
"""

RETURN = r"""
_value: {description: The names., type: list, elements: str}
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
