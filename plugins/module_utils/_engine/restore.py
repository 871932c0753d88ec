"""Undoes one step of a run: adds back what the journal holds, and never over something newer."""

import re
from typing import Any, Dict, List, Optional

from .._core import shapes
from .._core.errors import Failure
from .._core.flow import Flow, FlowKey, parse_flow
from .._core.shapes import PortFlow
from .._core.snapshot import Snapshot
from .._core.wiring import Wiring
from .._host import ovsdb, rows
from .._host.journal import Record
from .._host.runner import CommandFailed
from .._host.switch import Switch
from . import bundle

_SETS_DSCP = re.compile(r"set_field:([0-9]+)->ip_dscp")


def _needs_openflow10(flow: Flow) -> bool:
    """Stein's DSCP flow sets an IP field without matching on IP, which OpenFlow 1.3 rejects."""
    return bool(_SETS_DSCP.search(flow.actions) or "mod_nw_tos" in flow.actions) and not {"ip", "ipv6"} & set(
        flow.fields
    )


def _as_port_flow(text: str, ofport: Optional[int]) -> Optional[PortFlow]:
    flow = parse_flow(text)
    if flow is None:
        return None
    return shapes.recognise_reg5(flow, ofport) if ofport and "reg5=" in flow.match else shapes.recognise(flow)


class Restoration:
    """Plans on construction; `apply` carries the plan out."""

    def __init__(self, switch: Switch, records: List[Record]) -> None:
        self.flows: Dict[str, List[PortFlow]] = {}  # By finding id.
        self.rows: List[Dict[str, Any]] = []
        self.skipped: List[Dict[str, Any]] = []
        self._switch = switch
        self._snapshot: Snapshot = switch.look()
        self._wiring = Wiring(self._snapshot)
        self._present: Dict[FlowKey, Flow] = {flow.key: flow for flow in self._snapshot.flows.others}
        every_row = self._snapshot.rows + self._snapshot.other_rows
        self._rows_by_name = {row.name: row for row in every_row}
        self._live_port_ids = {row.port_id: row for row in every_row if row.ofport != -1}
        self._live_macs = {row.mac: row for row in self._snapshot.rows if row.is_live and row.mac}
        self._qos: Optional[List[Any]] = None
        for record in records:
            (self._plan_row if record["kind"] == "row" else self._plan_flows)(record)

    def _skip(self, finding: str, reason: str, flows: int = 0) -> None:
        same = self.skipped and (self.skipped[-1]["id"], self.skipped[-1]["reason"]) == (finding, reason)
        if same:
            self.skipped[-1]["flows"] += flows
        else:
            self.skipped.append({"id": finding, "reason": reason, "flows": flows})

    def _plan_row(self, record: Record) -> None:
        copy = record["row"]
        name, ids = copy["interface"]["name"], ovsdb.mapping(copy["interface"].get("external_ids"))
        existing = self._rows_by_name.get(name)
        heir = self._live_port_ids.get(ids["iface-id"]) or self._live_macs.get(ids.get("attached-mac", "").lower())
        if existing and not existing.is_live and existing.external_ids == ids:
            return
        if existing:
            self._skip(record["finding"], f"A newer row is named {name}.")
        elif heir:
            self._skip(record["finding"], f"The port or MAC of {name} is now live as {heir.name}.")
        else:
            if "qos" in copy["port"] and ovsdb.optional(copy["port"]["qos"]) not in self._qos_uuids():
                self._skip(record["finding"], f"The QoS row of {name} is gone; the port is restored without it.")
                copy = {**copy, "port": {column: value for column, value in copy["port"].items() if column != "qos"}}
            self.rows.append(copy)

    def _qos_uuids(self) -> List[Any]:
        if self._qos is None:
            self._qos = [ovsdb.atom(record["_uuid"]) for record in self._switch.select({"QoS": ["_uuid"]})["QoS"]]
        return self._qos

    def _plan_flows(self, record: Record) -> None:
        ofport, texts = record["ofport"], record["flows"]
        user = self._wiring.live_ports.get(ofport)
        if self._snapshot.backend != "ovs_agent":
            self._skip(record["finding"], "The bridge is no longer recognisably the OVS agent's.", len(texts))
            return
        if ofport in self._wiring.live_ofports and not (user and user.row.uuid == record.get("heir")):
            self._skip(record["finding"], f"Ofport {ofport} is in use again.", len(texts))
            return
        self._present.update((flow.key, flow) for flow in self._snapshot.flows.matching_reg5(ofport)[0])
        for text in texts:
            port_flow = _as_port_flow(text, ofport)
            present = self._present.get(port_flow.flow.key) if port_flow else None
            if port_flow is None:
                self._skip(record["finding"], "The journal's line is not a per-port flow.", 1)
            elif port_flow.keyed_by_mac and self._wiring.holders(port_flow):
                self._skip(record["finding"], f"{port_flow.mac} is in use again.", 1)
            elif present is None:
                self.flows.setdefault(record["finding"], []).append(port_flow)
            elif present.actions != port_flow.flow.actions:
                self._skip(record["finding"], "A newer flow has the same match.", 1)

    def apply(self) -> None:
        try:
            self._add([port_flow for flows in self.flows.values() for port_flow in flows])
        except (CommandFailed, bundle.PortCameBack):
            for finding in list(self.flows):  # One port that came back must not stop the others' undo.
                self._add_what_the_switch_takes(finding)
        for flows in self.flows.values():
            for flow in (each.flow for each in flows if _needs_openflow10(each.flow)):
                text = _SETS_DSCP.sub(lambda found: f"mod_nw_tos:{int(found.group(1)) << 2}", flow.text)
                list(self._switch.ofctl("add-flow", text.replace("reset_counts ", ""), options=["-O", "OpenFlow10"]))
        rows.insert(self._switch, self.rows)

    def _add_what_the_switch_takes(self, finding: str) -> None:
        flows = self.flows.pop(finding)
        # A meter goes with the agent's memory of it, and a flow cannot name a meter that is gone.
        for attempt in (flows, [each for each in flows if "meter:" not in each.flow.actions]):
            try:
                self._add(attempt)
            except bundle.PortCameBack:
                self._skip(finding, "Its port came back during the undo.", len(flows))
                return
            except CommandFailed as error:
                if "OFPMMFC_" not in error.detail:
                    raise Failure(
                        f"The flows of {finding} cannot be added: {error}. Check ovs-vswitchd and run again."
                    ) from error
                self._skip(finding, "Its meter is gone.", sum("meter:" in each.flow.actions for each in flows))
            else:
                self.flows[finding] = attempt
                return

    def _add(self, flows: List[PortFlow]) -> None:
        if flows:
            guards = bundle.addition_guards(self._snapshot.flows, self._snapshot.live_ofports, flows)
            additions = [f"add {each.flow.text}" for each in flows if not _needs_openflow10(each.flow)]
            bundle.commit(self._switch, guards + additions)
