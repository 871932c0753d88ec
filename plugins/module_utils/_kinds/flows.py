"""The flows of an ofport that no port has. They are stale, unless a row or a VM may still need them."""

from typing import Iterator, Optional

from .._findings.finding import Finding, Kind, Remedy, Why, flows_id, removes, waits
from .._findings.look import PORT_ARRIVING, Look, objection
from .._model.leftovers import DeadPort
from .._model.snapshot import Row

KIND = Kind("flows", removable=True)

DEAD_OFPORT = removes("dead_ofport", "No port has ofport {ofport} any more. A clean-up removes its flows.")
OFPORT_REQUESTED = waits(
    "ofport_requested",
    "{name} sets ofport_request, so it would come back unfiltered without these flows. They go when the row does.",
)
NO_SIBLING = waits(
    "no_sibling", "These flows name only {mac}, and nothing ties them to a dead port. They steer no traffic to one."
)


def _objection(look: Look, row: Row) -> Optional[Why]:
    if row.ofport is None:
        return PORT_ARRIVING(name=row.name)
    # A domain that was left behind must not keep its VM black-holed. If it starts, its port gets new flows.
    owned = None if row.is_live or look.left_behind(row) else objection(look.owners(row))
    return owned or (OFPORT_REQUESTED(name=row.name) if row.ofport_request else None)


def _of_dead_port(look: Look, port: DeadPort, requested_by: Optional[Row]) -> Finding:
    rows = [row for mac in sorted(port.macs) for row in look.leftovers.waiting_rows.get(mac, ())]
    rows += [requested_by] if requested_by else []
    finding = Finding(
        flows_id(KIND, port.ofport, port.macs),
        KIND,
        DEAD_OFPORT(ofport=port.ofport),
        port.ofport,
        tuple(sorted(port.departed_macs)),
        next(iter(rows), None),
        port.flows,
        Remedy(remove_flows=port.flows),
    )
    for row in rows:
        why = _objection(look, row)
        if why:
            return finding._replace(why=why, row=row)
    return finding


def judge(look: Look) -> Iterator[Finding]:
    requests = {row.ofport_request: row for row in look.snapshot.rows if row.ofport_request}
    for port in look.leftovers.dead_ports:
        yield _of_dead_port(look, port, requests.get(port.ofport))
    for mac, flows in sorted(look.leftovers.untied.items()):
        if flows:
            yield Finding(flows_id(KIND, None, {mac}), KIND, NO_SIBLING(mac=mac), macs=(mac,), port_flows=flows)
