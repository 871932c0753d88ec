# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
name: last_run
short_description: Internal. The id of the fleet's newest clean-up
description: Not for your own playbooks. It can change or go in any release.
author: fleetops.neutron_ovs contributors (@fleetops)
"""

from typing import Any, Callable, Dict, Iterable, Sequence

from ansible.errors import AnsibleFilterError

from ..module_utils._base.text import listed
from ..module_utils._state.journal import LAST


def last_run(listings: Iterable[Sequence[Any]]) -> str:
    """Takes pairs of a host's name and its listing of runs. Most hosts' own last run is not the fleet's."""
    by_host = dict(map(tuple, listings))
    blind = [name for name, listing in by_host.items() if "runs" not in listing]
    if blind:
        raise AnsibleFilterError(
            f"{listed(blind)} could not list its runs, and the last may be there. Give the run's id, or use --limit."
        )
    if any(run["run_id"] == LAST for listing in by_host.values() for run in listing["runs"]):
        return LAST
    newest = [run for listing in by_host.values() for run in listing["runs"][-1:]]
    return str(max(newest, key=lambda run: float(run["created"]))["run_id"]) if newest else LAST


class FilterModule:
    def filters(self) -> Dict[str, Callable[..., Any]]:
        return {"last_run": last_run}
