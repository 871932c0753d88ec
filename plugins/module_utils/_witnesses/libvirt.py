"""libvirt: which domains exist, and which ports they have."""

import functools
import shutil
from typing import List, Optional, Sequence
from xml.etree import ElementTree

from .._base.errors import Failure
from .._base.names import UUID
from .._findings import cures
from .._findings.finding import alarms, waits
from .._findings.look import CANNOT_TELL, NO, YES, Answer, Evidence
from .._model.domain import Domain, claimed_as, descriptions_in, lists_all_that_run, parse_domain, states_in
from .._model.parts import DOMAINS
from .._model.snapshot import Row, Snapshot
from .._settings.groups import WitnessSettings
from .._system.containers import contained_daemon, find_container
from .._system.runner import Runner

LIBVIRT_CONTAINERS = ("nova_libvirt", "nova_virtqemud")
LIBVIRT_SOCKETS = ("/run/libvirt/libvirt-sock-ro", "/run/libvirt/virtqemud-sock-ro")

VM_STOPPED = waits("vm_stopped", "It belongs to {domain}, which is not running. Nothing to do.")
VM_DEFINED = waits("vm_defined", "It belongs to {domain}. A sosreport does not show whether that runs.")
# The fleet report gives this one, since it takes two hosts to see it.
LIVE_ELSEWHERE = alarms(
    "live_elsewhere",
    "{mac} is live on {host}, and these flows capture it. This host holds them as {code}. Let a clean-up ask Neutron "
    "(neutron_ovs_cloud), or undefine the domain that was left here.",
)
VM_WITHOUT_DEVICE = alarms(
    "vm_without_device",
    "{domain} is running, but {name} has no device. Unless it is booting, hard-reboot the VM.",
    cures.HARD_REBOOT,
)
VM_ON_HOST = alarms(
    "vm_on_host",
    "{name} names {domain}, which is on this host but lacks this interface. Unless the port is "
    "being attached, delete the row with ovs-vsctl del-port.",
    cures.DELETE_PORT,
)
LIBVIRT_UNAVAILABLE = alarms(
    "libvirt_unavailable",
    "libvirt cannot say whether a VM owns it ({error}). Start libvirt, or set libvirt_uri or libvirt_command_prefix.",
)


class Domains(Evidence):
    def __init__(self, domains: Sequence[Domain], snapshot: Snapshot, error: str = "", is_absent: bool = False) -> None:
        self._error = error
        self._by_uuid = {domain.uuid: domain for domain in domains}
        self._by_claim = {claim: domain for domain in domains for claim in domain.claims}
        of_vms = [row for row in snapshot.every_row if row.serves_a_vm and not row.serves_a_container]
        is_network_node = is_absent and not of_vms and all(row.has_ids for row in snapshot.rows)
        # An idle or a wrong libvirt answers too. It is believed once it knows one of the VMs that are plugged in.
        plugged = [row for row in of_vms if row.is_live and row.instance_id]
        self._unknown = [] if domains and any(map(self.domain_of, plugged)) else plugged
        doubt = self._doubt()
        # One that knows no plugged VM is still right about its own, as when all of them were unplugged.
        why_unseen = error or ("" if domains else doubt)
        self.domains = None if why_unseen else domains
        if any(domain.running is None for domain in domains):
            why_unseen = why_unseen or "there is no whole output of `virsh list --all`"
        if why_unseen and not is_network_node:
            self.unseen = {DOMAINS: f"libvirt could not be asked ({why_unseen})"}
        elif doubt:
            self.gaps = [f"Not checked: the VMs of live ports, because libvirt is not believed ({doubt})."]

    def domain_of(self, row: Row) -> Optional[Domain]:
        if not self._by_uuid:
            return None
        claimant = next((self._by_claim[name] for name in claimed_as(row) if name in self._by_claim), None)
        return claimant or self._by_uuid.get(row.instance_id.lower())

    def _doubt(self, row: Optional[Row] = None) -> str:
        """Whether to doubt its word on this row, or without one, its list as a whole."""
        if row is None or (row.is_live and row.name.startswith("qvo")):
            # A qvo outlives its VM, so it cannot be its own proof that a VM is here.
            unknown = [] if row else [each for each in self._unknown if not each.name.startswith("qvo")]
        else:  # An id that is no UUID is not Nova's, so it counts only against rows like its own.
            unknown = [each for each in self._unknown if row.instance_id or UUID.fullmatch(each.instance_id.lower())]
        return f"it knows none of the VMs that live ports name, such as {unknown[0].instance_id}" if unknown else ""

    def owns(self, row: Row) -> Optional[Answer]:
        domain = self.domain_of(row)
        if domain is None:
            error = self._error or self._doubt(row)
            return Answer(CANNOT_TELL, LIBVIRT_UNAVAILABLE(error=error)) if error else Answer(NO)
        if not domain.running:
            return Answer(YES, (VM_DEFINED if domain.running is None else VM_STOPPED)(domain=domain.name))
        reason = VM_WITHOUT_DEVICE if domain.has(row) else VM_ON_HOST
        return Answer(YES, reason(domain=domain.name, name=row.name, instance=domain.uuid))


