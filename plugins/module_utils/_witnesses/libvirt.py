"""libvirt: which domains exist, and which ports they have."""

import re
import shutil
from typing import FrozenSet, List, NamedTuple, Optional, Sequence
from xml.etree import ElementTree

from .._core.errors import Failure
from .._core.finding import alarms, waits
from .._core.look import CANNOT_TELL, NO, YES, Answer, Testimony, Witness
from .._core.names import UUID
from .._core.snapshot import Row, Snapshot
from .._host.containers import find_container
from .._host.namespaces import contained_daemon
from .._host.runner import Runner

LIBVIRT_CONTAINERS = ("nova_libvirt", "nova_virtqemud")
LIBVIRT_SOCKETS = ("/run/libvirt/libvirt-sock-ro", "/run/libvirt/virtqemud-sock-ro")

VM_STOPPED = waits("vm_stopped", "It belongs to {domain}, which is not running. Nothing to do.")
VM_DEFINED = waits("vm_defined", "It belongs to {domain}. A sosreport does not show whether that runs.")
VM_WITHOUT_DEVICE = alarms(
    "vm_without_device", "{domain} is running, but {name} has no device. Unless it is booting, hard-reboot the VM."
)
VM_ON_HOST = alarms(
    "vm_on_host",
    "{name} names {domain}, which is on this host but lacks this interface. Unless the port is "
    "being attached, delete the row with ovs-vsctl del-port.",
)
LIBVIRT_UNAVAILABLE = alarms(
    "libvirt_unavailable",
    "libvirt cannot say whether a VM owns it ({error}). Start libvirt, or set libvirt_uri or libvirt_command_prefix.",
)

_DOMAIN = re.compile(r"^<domain\b.*?^</domain>", re.MULTILINE | re.DOTALL)
_CLAIMS = (("mac", "address"), ("target", "dev"), ("source", "bridge"), ("virtualport/parameters", "interfaceid"))


class Domain(NamedTuple):
    uuid: str
    name: str
    running: Optional[bool]
    claims: FrozenSet[str]  # The MACs, port ids and device names of its interfaces.


def parse_domain(xml: str) -> Domain:
    root = ElementTree.fromstring(xml)
    claims = {
        element.get(attribute, "").lower()
        for interface in root.iterfind("devices/interface")
        for path, attribute in _CLAIMS
        for element in interface.iterfind(path)
    }
    uuid = root.findtext("uuid", "").lower()
    return Domain(uuid, root.findtext("name", uuid), "id" in root.attrib, frozenset(claims - {""}))


def _is_hybrid_plug(row: Row) -> bool:
    return row.is_live and row.name.startswith("qvo")


class Domains(Testimony):
    def __init__(self, domains: Sequence[Domain], snapshot: Snapshot, error: str = "") -> None:
        self._error = error
        self._has_hybrid_plugs = any(map(_is_hybrid_plug, snapshot.rows))
        self._by_uuid = {domain.uuid: domain for domain in domains}
        self._by_claim = {claim: domain for domain in domains for claim in domain.claims}
        # An idle or a wrong libvirt answers too. It is believed once it knows one of the VMs that are plugged in.
        plugged = [
            row
            for row in snapshot.every_row
            if row.is_live and row.instance_id and row.external_ids.get("owner") != "kuryr"
        ]
        self._unknown_vms = [] if any(map(self._domain_of, plugged)) else [row.instance_id for row in plugged]

    def _claimant(self, row: Row) -> Optional[Domain]:
        # With a hybrid plug the domain has the tap and the qbr bridge, and br-int has the qvo.
        names = (row.name, "tap" + row.name[3:], "qbr" + row.name[3:], row.port_id, row.mac)
        return next((self._by_claim[name.lower()] for name in names if name.lower() in self._by_claim), None)

    def _domain_of(self, row: Row) -> Optional[Domain]:
        return self._claimant(row) or self._by_uuid.get(row.instance_id.lower())

    def _doubt(self, row: Row) -> str:
        """An id that is no UUID is not Nova's and may be a container's, so it counts only against rows like its own."""
        unknown = [name for name in self._unknown_vms if row.instance_id or UUID.fullmatch(name.lower())]
        if row.is_live or not unknown:
            return ""  # A qvo outlives its VM, so it cannot be its own proof that a VM is here.
        return f"it knows none of the VMs that live ports name, such as {unknown[0]}"

    def owns(self, row: Row) -> Optional[Answer]:
        domain = self._domain_of(row)
        if domain is None:
            error = self._error or self._doubt(row)
            return Answer(CANNOT_TELL, LIBVIRT_UNAVAILABLE(error=error)) if error else Answer(NO)
        if not domain.running:
            return Answer(YES, (VM_DEFINED if domain.running is None else VM_STOPPED)(domain=domain.name))
        return Answer(
            YES, (VM_WITHOUT_DEVICE if self._claimant(row) else VM_ON_HOST)(domain=domain.name, name=row.name)
        )

    def gaps(self) -> List[str]:
        unchecked = self._error and self._has_hybrid_plugs
        return [f"Hybrid plugs were not checked for a VM: libvirt is no witness ({self._error})."] if unchecked else []


