"""ovs-vswitchd and its tools."""

import json

from .openflow import Flows, Refused
from .ovsdb import NOTHING, Database, as_map, members


class Switch:
    def __init__(self, clock, devices):
        self.database = Database()
        self.flows = {}  # By bridge.
        self.starts = 1
        self.is_behind = False  # ovs-vswitchd does not take in changes of its database.
        self.unhandled = set()  # Rows that it has not yet tried to give a number.
        self.bundles = []  # The lines of each that was sent.
        self._clock = clock
        self._devices = devices
        self.database.insert("Open_vSwitch", cur_cfg=1, next_cfg=1, external_ids=as_map({"hostname": "compute1"}))

    @property
    def root(self):
        return self.database.tables["Open_vSwitch"][0]

    @property
    def row_names(self):
        return {row["name"] for row in self.database.tables["Interface"]}

    def row(self, name, table="Interface"):
        return self.database.named(table, name)

    def set(self, table, name, /, **columns):
        self.database.update(self.row(name, table), **columns)

    def set_ids(self, name, ids):
        self.set("Interface", name, external_ids=as_map({**dict(self.row(name)["external_ids"][1]), **ids}))

    def add_bridge(self, name):
        bridge = self.database.insert("Bridge", name=name, datapath_id=f"{len(self.flows) + 1:016x}")
        self.database.mutate(self.root, "bridges", "insert", bridge["_uuid"])
        self.flows[name] = Flows(self._clock)
        self._devices.add(name)
        self.add_port(name, name, 65534, type="internal", link_state="down")

    def add_port(self, bridge, name, ofport, ids=None, tag=NOTHING, **columns):
        columns = {"link_state": "up", "external_ids": as_map(ids or {}), **columns}
        interface = self.database.insert("Interface", name=name, ofport=ofport, **columns)
        port = self.database.insert("Port", name=name, interfaces=interface["_uuid"], tag=tag)
        self.database.mutate(self.row(bridge, "Bridge"), "ports", "insert", port["_uuid"])

    def add_patch(self, bridge, name, ofport, peer, **columns):
        self.add_port(bridge, name, ofport, type="patch", options=as_map({"peer": peer}), **columns)

    def delete_port(self, name):
        for bridge in self.database.tables["Bridge"]:
            self.database.mutate(bridge, "ports", "delete", self.row(name, "Port")["_uuid"])
        self.database.collect_garbage()

    def lose_number(self, name):
        error = f"could not open network device {name} (No such device)"
        self.set("Interface", name, ofport=-1, error=error, link_state=NOTHING)

    def restart(self):
        self.starts += 1

    def _rows_on(self, bridge):
        ports = self.database.referred_to(self.row(bridge, "Bridge"), "ports", "Port")
        wanted = [each for port in ports for each in members(port["interfaces"])]
        return [row for row in self.database.tables["Interface"] if row["_uuid"] in wanted]

    def _reconfigure(self):
        self.root["cur_cfg"] = self.root["next_cfg"]
        for row in (row for row in self.database.tables["Interface"] if row.get("ofport", NOTHING) == NOTHING):
            if row["name"] in self.flows:
                self.database.update(row, ofport=65534)
            elif row["name"] in self.unhandled:
                continue
            elif row.get("type") or row["name"] in self._devices:
                self.database.update(row, ofport=row.get("ofport_request", 100 + len(self.row_names)), link_state="up")
            else:
                self.lose_number(row["name"])

    def ovsdb_client(self, request):
        operations = json.loads(request)[1:]
        answer = json.dumps(self.database.transact(operations))
        if not self.is_behind:
            self._reconfigure()
        return answer

    def ovs_ofctl(self, stdin, command, bridge, *arguments):
        if not self.row(bridge, "Bridge"):
            raise Refused(f"ovs-ofctl: {bridge} is not a bridge or a socket")
        flows = self.flows[bridge]
        if command == "dump-flows":
            return flows.dump(*arguments)
        if command == "dump-tables":
            return flows.sizes()
        if command == "dump-ports-desc":
            rows = [row for row in self._rows_on(bridge) if row.get("ofport") not in (None, NOTHING, -1, 65534)]
            return "".join(f" {row['ofport']}({row['name']}): addr:00:00:00:00:00:00\n" for row in rows)
        assert command == "add-flows", f"ovs-ofctl {command} is not simulated"
        self.bundles.append(stdin.splitlines())
        flows.commit(stdin.splitlines())
        return ""
