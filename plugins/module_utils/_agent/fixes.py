"""The agent's fixes, judged from its source and never from its version: vendors backport.

Each fix only inserts marked lines. Taking them out gives back the file as it was, so no backup is ever
copied over a newer release. The source is read as text because the host's Python may be older than the agent's.
"""

import re
import textwrap
from typing import Callable, Dict, Iterable, List, NamedTuple, Optional, Sequence, Set

from .._base.errors import Failure
from .._settings.groups import FixSettings

AGENT_FILE = "neutron/plugins/ml2/drivers/openvswitch/agent/ovs_neutron_agent.py"
OVS_LIB_FILE = "neutron/agent/common/ovs_lib.py"
FIREWALL_FILE = "neutron/agent/linux/openvswitch_firewall/firewall.py"


class Source(NamedTuple):
    agent: str
    ovs_lib: str
    firewall: str = ""  # Empty if the package has no native firewall.


def _method(text: str, name: str) -> str:
    """A method's text, or nothing unless exactly one has this name."""
    found = re.findall(rf"^    def {name}\(.*\n(?:(?: {{5,}}.*)?\n)*", text, re.MULTILINE)
    return str(found[0]) if len(found) == 1 else ""


def _code(text: str) -> str:
    return " ".join(re.sub(r"(?m)^\s*#.*$", "", text).split())


def _mentions(text: str, method: str, words: str) -> Optional[bool]:
    code = _code(_method(text, method))
    return bool(re.search(words, code)) if code else None


def needs_tunnels_to_restart(agent: str) -> bool:
    """As 28.0.0 does, which asks the tunnel bridge about each network that it finds wired."""
    code = _code(_method(agent, "_restore_local_vlan_map"))
    return "self.tun_br." in code and "enable_tunneling" not in code


