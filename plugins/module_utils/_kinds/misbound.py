"""A VM that runs here while Neutron binds its port to another host. The agent then does not serve the port."""

from typing import Iterator

from .._findings import cures
from .._findings.finding import Finding, Kind, Step, alarms, cutting_off
from .._findings.look import Look
from .._model.parts import AGENT, DOMAINS, NEUTRON

KIND = Kind(
    "misbound",
    transient=True,
    is_broken_port=True,
    is_root_cause=True,
    step=Step.TAG,
    needs=[NEUTRON, AGENT, DOMAINS],
    checks="where the ports of running VMs are bound",
)

_CAUSE = "{domain} runs here, but Neutron binds the port of {name} to {host}"
BOUND_TO_OTHER_HOST = alarms(
    "bound_to_other_host",
    _CAUSE + ", so it is cut off. If Nova has the server on this host, bind the port here. If not, stop this domain.",
    cures.cloud("openstack port set --host {this_host} {port}"),
)
ACTIVE_ON_OTHER_HOST = alarms(
    "active_on_other_host",
    _CAUSE + ", where it is active. The VM may run twice, as after an evacuation. Stop the domain on the host "
    "that Nova does not name. If Nova names this one, then bind the port here.",
    cures.cloud("openstack server show {instance} -c OS-EXT-SRV-ATTR:host"),
)


def judge(look: Look) -> Iterator[Finding]:
    for row in look.topology.ports:
        domain, port = look.running_domain(row), look.neutron_port(row)
        # A migration's source is paused once its VM has left, and on its target the port is expected.
        if not domain or domain.paused or not port or not look.is_disowned(row):
            continue
        # A trunk's subport may have its parent's MAC, but it names no VM, and its binding follows the parent's.
        if port.instance_id == domain.uuid and port.admin_state_up is not False:
            # Binding an active port here would cut off whatever uses it there.
            reason = ACTIVE_ON_OTHER_HOST if port.status == "ACTIVE" else BOUND_TO_OTHER_HOST
            names = {"domain": domain.name, "name": row.name, "instance": domain.uuid, "port": port.id}
            yield cutting_off(KIND, row, reason(host=port.host, this_host=look.neutron_host, **names))
