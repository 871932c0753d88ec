"""A libvirt domain, as far as its network goes, and how it is read from what virsh prints."""

import posixpath
import re
from typing import Dict, FrozenSet, List, Mapping, NamedTuple, Optional, Sequence
from xml.etree import ElementTree

from .snapshot import Row

_DOMAIN = re.compile(r"^<domain\b(?:(?!^<domain\b).)*?^</domain>", re.MULTILINE | re.DOTALL)
_STATE = re.compile(r"^ *(?:[0-9]+|-) +(\S+) +([a-z]+(?: [a-z]+)?) *$", re.MULTILINE)
_WHOLE_LIST = re.compile(r"Name +State *\n *-+\n(?: *(?:[0-9]+|-) .*\n)*\n")
_STATES = ("running", "idle", "blocked", "paused", "in shutdown", "shut off", "crashed", "pmsuspended", "no state")
_CLAIMS = (("mac", "address"), ("target", "dev"), ("source", "bridge"), ("virtualport/parameters", "interfaceid"))
_NOVA = re.compile(r"\{http://openstack\.org/xmlns/libvirt/nova/[^}]*\}(\w+)")


class Interface(NamedTuple):
    mac: str
    device: str
    row_name: str  # Empty where it needs no row, as with SR-IOV.
    port_id: str = ""
    ips: Sequence[str] = ()
    is_addressless: bool = False  # Nova lists its port, and no address for it.


class Domain(NamedTuple):
    uuid: str
    name: str
    running: Optional[bool]
    claims: FrozenSet[str]  # The MACs, port ids and device names of its interfaces.
    interfaces: Sequence[Interface] = ()
    display_name: str = ""
    paused: bool = False  # As Nova starts it, until the agent has wired its ports.

    def has(self, row: Row) -> bool:
        return not self.claims.isdisjoint(claimed_as(row))

    def row_for(self, interface: Interface) -> Row:
        """What an interface's row would be."""
        ids = {"attached-mac": interface.mac, "iface-id": interface.port_id, "vm-uuid": self.uuid}
        return Row("", interface.row_name or interface.device, "", None, ids)


def claimed_as(row: Row) -> Sequence[str]:
    # With a hybrid plug the domain has the tap and the qbr bridge, and br-int has the qvo.
    return [name.lower() for name in (row.name, "tap" + row.name[3:], "qbr" + row.name[3:], row.port_id, row.mac)]


def descriptions_in(text: str) -> List[str]:
    return _DOMAIN.findall(text)


def states_in(text: str) -> Dict[str, str]:
    """By name, from `virsh list --all`."""
    return {name: state for name, state in _STATE.findall(_DOMAIN.sub("", text)) if state in _STATES}


def lists_all_that_run(text: str) -> bool:
    """virsh ends its list with an empty line."""
    found = _WHOLE_LIST.search(text)
    return bool(found and len(states_in(found.group())) == len(found.group().splitlines()) - 3)


def _attribute(element: ElementTree.Element, path: str, name: str) -> str:
    found = element.find(path)
    return "" if found is None else "".join(found.get(name, "").split())  # A paste may wrap it.


def _of_nova(element: ElementTree.Element, tag: str) -> List[ElementTree.Element]:
    return [each for each in element.iter() if _NOVA.findall(each.tag) == [tag]]


def _row_name(interface: ElementTree.Element, device: str) -> str:
    kind, bridge = interface.get("type"), _attribute(interface, "source", "bridge")
    if kind == "bridge" and bridge.startswith("qbr"):
        return "qvo" + bridge[3:]
    if kind == "vhostuser":
        socket = posixpath.basename(_attribute(interface, "source", "path"))
        return socket if socket.startswith("vhu") else ""
    on_the_switch = kind == "ethernet" or _attribute(interface, "virtualport", "type") == "openvswitch"
    return device if on_the_switch and device.startswith("tap") else ""


def _interface(element: ElementTree.Element, ips_by_port: Mapping[str, List[str]]) -> Interface:
    device = _attribute(element, "target", "dev")
    row_name = _row_name(element, device)
    # Nova names a device after the start of its port's id.
    fitting = (port for port in ips_by_port if row_name and port[:11] == row_name[3:])
    port_id = _attribute(element, "virtualport/parameters", "interfaceid") or next(fitting, "")
    mac = _attribute(element, "mac", "address").lower()
    return Interface(mac, device, row_name, port_id, ips_by_port.get(port_id, ()), ips_by_port.get(port_id) == [])


def parse_domain(xml: str, listed: Mapping[str, str]) -> Domain:
    """`listed` has the states. Without its own, a domain is known to run only if its XML has an id."""
    root = ElementTree.fromstring(xml.strip())
    elements = root.findall("devices/interface")
    claims = {_attribute(element, *claim).lower() for element in elements for claim in _CLAIMS}
    ips = {port.get("uuid", ""): [ip.get("address", "") for ip in port] for port in _of_nova(root, "port")}
    interfaces = [_interface(element, ips) for element in elements]
    uuid = root.findtext("uuid", "").lower()
    name = root.findtext("name", uuid)
    state = listed.get(name)
    return Domain(
        uuid,
        name,
        True if "id" in root.attrib else None if state is None else state not in ("shut off", "crashed"),
        frozenset(claims.union(each.row_name for each in interfaces) - {""}),
        interfaces,
        next((each.text or "" for each in _of_nova(root, "name")), ""),
        state == "paused",
    )
