# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
name: growing_batches
short_description: Sort hosts into batches that start with one host and then double
version_added: 1.1.0
description: A host with nothing to change proves nothing, so those with the most pressing work go first.
author: fleetops.neutron_ovs contributors (@fleetops)
positional: largest
options:
  _input: {description: Pairs of a host's name and how pressing its work is., type: list, required: true}
  largest: {description: The largest batch as C(serial) takes it., type: raw, required: true}
"""

EXAMPLES = r"""
plan: "{{ [['compute1', 0], ['compute2', 2]] | fleetops.neutron_ovs.growing_batches(100) }}"
"""

RETURN = r"""
_value:
  description: The C(hosts) in order, and the C(sizes) of their batches for C(serial).
  type: dict
"""

from typing import Any, Callable, Dict, Iterable, List, Sequence

from ansible.utils.helpers import pct_to_int

from ..plugin_utils._run.batches import growing


def growing_batches(hosts: Iterable[Sequence[Any]], largest: Any) -> Dict[str, List[Any]]:
    names = [name for name, _urgency in sorted(hosts, key=lambda host: -int(host[1]))]
    sizes = largest if isinstance(largest, list) else [largest]
    limit = max(pct_to_int(size, len(names)) or len(names) for size in sizes)  # To Ansible, 0 is all hosts.
    return {"hosts": names, "sizes": [len(batch) for batch in growing(names, 1, limit)]}


class FilterModule:
    def filters(self) -> Dict[str, Callable[..., Any]]:
        return {"growing_batches": growing_batches}
