"""What the controller hands to a host: the answers of Neutron's API, and the names of VMs."""

import functools
import json
import time
from collections import defaultdict
from typing import Any, Dict, List, Optional

from .._base.errors import Failure
from .._base.json_form import from_json
from .._findings import cures
from .._findings.finding import Finding, alarms, removes, waits
from .._findings.look import CANNOT_TELL, NO, YES, Answer, Evidence
from .._model.directory import VmPort, read_port
from .._model.intent import Intent
from .._model.neutron import NeutronPort, NeutronReply
from .._model.parts import NEUTRON
from .._model.snapshot import Row, Snapshot
from .._settings.groups import KnownVmsSettings, WitnessSettings

ANSWERS_LAST_SECONDS = 300
_NO_ANSWER = "Neutron's API gave no usable answer"

PORT_GONE = removes("port_gone", "It has no device, no domain and no port in Neutron. A clean-up removes the row.")
BOUND_ELSEWHERE = removes(
    "bound_elsewhere", "It has no device and no domain, and Neutron binds it to {host}. A clean-up removes the row."
)
EXPECTED_HERE = waits("expected_here", "Neutron binds or migrates this port to this host. Nothing to do.")
NEUTRON_UNAVAILABLE = alarms(
    "neutron_unavailable",
    "Neutron's API is configured but gave no usable answer ({error}). Mend that, or set neutron_ovs_api=never.",
)
NO_ACTIVE_BINDING = waits(
    "no_active_binding",
    "Neutron has no active binding for this port, as after a failed migration. Activate or delete its bindings.",
    cures.cloud("openstack port show {port}"),
)
NEUTRON_NOT_ASKED = waits("neutron_not_asked", "It appeared after Neutron was asked. The next run judges it.")


class Answers(Evidence):
    def __init__(self, given: Dict[str, Any], now: float) -> None:
        try:
            reply = NeutronReply(now, [], []) if given.get("error") else from_json(NeutronReply, given)
            self._error = str(given.get("error") or "")
            self._asked = {*reply.asked_port_ids, *reply.asked_macs}
            self._by_id = {port.id: port for port in reply.ports}
            if not 0 <= now - float(reply.as_of) <= ANSWERS_LAST_SECONDS:
                self._error = f"its answers are more than {ANSWERS_LAST_SECONDS} s old"
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise Failure(f"The option neutron is not an answer of neutron_port_info ({error!r}).") from error
        self._by_mac: Dict[str, List[NeutronPort]] = defaultdict(list)
        for port in reply.ports:
            self._by_mac[port.mac].append(port)
        self.neutron_host = reply.host
        self.vm_ports = [VmPort(port.mac, port.id, port.instance_id, bound_to=port.host) for port in reply.ports]
        if self._error:
            self.unseen = {NEUTRON: _NO_ANSWER}
            self.gaps = [f"{_NO_ANSWER}, so rows are held: {self._error}"]

    def expects(self, row: Row) -> Optional[Answer]:
        port = self._by_id.get(row.port_id)
        if port and port.expected_here:
            return Answer(YES, EXPECTED_HERE())
        if self._error:
            return Answer(CANNOT_TELL, NEUTRON_UNAVAILABLE(error=self._error))
        if row.port_id not in self._asked:
            return Answer(CANNOT_TELL, NO_ACTIVE_BINDING(port=port.id) if port else NEUTRON_NOT_ASKED())
        if port is None:
            return Answer(NO, PORT_GONE())
        # An unbound port may be bound here at any moment, so it waits like any other.
        return Answer(NO, BOUND_ELSEWHERE(host=port.host) if port.host else None)

    def ports_of(self, finding: Finding) -> Optional[List[NeutronPort]]:
        port_id = finding.row.port_id if finding.row else ""
        if port_id:
            ports = [self._by_id[port_id]] if port_id in self._by_id else []
        else:
            ports = [port for mac in finding.macs for port in self._by_mac.get(mac, ())]
        return ports if ports or self._asked.issuperset([port_id] if port_id else finding.macs) else None

    def neutron_port(self, row: Row) -> Optional[NeutronPort]:
        ports = [self._by_id.get(row.port_id)] if row.port_id else [*self._by_mac.get(row.mac, ())]
        return ports[0] if len(ports) == 1 and not self._error else None


def ask(settings: WitnessSettings, _snapshot: Snapshot) -> Evidence:
    return Evidence() if settings.neutron is None else Answers(settings.neutron, time.time())


@functools.lru_cache(maxsize=1)  # Each look asks, and so do other witnesses.
def read_intent(text: str) -> Intent:
    try:
        return from_json(Intent, json.loads(text))
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise Failure(f"The option intent is not an answer of neutron_port_info ({error!r}).") from error


def intent(settings: WitnessSettings, _snapshot: Snapshot) -> Evidence:
    evidence = Evidence()
    evidence.intent = read_intent(str(settings.intent)) if settings.intent else None
    return evidence


def known_vms(settings: KnownVmsSettings, _snapshot: Snapshot) -> Evidence:
    """What other hosts and Neutron know of the named VMs. It only lends names."""
    evidence = Evidence()
    evidence.vm_ports = [read_port(port) for port in settings.known_vms]
    return evidence
