"""A port in use that the agent has not bound. With no tag, Open vSwitch treats it as a trunk."""

from typing import Iterator

from .._findings import cures
from .._findings.finding import Finding, Kind, Remedy, Step, alarms, cutting_off, waits
from .._findings.look import PORT_ARRIVING, Look
from .._model.neutron import NeutronPort
from .._model.parts import AGENT, NEUTRON

KIND = Kind(
    "untagged",
    transient=True,
    is_broken_port=True,
    step=Step.TAG,
    needs=[AGENT],
    uses=[NEUTRON],
    checks="the tags of live ports",
)

NO_TAG = alarms(
    "no_tag",
    "{name}{vm} has no tag, so it is on no network and may hear every network's broadcasts. The agent has not bound "
    "it. Check that the agent runs, then set rewire or restart it.",
    cures.RESTART_AGENT,
)
SHUT_OFF_UNTAGGED = waits(
    "shut_off_untagged",
    "{name}{vm} is administratively down, but has no tag and may hear every network's broadcasts. Put it on VLAN 4095.",
    cures.ovs("ovs-vsctl -- set Port {name} tag=4095"),
)


BINDING_FAILED = alarms(
    "binding_failed",
    "{name} is on no network, because Neutron could not bind its port. Mend the agent or its bridge_mappings, then "
    "bind it again.",
    cures.cloud("openstack port unset --host {port}", "openstack port set --host {host} {port}"),
)


def has_failed_binding(port: NeutronPort) -> bool:
    """Older agents put such a port on VLAN 4095, and newer ones leave it without a tag."""
    return port.expected_here and port.vif_type == "binding_failed"


def judge(look: Look) -> Iterator[Finding]:
    for row in look.topology.ports:
        if row.tag is None and (row.mac or not row.has_ids):
            domain, port = look.domain_of(row), look.neutron_port(row)
            if row.is_closed and not (domain and domain.running):
                continue
            vm = f" of {domain.name if domain else row.instance_id}" if domain or row.instance_id else ""
            if look.is_arriving(row):
                yield cutting_off(KIND, row, PORT_ARRIVING(name=row.name))
            elif port and has_failed_binding(port):
                yield cutting_off(KIND, row, BINDING_FAILED(name=row.name, port=port.id, host=port.host))
            elif port and port.admin_state_up is False:
                yield cutting_off(KIND, row, SHUT_OFF_UNTAGGED(name=row.name, vm=vm))
            else:
                remedy = Remedy(rewire=row if row.can_be_rewired else None)
                yield cutting_off(KIND, row, NO_TAG(name=row.name, vm=vm))._replace(remedy=remedy)
