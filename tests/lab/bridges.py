"""Made-up bridges, with each port's flows copied from a real agent's."""

import re
import uuid
from typing import NamedTuple

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._audit.verdicts import judge
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._findings.look import Look
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._model.flow import FlowDump, parse_flow
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._model.memory import Memory
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._model.snapshot import Row, Snapshot
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._settings.groups import RowAgeSettings

from .recordings import Recording

_RECORDING = Recording("neutron29-native-leaked")
_NAME, _NUMBER, _TAG, _IDS = next(port for port in _RECORDING.ports() if port[0].startswith("tap"))
_MAC = re.search(r'attached-mac="(.*?)"', _IDS).group(1)
_NAMES_PORT = re.compile(
    rf"(?<=reg5=){_NUMBER:#x}\b|{_NUMBER:#x}(?=->reg5)|(?<=in_port=){_NUMBER}\b|(?<=output:){_NUMBER}\b"
)
_TEMPLATE = [flow for flow in _RECORDING.flows if _NAMES_PORT.search(flow) or _MAC in flow]
SHARED_FLOWS = [flow for flow in _RECORDING.flows if not re.search(r"reg5|fa:16:3e", flow)]
PATCH_PORTS = frozenset({1, 2, 3})


class Port(NamedTuple):
    number: int
    mac: str
    tag: int

    @classmethod
    def numbered(cls, number):
        return cls(number, f"fa:16:3e:00:{number >> 8:02x}:{number & 255:02x}", 1 + number % 40)

    @property
    def id(self):
        return str(uuid.uuid5(uuid.NAMESPACE_OID, str(self)))

    @property
    def name(self):
        return "tap" + self.id[:11]

    def flows(self, leaked=False):
        """A leak lacks the flows that match in_port: the agent deletes those when the port goes to -1."""
        flows = []
        for flow in _TEMPLATE:
            if not (leaked and "in_port=" in flow):
                flow = _NAMES_PORT.sub(lambda m: hex(self.number) if "x" in m[0] else str(self.number), flow)
                flow = re.sub(rf"(?<=reg6=){_TAG:#x}\b|{_TAG:#x}(?=->reg6)", hex(self.tag), flow)
                flow = flow.replace(f"ct_zone={_TAG},", f"ct_zone={self.tag},")
                flows.append(flow.replace(f"dl_vlan={_TAG},", f"dl_vlan={self.tag},").replace(_MAC, self.mac))
        return flows

    def add_command(self):
        ids = f"external_ids:iface-id={self.id} external_ids:attached-mac={self.mac} external_ids:vm-uuid={self.id}"
        return f"-- add-port br-int {self.name} tag={self.tag} -- set Interface {self.name} {ids}"


def snapshot_of(lines, live, other_rows=()):
    ids = [{"iface-id": port.id, "attached-mac": port.mac, "vm-uuid": port.id} for port in live]
    rows = [Row(p.id, p.name, "br-int", p.number, each, tag=p.tag) for p, each in zip(live, ids, strict=True)]
    return Snapshot("br-int", FlowDump(lines), PATCH_PORTS, [*rows, *other_rows], [], [], dump_seconds=0.1)


def findings_of(lines, live, other_rows=()):
    return judge(Look(snapshot_of(lines, live, other_rows), [], Memory({}), RowAgeSettings({"min_row_age": 0})))


def condemned(findings):
    return {flow.key for finding in findings if finding.is_stale for flow in finding.flows}


def keys(lines):
    return {parse_flow(line).key for line in lines}
