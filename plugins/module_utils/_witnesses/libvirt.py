"""Asks libvirt which domains exist and which ports they have."""

import re
from typing import List, Optional, Sequence, Tuple
from xml.etree import ElementTree

from .._core.errors import Failure
from .._core.snapshot import Domain, Row
from .._host.containers import find_container
from .._host.runner import Runner

LIBVIRT_CONTAINERS = ("nova_libvirt", "nova_virtqemud")

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_DOMAIN = re.compile(r"^<domain\b.*?^</domain>", re.MULTILINE | re.DOTALL)
_CLAIMS = (("mac", "address"), ("target", "dev"), ("source", "bridge"), ("virtualport/parameters", "interfaceid"))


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


class Libvirt:
    def __init__(self, timeout: float, prefix: Sequence[str], uri: str) -> None:
        self._timeout = timeout
        self._prefix: Optional[Sequence[str]] = prefix or None
        self._uri = uri

    def ask(self, rows: Sequence[Row]) -> Tuple[List[Domain], str]:
        """The domains, or why they are unknown. Not asked unless some row's verdict depends on it."""
        doubtful = [row for row in rows if not row.is_live or row.name.startswith("qvo")]
        if not doubtful:
            return [], ""
        try:
            try:
                return self._domains(doubtful), ""
            except Failure as error:
                if getattr(error, "timed_out", False):
                    raise
                return self._domains(doubtful), ""  # A domain may have gone between the list and its XML.
        except (Failure, ElementTree.ParseError) as error:
            return [], str(error)[:200]

    def _domains(self, doubtful: Sequence[Row]) -> List[Domain]:
        uuids = _UUID.findall(self._virsh("list --all --uuid"))
        if all(row.is_live and row.instance_id in uuids for row in doubtful) or not uuids:
            return [Domain(uuid, uuid, None, frozenset()) for uuid in uuids]
        found = _DOMAIN.findall(self._virsh("; ".join(f"dumpxml {uuid}" for uuid in uuids)))
        if len(found) != len(uuids):  # virsh reports only its last command's failure.
            raise Failure(f"virsh described {len(found)} of {len(uuids)} domains")
        return [parse_domain(xml) for xml in found]

    def _virsh(self, commands: str) -> str:
        if self._prefix is None:
            # A container wins over the host's virsh, which could reach an idle libvirt that knows no domain.
            container = find_container(Runner(self._timeout), LIBVIRT_CONTAINERS)
            self._prefix = container.prefix("-u", "root") if container else ()
        return Runner(self._timeout, self._prefix).run(["virsh", "--readonly", "--connect", self._uri, commands])