def _marker(label: str) -> str:
    return f"# fleetops.neutron_ovs: {label}\n"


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
    # The code of an earlier form that does harm, at the same depth. It is only ever taken out.
    withdrawn: str = ""

    @property
    def label(self) -> str:
        """What the marker and the record call this form. They call a withdrawn one by the plain name."""
        return f"{self.name}.2" if self.withdrawn else self.name

    @property
    def insertion(self) -> str:
        return self._indented(_marker(self.label) + self.code)

    def _indented(self, code: str) -> str:
        return textwrap.indent(code, self.before_line[: -len(self.before_line.lstrip())])

    def is_ours(self, agent: str) -> bool:
        return _marker(self.label) in agent or self.has_withdrawn(agent)

    def has_withdrawn(self, agent: str) -> bool:
        return bool(self.withdrawn) and _marker(self.name) in agent

    def is_present(self, agent: str) -> bool:
        method = _method(agent, self.method)
        return self.insertion + self.before_line in method or bool(self.upstream and self.upstream in _code(method))

    def fits(self, agent: str) -> bool:
        method = _method(agent, self.method)
        return (
            "import ovs_lib\n" in agent
            and _marker(self.label) not in agent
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
        agent = self.remove_withdrawn(agent)
        return self._cut(agent, self.insertion, self.before_line) if self.is_ours(agent) else agent

    def remove_withdrawn(self, agent: str) -> str:
        lines = self._indented(_marker(self.name) + self.withdrawn)
        return self._cut(agent, lines) if self.has_withdrawn(agent) else agent

    def _cut(self, agent: str, lines: str, next_line: str = "") -> str:
        if agent.count(lines + next_line) != 1:
            raise Failure(
                f"The lines of the fix {self.name} have been edited, so the file was left untouched. "
                "Take them out by hand, or reinstall the package."
            )
        return agent.replace(lines, "")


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
# Nothing changes until it wires a port under a new number. Flows that steer a MAC are never touched: they keep a
# returning port closed until it is wired. The agent also takes a number for vacated when a dead row hides a live one.
VACATED_NUMBER = Fix(
    name="vacated_number",
    method="daemon_loop",
    is_needed=lambda source: _mentions(source.agent, "update_stale_ofport_rules", r"return moved_ports"),
    context=r"self\.rpc_loop\(",
    before_line='        LOG.info("Agent initialized successfully, now running... ")\n',
    code="""\
# A port that has several rows has the number of its live one.
read_rows = self.int_br.get_ports_attributes

def live_rows_last(*args, **kwargs):
    rows = read_rows(*args, **kwargs)
    if isinstance(rows, list):
        rows.sort(key=lambda row: row.get('ofport') not in (-1, []))
    return rows

def live_row(port_id, find=self.int_br.get_vif_port_by_id):
    port = find(port_id)
    if port and port.ofport == -1:
        return self.int_br.get_vifs_by_ids([port_id])[port_id] or port
    return port

self.int_br.get_ports_attributes = live_rows_last
self.int_br.get_vif_port_by_id = live_row
firewall = self.sg_agent.firewall
if all(hasattr(firewall, name) for name in (
        'sg_port_map', 'get_ovs_port', 'get_or_create_ofport')):
    def take_number(port_id, find=firewall.get_ovs_port):
        port, known = find(port_id), firewall.sg_port_map
        try:
            for last in known.ports.values():
                if last.ofport == port.ofport and last.id != port_id:
                    firewall._delete_flows(reg_port=last.ofport)
                    last.ofport = 65279  # Never given out unasked.
            numbers = {
                key: last if isinstance(last, int) else last[0].ofport
                for key, last in known.unfiltered.items()}
            own = numbers.pop(port_id, port.ofport)
            gone = [key for key in numbers
                    if numbers[key] == port.ofport]
            if own != port.ofport and own not in numbers.values():
                gone.append(port_id)  # It is about to be wired anew.
            firewall.remove_trusted_ports(gone)
        except Exception:
            LOG.exception("The last owner of ofport %s was not "
                          "forgotten", port.ofport)
        return port

    def remember(port, create=firewall.get_or_create_ofport):
        # Up to 14.0.0, a port with a new number drops out of the map.
        of_port = create(port)
        firewall.sg_port_map.ports[port['device']] = of_port
        return of_port

    firewall.get_ovs_port = take_number
    firewall.get_or_create_ofport = remember
""",
    is_optional=True,
    withdrawn="""\
if not self.prevent_arp_spoofing:
    self.sg_agent.remove_devices_filter([
        device for device, number in previous.items()
        if number not in (ovs_lib.INVALID_OFPORT,
                          current.get(device))])
""",
)

# The agent takes the removal of any row for the removal of its port. The fixes above let it hear of more removals.
# A trunk's parent always has two rows, and goes with either. The -1 is spelled out because LOST_REMOVAL is judged by
# whether this method has the constant.
SECOND_ROW = Fix(
    name="second_row",
    method="process_ports_events",
    is_needed=lambda source: _mentions(source.agent, "process_ports_events", r"def _process_port\("),
    context=r"def _process_port\(port, ports, ancillary_ports\): if 'attached-mac' in .* port_info\[",
    before_line="            if 'attached-mac' in port.get('external_ids', []):\n",
    code="""\
if (ports is port_info['removed'] and port.get('ofport') == -1 and
        'iface-id' in port.get('external_ids', [])):
    other = self.int_br.get_vif_port_by_id(
        port['external_ids']['iface-id'])
    if (other and other.ofport not in (-1, []) and
            not other.port_name.startswith('tpi-')):
        return
""",
    is_optional=True,
)

_STARTS_ITS_LOOP = r"def rpc_loop\(.* while self\._check_and_handle_signal\(\)"

# The agent drops an unplugged port from its cache, so as to fetch it anew if it returns. Until then the port is in no
# remote group, and its deletion names none.
UNPLUGGED_MEMBER = Fix(
    name="unplugged_member",
    method="rpc_loop",
    is_needed=lambda source: "record_resource_remove(" in _code(_method(source.agent, "treat_devices_removed")),
    context=_STARTS_ITS_LOOP,
    before_line="        ports = set()\n",
    code="""\
# An unplugged port stays in its groups until it is fetched anew.
cache, unplugged = self.plugin_rpc.remote_resource_cache, set()
if hasattr(cache, 'record_resource_remove'):
    get, forget = cache.get_resource_by_id, cache.record_resource_remove

    def get_anew(rtype, obj_id, *args, **kwargs):
        if (rtype, obj_id) not in unplugged:
            return get(rtype, obj_id, *args, **kwargs)
        last = get(rtype, obj_id, *args, **kwargs)
        unplugged.discard((rtype, obj_id))
        forget(rtype, obj_id)
        try:
            return get(rtype, obj_id, *args, **kwargs)
        finally:
            self.sg_agent.security_groups_member_updated(
                getattr(last, 'security_group_ids', ()))

    cache.get_resource_by_id = get_anew
    cache.record_resource_remove = lambda *key: unplugged.add(key)
""",
    is_optional=True,
)

# The firewall deletes a remote group's prefix with a match that also fits every address within it.
REMOVED_PREFIX = Fix(
    name="removed_prefix",
    method="rpc_loop",
    is_needed=lambda source: "flow_state.get(" in _code(_method(source.firewall, "_update_flows_for_vlan_subr")),
    context=_STARTS_ITS_LOOP,
    before_line="        while self._check_and_handle_signal():\n",
    code="""\
# After a prefix has gone, the addresses within it are written again.
manager = type(getattr(self.sg_agent.firewall, 'conj_ip_manager', None))
if hasattr(manager, '_update_flows_for_vlan_subr'):
    update = manager._update_flows_for_vlan_subr

    def update_and_mend(own, way, family, vlan, had, wanted, *rest):
        update(own, way, family, vlan, had, wanted, *rest)
        gone = [key for key in had
                if key not in wanted or (rest and rest[0])]
        if any('/' in str(key) for key in gone):
            cookie = getattr(own.driver, '_update_cookie', None)
            own.driver._update_cookie = None
            try:
                update(own, way, family, vlan, {}, wanted, *rest)
            finally:
                own.driver._update_cookie = cookie

    manager._update_flows_for_vlan_subr = update_and_mend
""",
    is_optional=True,
)


def _deletes_members_by_cookie(source: Source) -> bool:
    deleting = (
        _code(_method(source.firewall, name)) for name in ("delete_flows_for_ip_addresses", "delete_flow_for_ip")
    )
    return "_update_cookie" in source.firewall and any(code and "COOKIE_ANY" not in code for code in deleting)


# The firewall writes a new member's flows under a temporary cookie, and deletes them under its usual one.
LP1907491 = Fix(
    name="lp1907491",
    method="daemon_loop",
    is_needed=_deletes_members_by_cookie,
    context=r"self\.rpc_loop\(",
    before_line="        with polling.get_polling_manager(\n",
    code="""\
# A remote group's address is deleted whatever its cookie is.
firewall = self.sg_agent.firewall
if hasattr(firewall, 'conj_ip_manager'):
    def delete_flows(delete=firewall._delete_flows, **flow):
        if 'reg_net' in flow and 'ct_state' in flow:
            flow['cookie'] = ovs_lib.COOKIE_ANY
        delete(**flow)

    firewall._delete_flows = delete_flows
""",
    is_optional=True,
)

_OF_PORTS = (LP1992109, LOST_REMOVAL, SKIPPED_PORT, VACATED_NUMBER, SECOND_ROW)
FIXES: Dict[str, Fix] = {fix.name: fix for fix in (*_OF_PORTS, UNPLUGGED_MEMBER, REMOVED_PREFIX, LP1907491)}
FixSettings.declared()["fixes"].choices = ["auto", *FIXES]


def meant_by(names: Sequence[str]) -> List[Fix]:
    return [fix for name, fix in FIXES.items() if name in names or "auto" in names]


def without_withdrawn(agent: str, names: Sequence[str]) -> str:
    for fix in meant_by(names):
        agent = fix.remove_withdrawn(agent)
    return agent


def relabelled(applied: Iterable[str]) -> Set[str]:
    """The keeper that release 1.1.0 installed puts back the withdrawn form for as long as the record has its label."""
    return {FIXES[label].label if label in FIXES else label for label in applied}


def wanted(source: Source, names: Sequence[str]) -> List[str]:
    """The fixes that these names, which may include "auto", mean for this source."""
    found = []
    for name, fix in FIXES.items():
        needed, present = fix.is_needed(source), fix.is_present(source.agent)
        can_have_it = fix.is_ours(source.agent) or fix.fits(source.agent)
        if name in names:
            # Naming a fix for code that cannot have the fault is no error: fleets mix releases.
            is_wanted = needed is not False or can_have_it
        elif fix.is_optional:
            is_wanted = "auto" in names and bool(needed) and can_have_it
        else:
            is_wanted = "auto" in names and (bool(needed) or (needed is None and not present))
        found += [name] if is_wanted else []
    return found