class _DomainFiles(Domains):
    def _doubt(self, row: Optional[Row] = None) -> str:
        return ""  # These are the host's own files, so they cannot be of the wrong libvirt.


def from_sosreport(descriptions: Sequence[str], listing: str, snapshot: Snapshot, is_made_by_sos: bool) -> Domains:
    states = states_in(listing)
    try:
        by_uuid = {d.uuid: d for d in (parse_domain(xml, states) for xml in descriptions)}
    except ElementTree.ParseError as damage:
        return Domains([], snapshot, f"a domain's XML is damaged: {damage}")
    domains, has_list = list(by_uuid.values()), lists_all_that_run(listing)
    if has_list:  # Without --all, it leaves out those that are off.
        domains = [domain._replace(running=bool(domain.running)) for domain in domains]
    undescribed = sorted(states.keys() - {domain.name for domain in domains})
    if undescribed:
        return _DomainFiles(domains, snapshot, f"there is no XML of {undescribed[0]}")
    is_absent = is_made_by_sos and not domains and not listing  # sos asks libvirt wherever it is installed.
    lacking = "there is no whole output of `virsh list --all`" if listing else "there is no domain's XML"
    return _DomainFiles(domains, snapshot, "" if domains or has_list else lacking, is_absent)


@functools.lru_cache(maxsize=1)  # Each run has settings of its own.
def _prefix(settings: WitnessSettings) -> Sequence[str]:
    """A container wins over the host's virsh, which could reach an idle libvirt that knows no domain."""
    if settings.libvirt_command_prefix:
        return settings.libvirt_command_prefix
    container = find_container(Runner(settings.timeout), LIBVIRT_CONTAINERS)
    if container:
        return container.prefix("-u", "root")
    daemon = None if shutil.which("virsh") else contained_daemon(LIBVIRT_SOCKETS)
    return daemon.prefix() if daemon else []


def _virsh(settings: WitnessSettings, commands: str) -> str:
    runner = Runner(settings.timeout, _prefix(settings))
    return runner.run(["virsh", "--readonly", "--connect", settings.libvirt_uri, commands])


def _domains(settings: WitnessSettings, retries: int = 1) -> List[Domain]:
    uuids = UUID.findall(_virsh(settings, "list --all --uuid"))
    try:
        output = _virsh(settings, "; ".join(["list --all", *(f"dumpxml {uuid}" for uuid in uuids)])) if uuids else ""
        found, states = descriptions_in(output), states_in(output)
        if len(found) != len(uuids):  # virsh reports only its last command's failure.
            raise Failure(f"virsh described {len(found)} of {len(uuids)} domains")
    except Failure as error:
        if getattr(error, "timed_out", False) or not retries:
            raise
        return _domains(settings, retries - 1)  # A domain may have gone between the list and its XML.
    domains = (parse_domain(xml, states) for xml in found)
    return [domain._replace(running=bool(domain.running)) for domain in domains]


def ask(settings: WitnessSettings, snapshot: Snapshot) -> Evidence:
    is_absent = False
    try:
        is_absent = not _prefix(settings) and not shutil.which("virsh")
        return Domains(_domains(settings), snapshot)
    except (Failure, ElementTree.ParseError) as error:
        return Domains([], snapshot, str(error)[:200], is_absent)


def runs_a_domain(settings: WitnessSettings) -> bool:
    try:
        return bool(UUID.search(_virsh(settings, "list --uuid")))
    except Failure:
        return False
