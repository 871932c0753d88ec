"""The reasons that routers and DHCP servers share, and the finding for a fault in a namespace."""

from typing import Mapping, Optional, Tuple

from .._base import names
from .._routers import faults
from .._routers.faults import Fault
from . import cures
from .cures import Cure
from .finding import Finding, Kind, Reason, alarms
from .look import Look

NAMESPACE_MISSING = alarms(
    "namespace_missing", "Neutron has {whose} on this host, but there is no namespace {namespace}."
)
NAMESPACE_LINK_DOWN = alarms("namespace_link_down", "{device} of {whose} is down in {namespace}.")
NAMESPACE_ADDRESS_MISSING = alarms(
    "namespace_address_missing", "{device} of {whose} lacks the address {address} in {namespace}."
)
NAMESPACE_MTU_TOO_SMALL = alarms(
    "namespace_mtu_too_small",
    "{device} of {whose} has the MTU {mtu}, but its network has {needed}. Large packets are lost.",
    cures.on_host("ip -n {namespace} link set dev {device} mtu {needed}"),
)
DAEMON_NOT_RUNNING = alarms("daemon_not_running", "{program}, which is {role} of {whose}, does not run.")
DAEMON_STOPPED = alarms(
    "daemon_stopped",
    "{program}, which is {role} of {whose}, has been stopped by a signal and answers nothing. Let it go on.",
    cures.on_host("kill -CONT {pid}"),
)

SHARED = {
    faults.NO_NAMESPACE: NAMESPACE_MISSING,
    faults.LINK_DOWN: NAMESPACE_LINK_DOWN,
    faults.NO_ADDRESS: NAMESPACE_ADDRESS_MISSING,
    faults.SMALL_MTU: NAMESPACE_MTU_TOO_SMALL,
    faults.NOT_RUNNING: DAEMON_NOT_RUNNING,
    faults.STOPPED: DAEMON_STOPPED,
}
_ROLES = {
    "dnsmasq": "the DHCP server",
    "haproxy": "the metadata proxy",
    "keepalived": "what chooses the active instance",
}


def of_fault(
    look: Look,
    kind: Kind,
    reasons: Mapping[str, Reason],
    fault: Fault,
    owner: Tuple[str, str],
    rebuilding: Cure,
    **more: str,
) -> Finding:
    """`owner` is an id and its words. `rebuilding` is the cure unless the reason has a smaller one."""
    identity, whose = owner
    reason = reasons[fault.sort]
    cure: Optional[Cure] = reason.cure or rebuilding
    if fault.sort == faults.STOPPED:
        cure = Cure(cures.ON_HOST, commands=[["kill", "-CONT", *map(str, fault.pids)]])
    role = _ROLES.get(str(fault.values.get("program")), "")
    why = reason._replace(cure=cure)(whose=whose, namespace=fault.namespace, role=role, **fault.values, **more)
    detail = ".".join(
        [reason.code, fault.namespace.partition("-")[0], fault.concerns[0].rpartition(fault.namespace)[2].lstrip("/")]
    )
    subject = f"{identity}:{names.encoded(detail.rstrip('.'))}"
    # The first look goes by the ports' bindings, and the second by what each agent has reported. They may differ.
    claim = f"{kind.name}:{identity} election" if fault.sort in faults.OF_ELECTION else ""
    finding = Finding(f"{kind.name}:{subject}", kind, why, concerns=fault.concerns)
    return look.settled(finding, whose[0].upper() + whose[1:], claim)