class _DomainFiles(Domains):
    def _doubt(self, row: Row) -> str:
        return ""  # These are the host's own files, so they cannot be of the wrong libvirt.


def from_sosreport(descriptions: Sequence[str], snapshot: Snapshot) -> Domains:
    try:
        domains = [parse_domain(xml)._replace(running=None) for xml in descriptions]
    except ElementTree.ParseError as damage:
        return Domains([], snapshot, f"a domain's XML is damaged: {damage}")
    return _DomainFiles(domains, snapshot, "" if domains else "the sosreport has no domain's XML")


class Libvirt(Witness):
    _prefix: Optional[Sequence[str]] = None

    def ask(self, snapshot: Snapshot) -> Testimony:
        """virsh is not run unless some row's verdict depends on it."""
        doubtful = [row for row in snapshot.rows if not row.is_live or _is_hybrid_plug(row)]
        if not doubtful:
            return Testimony()
        try:
            try:
                return Domains(self._domains(doubtful), snapshot)
            except Failure as error:
                if getattr(error, "timed_out", False):
                    raise
                # A domain may have gone between the list and its XML.
                return Domains(self._domains(doubtful), snapshot)
        except (Failure, ElementTree.ParseError) as error:
            return Domains([], snapshot, str(error)[:200])

    def _domains(self, doubtful: Sequence[Row]) -> List[Domain]:
        uuids = UUID.findall(self._virsh("list --all --uuid"))
        if all(row.is_live and row.instance_id in uuids for row in doubtful) or not uuids:
            return [Domain(uuid, uuid, None, frozenset()) for uuid in uuids]
        found = _DOMAIN.findall(self._virsh("; ".join(f"dumpxml {uuid}" for uuid in uuids)))
        if len(found) != len(uuids):  # virsh reports only its last command's failure.
            raise Failure(f"virsh described {len(found)} of {len(uuids)} domains")
        return [parse_domain(xml) for xml in found]

    def _find_virsh(self) -> Sequence[str]:
        """A container wins over the host's virsh, which could reach an idle libvirt that knows no domain."""
        container = find_container(Runner(self.settings.timeout), LIBVIRT_CONTAINERS)
        if container:
            return container.prefix("-u", "root")
        daemon = None if shutil.which("virsh") else contained_daemon(LIBVIRT_SOCKETS)
        return daemon.prefix() if daemon else []

    def _virsh(self, commands: str) -> str:
        if self._prefix is None:
            self._prefix = self.settings.libvirt_command_prefix or self._find_virsh()
        return Runner(self.settings.timeout, self._prefix).run(
            ["virsh", "--readonly", "--connect", self.settings.libvirt_uri, commands]
        )
