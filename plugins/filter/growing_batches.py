# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
name: growing_batches
short_description: Internal. Sort hosts into batches that start with one host and then double
description: Not for your own playbooks. It can change or go in any release.
author: fleetops.neutron_ovs contributors (@fleetops)
"""

from typing import Any, Callable, Dict, Iterable, List, Sequence

from ansible.utils.helpers import pct_to_int

from ..plugin_utils._run.rollout import growing


def growing_batches(hosts: Iterable[Sequence[Any]], largest: Any) -> Dict[str, List[Any]]:
    """Takes pairs of a name and an urgency. The urgent go first, since a host with nothing to change proves nothing."""
    names = [name for name, _urgency in sorted(hosts, key=lambda host: -int(host[1]))]
    sizes = largest if isinstance(largest, list) else [largest]
    limit = max(pct_to_int(size, len(names)) or len(names) for size in sizes)  # To Ansible, 0 is all hosts.
    return {"hosts": names, "sizes": [len(batch) for batch in growing(names, 1, limit)]}


class FilterModule:
    def filters(self) -> Dict[str, Callable[..., Any]]:
        return {"growing_batches": growing_batches}
