"""What a run is about: who started it, and its hosts. To Ansible, finding no host is no error."""

import os
import socket
from typing import Any, Dict, List, Mapping, Sequence

from ansible.inventory.manager import InventoryManager, split_host_pattern

from ...module_utils._base.errors import BadSetting
from ...module_utils._base.text import listed, nearest
from ...module_utils._state import origin

SLICE = "neutron_ovs_awx_slice"


def origin_of(variables: Mapping[str, Any]) -> Dict[str, str]:
    if "awx_job_id" not in variables:
        return {"user": origin.login(), "controller": socket.gethostname(), "tool": origin.PLAYBOOK}
    schedule = variables.get("awx_schedule_name") or variables.get("awx_parent_job_schedule_name")
    user = variables.get("awx_user_name") or (f"the schedule {schedule}" if schedule else "AWX")
    return {"user": str(user), "controller": f"AWX job {variables['awx_job_id']}", "tool": origin.PLAYBOOK}


def matching(variables: Mapping[str, Any], pattern: Any, loader: Any) -> List[str]:
    inventory = InventoryManager(loader, parse=False)
    for group, hosts in variables["groups"].items():
        inventory.add_group(group)
        for host in hosts:
            inventory.add_host(host, group=group)
    inventory.subset(variables.get("ansible_limit"))
    return [host.name for host in inventory.get_hosts(pattern)]


def short_name(host: str) -> str:
    return host.lower().split(".")[0]


def called(in_neutron: Sequence[str], hosts: Sequence[str], hostvars: Any) -> List[str]:
    """The inventory's hosts that have these names in Neutron, or all of them if one cannot be told."""
    wanted = set(map(short_name, in_neutron))
    by_name = {host: short_name(host) for host in hosts}
    if not wanted <= set(by_name.values()):
        for host in hosts:
            own = hostvars.raw_get(host)
            name = next((key for key in ("vm_path_neutron_host", "neutron_ovs_neutron_host") if own.get(key)), None)
            by_name[host] = short_name(str(hostvars[host][name])) if name else by_name[host]
    if not wanted <= set(by_name.values()):
        return list(hosts)
    return [host for host in hosts if by_name[host] in wanted] or list(hosts[:1])


def require_hosts(variables: Mapping[str, Any], pattern: Any, found: List[str]) -> None:
    groups, sources = variables["groups"], list(variables.get("ansible_inventory_sources", ()))
    missing = [source for source in sources if "," not in source and not os.path.exists(source)]
    if missing and (not found or len(sources) > 1):
        raise BadSetting(f"There is no inventory {missing[0]}, so nothing was checked. Correct -i.")
    for term in (term.lstrip("!&") for term in split_host_pattern(pattern)):
        is_unknown = term not in groups and term not in groups["all"] and not set(term) & set("*?[~")
        meant = nearest(term, groups) if is_unknown else None
        if meant:
            raise BadSetting(f"neutron_ovs_hosts names {term}, which is no host and no group. Did you mean {meant}?")
    if not found:
        named = "neutron_ovs_hosts" if "/" in str(pattern) else repr(pattern)  # No pattern, but perhaps a secret.
        limit = f" within the limit {variables['ansible_limit']}" if variables.get("ansible_limit") else ""
        has = f"has the groups {listed(sorted(groups), 12)}" if groups["all"] else "is empty"
        advice = f"The inventory {has}. Correct -i or neutron_ovs_hosts."
        raise BadSetting(f"No host matches {named}{limit}, so nothing was checked. {advice}")
