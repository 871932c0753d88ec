"""The agent's fixes, judged from its source and never from its version: vendors backport.

Each fix only inserts marked lines. Taking them out gives back the file as it was, so no backup is ever
copied over a newer release. The source is read as text because the host's Python may be older than the agent's.
"""

import re
from typing import Callable, Dict, List, NamedTuple, Optional, Sequence

from .._core.errors import Failure

AGENT_FILE = "neutron/plugins/ml2/drivers/openvswitch/agent/ovs_neutron_agent.py"
OVS_LIB_FILE = "neutron/agent/common/ovs_lib.py"


class Source(NamedTuple):
    agent: str
    ovs_lib: str


def _method(text: str, name: str) -> str:
    """A method's text, or nothing unless exactly one has this name."""
    found = re.findall(rf"^    def {name}\(.*\n(?:(?: {{5,}}.*)?\n)*", text, re.MULTILINE)
    return str(found[0]) if len(found) == 1 else ""


def _code(text: str) -> str:
    return " ".join(re.sub(r"(?m)^\s*#.*$", "", text).split())


def _mentions(text: str, method: str, words: str) -> Optional[bool]:
    code = _code(_method(text, method))
    return bool(re.search(words, code)) if code else None


class Fix(NamedTuple):
    name: str
    method: str
    is_needed: Callable[[Source], Optional[bool]]  # None where the source cannot tell.
    context: str  # A pattern for the code that the insertion relies on.
    before_line: str
    code: str
    upstream: str = ""
    # Source that it does not fit is no error unless it is named, so that the other fixes still go in.
    is_optional: bool = False

    @property
    def marker(self) -> str:
        return f"# fleetops.neutron_ovs: {self.name}\n"

    @property
    def insertion(self) -> str:
        indent = self.before_line[: -len(self.before_line.lstrip())]
        return "".join(indent + line for line in (self.marker + self.code).splitlines(True))

    def is_ours(self, agent: str) -> bool:
        return self.marker in agent

    def is_present(self, agent: str) -> bool:
        method = _method(agent, self.method)
        return self.insertion + self.before_line in method or bool(self.upstream and self.upstream in _code(method))

    def fits(self, agent: str) -> bool:
        method = _method(agent, self.method)
        return (
            "import ovs_lib\n" in agent
            and not self.is_ours(agent)
            and method.count("\n" + self.before_line) == 1
            and bool(re.search(self.context, _code(method)))
        )

    def apply(self, agent: str) -> str:
        if not self.fits(agent):
            raise Failure(
                f"{self.method} is not code that the fix {self.name} knows, so the file was left untouched. "
                "Deploy a build that has the fix with neutron_ovs_package_version, or leave this host out."
            )
        method = _method(agent, self.method)
        return agent.replace(method, method.replace("\n" + self.before_line, "\n" + self.insertion + self.before_line))

    def remove(self, agent: str) -> str:
        if agent.count(self.insertion + self.before_line) != 1:
            raise Failure(
                f"The lines of the fix {self.name} have been edited, so the file was left untouched. "
                "Take them out by hand, or reinstall the package."
            )
        return agent.replace(self.insertion, "")


LP1992109 = Fix(
    name="lp1992109",
    method="_get_ofport_moves",
    is_needed=lambda source: _mentions(source.ovs_lib, "get_vifs_by_ids", "_check_ofport|INVALID_OFPORT"),
    context=r"current_ofport = current\[name\] if ofport != current_ofport: port_moves\.append\(name\) return",
    before_line="            if ofport != current_ofport:\n",
    code="if current_ofport == ovs_lib.INVALID_OFPORT:\n    continue\n",
    upstream="if current_ofport == ovs_lib.INVALID_OFPORT: continue",
)

LOST_REMOVAL = Fix(
    name="lost_removal",
    method="process_ports_events",
    is_needed=lambda source: _mentions(source.agent, "process_ports_events", "INVALID_OFPORT"),
    context=(
        r"cur_ancillary_ports .* def _process_port\(port, ports, ancillary_ports\): .* "
        r"if iface_id: if port\['ofport'\] in .* _process_port\(port, port_info\[event_type\],"
    ),
    before_line="                    if port['ofport'] in (ovs_lib.UNASSIGNED_OFPORT,\n",
    code=(
        "if ports is port_info['removed']:\n"
        "    if iface_id in cur_ancillary_ports:\n"
        "        ancillary_ports.add(iface_id)\n"
        "    else:\n"
        "        ports.add(iface_id)\n"
        "    return\n"
    ),
)

# An update that finds its port gone, or up to Ussuri at -1, drops it from "current", and its removal is then ignored.
SKIPPED_PORT = Fix(
    name="skipped_port",
    method="process_network_ports",
    is_needed=lambda source: _mentions(source.agent, "process_network_ports", r"\['current'\] - skipped_devices"),
    context=r"\['current'\] = \(?port_info\['current'\] - skipped_devices\)? \w.* if 'removed' in port_info and",
    before_line="        if 'removed' in port_info and port_info['removed']:\n",
    code=(
        "for device in port_info.get('updated', ()):\n"
        "    if device not in port_info.get('removed', ()):\n"
        "        port_info['current'].add(device)\n"
    ),
    is_optional=True,
)

# The native firewall deletes a port's flows by the number that it remembers, whoever has that number by then.
VACATED_NUMBER = Fix(
    name="vacated_number",
    method="update_stale_ofport_rules",
    is_needed=lambda source: _mentions(source.agent, "update_stale_ofport_rules", r"return moved_ports"),
    context=(
        r"previous = self\.vifname_to_ofport_map current = self\.int_br\.get_vif_port_to_ofport_map\(\) "
        r"moved_ports = self\._get_ofport_moves\(current, previous\) .* if self\.prevent_arp_spoofing: .* "
        r"return moved_ports"
    ),
    before_line="        return moved_ports\n",
    code=(
        "if not self.prevent_arp_spoofing:\n"
        "    self.sg_agent.remove_devices_filter([\n"
        "        device for device, number in previous.items()\n"
        "        if number not in (ovs_lib.INVALID_OFPORT,\n"
        "                          current.get(device))])\n"
    ),
    is_optional=True,
)

FIXES: Dict[str, Fix] = {fix.name: fix for fix in (LP1992109, LOST_REMOVAL, SKIPPED_PORT, VACATED_NUMBER)}


def wanted(source: Source, names: Sequence[str]) -> List[str]:
    """The fixes that these names, which may include "auto", mean for this source."""
    found = []
    for name, fix in FIXES.items():
        needed, present = fix.is_needed(source), fix.is_present(source.agent)
        can_have_it = fix.is_ours(source.agent) or fix.fits(source.agent)
        if name in names:
            # Naming a fix for code that cannot have the fault is no error: fleets mix releases.
            chosen = needed is not False or can_have_it
        elif fix.is_optional:
            chosen = "auto" in names and bool(needed) and can_have_it
        else:
            chosen = "auto" in names and (bool(needed) or (needed is None and not present))
        found += [name] if chosen else []
    return found
