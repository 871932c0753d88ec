"""A live Open vSwitch: how to reach it, and one consistent look at a bridge."""

import contextlib
import glob
import itertools
import json
import os
import re
import shutil
import time
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any, Dict, Generator, Iterable, Iterator, List, Optional, Sequence, Set, Tuple

from .._base.errors import Failure
from .._model import ovsdb, shapes
from .._model.flow import Flow, FlowDump, marker_cookie, parse_flows
from .._model.port_lists import port_flags, switch_ports
from .._model.snapshot import Row, Snapshot
from .._model.tables import CANARY
from .._model.topology import is_ovns, links_of
from .._settings.groups import ToolSettings
from .._system.containers import contained_daemon, find_container
from .._system.processes import ovs_is_running
from .._system.runner import CommandFailed, Runner
from .control import ControlSocket

RUN_DIRS = ("/run/openvswitch", "/usr/local/var/run/openvswitch")
OVS_CONTAINERS = ("openvswitch_vswitchd", "ovsdpdk_vswitchd")
# 1.3 shows meters and has bundles; agents with the ovs-ofctl interface enable only 1.0.
PROTOCOLS = "OpenFlow10,OpenFlow13"
UNICAST_DESTINATION = "dl_dst=00:00:00:00:00:00/01:00:00:00:00:00"
CATCH_UP_SECONDS = 10

_TABLE_SIZE = re.compile(r"^  tables? (\d+)(?:\.\.\.(\d+))?.*:\s+(?:active=(\d+)|ditto)", re.MULTILINE)


def table_sizes(tables: str) -> Dict[int, int]:
    """From dump-tables, which unlike dump-aggregate does not visit each flow. "ditto" repeats the table before."""
    sizes: Dict[int, int] = {}
    size = 0
    for first, last, active in _TABLE_SIZE.findall(tables):
        size = int(active or size)
        sizes.update(dict.fromkeys(range(int(first), int(last or first) + 1), size))
    return sizes


class PortCameBack(Exception):
    """A guard refused the bundle. Nothing was changed."""


class NoSuchBridge(Failure):
    pass


class Switch:
    def __init__(self, runner: Runner, bridge: str, run_dir: str) -> None:
        self.runner = runner
        self.bridge = bridge
        self.run_dir = run_dir
        self.tracer = ControlSocket(runner, run_dir)
        # Killing `docker exec` leaves the tool running in the container; this ends it there too.
        self._backstop = f"--timeout={int(runner.timeout) + 1}"

    def ofctl(self, command: str, *arguments: str, stdin: bytes = b"", options: Sequence[str] = ()) -> Iterator[str]:
        protocol = [] if "-O" in options else ["-O", PROTOCOLS]
        # Without --no-names, each call first fetches every port's and table's name.
        argv = ["ovs-ofctl", self._backstop, "--no-names", *protocol, *options, "--", command, self.bridge, *arguments]
        return self.runner.lines(argv, stdin)

    def transact(self, operations: Sequence[Dict[str, Any]]) -> List[Any]:
        request = json.dumps(["Open_vSwitch", *operations], separators=(",", ":"))
        try:
            answer: List[Any] = json.loads(self.runner.run(["ovsdb-client", self._backstop, "transact", request]))
        except (CommandFailed, ValueError) as error:
            if "unrecognized option '--timeout" in str(error):
                raise Failure(
                    "This Open vSwitch is older than 2.9.1, which is the least that works. Upgrade it."
                ) from error
            raise Failure(
                f"OVSDB cannot be reached: {error}. Check that ovsdb-server runs and that the task has become; "
                "if the tools live in a container, set ovs_command_prefix."
            ) from error
        return answer

    def select(self, columns: Dict[str, List[str]]) -> ovsdb.Tables:
        queries = [{"op": "select", "table": table, "where": [], "columns": names} for table, names in columns.items()]
        answers = self.transact(queries)
        if len(answers) != len(queries) or not all(answer and "rows" in answer for answer in answers):
            raise Failure(f"OVSDB refused a query: {str(answers)[-300:]}. Check ovsdb-server's log.")
        return {table: answer["rows"] for table, answer in zip(columns, answers)}

    def flows(self, selector: str) -> List[Flow]:
        return parse_flows(self._read("dump-flows", selector))

    def require_bridge(self) -> None:
        self._own_bridge(self.select({"Bridge": ["name"]}))

    def marker(self) -> Optional[int]:
        return marker_cookie(self.flows(f"table={CANARY}"))

    def recounted(self, steering: Sequence[Flow]) -> List[Flow]:
        """These flows as they are now. The switch walks each table that it is asked for."""
        macs, tables = {flow.match.partition("dl_dst=")[2][:17] for flow in steering}, {flow.table for flow in steering}

        def of_table(table: int) -> List[Flow]:
            lines = self._read("dump-flows", f"table={table},{UNICAST_DESTINATION}")
            return parse_flows(line for line in lines if line.partition("dl_dst=")[2][:17] in macs)

        with ThreadPoolExecutor(4) as readers:
            return [flow for flows in readers.map(of_table, tables) for flow in flows]

    def table_sizes(self) -> Dict[int, int]:
        return table_sizes("".join(self._read("dump-tables")))

    def commit(self, lines: Sequence[str]) -> None:
        """One atomic bundle."""
        stdin = "\n".join([*lines, ""]).encode()
        try:
            list(self.ofctl("add-flows", "-", stdin=stdin, options=["-O", "OpenFlow13", "--bundle"]))
        except CommandFailed as error:
            if "OFPFMFC_OVERLAP" in error.detail:
                raise PortCameBack() from error
            raise

    def commit_each(self, bundles: Iterable[Sequence[str]], at_once: int) -> List[Optional[BaseException]]:
        """Returns what each one raised. After a fault, which a guard's refusal is not, no further one is sent."""
        sent: List[Future[None]] = []
        in_flight: Set[Future[None]] = set()
        with ThreadPoolExecutor(at_once) as senders:
            for lines in bundles:
                if len(in_flight) == at_once:
                    done, in_flight = wait(in_flight, return_when=FIRST_COMPLETED)
                    if any(each.exception() and not isinstance(each.exception(), PortCameBack) for each in done):
                        break
                sent.append(senders.submit(self.commit, lines))
                in_flight.add(sent[-1])
        return [each.exception() for each in sent]

    def still_matches(self, snapshot: Snapshot) -> bool:
        """Far cheaper than a look: the same process, agent, ports and number of flows. No delete relies on this."""
        with ThreadPoolExecutor(2) as reader:
            query = reader.submit(self.select, {"Interface": ["_uuid", "ofport"]})
            if not snapshot.is_ovn:
                marker = reader.submit(self.marker)
                if (sum(self.table_sizes().values()), marker.result()) != (len(snapshot.flows), snapshot.flows.marker):
                    return False
        interfaces = query.result()["Interface"]
        numbers = {ovsdb.atom(record["_uuid"]): ovsdb.optional(record["ofport"]) for record in interfaces}
        has_same_rows = numbers == {row.uuid: row.ofport for row in snapshot.every_row}
        return has_same_rows and self._identity() == snapshot.switch_id

    def look(self, earlier: Optional[Snapshot] = None) -> Snapshot:
        """Flows come first and ports second, so a port that arrives in between looks live, never dead."""
        skips_flows = earlier.is_ovn if earlier else self._has_only_ovns_flows()
        switch_id, dump_started = self._identity(), time.monotonic()
        with contextlib.closing(self._read("dump-flows")) as dump, ThreadPoolExecutor(1) as reader:
            lines: Iterator[str] = iter(()) if skips_flows else dump
            # The switch makes its whole answer before it sends any, so what is read from here on is newer.
            head = list(itertools.islice(lines, 2))
            described = reader.submit(lambda: "".join(self._read("dump-ports-desc")))
            database = reader.submit(self._settled_tables)
            read_at = reader.submit(time.monotonic)
            flows = FlowDump(itertools.chain(head, lines), shapes.recognise)  # It remembers its answers.
            dump_seconds = time.monotonic() - dump_started
        numbers, tables = frozenset(switch_ports(described.result())), database.result()
        rows, root = ovsdb.rows_of(tables), tables["Open_vSwitch"][0]
        is_ovn = skips_flows or is_ovns(ovsdb.has_ovn_remote(root), flows, rows, self.bridge)
        snapshot = Snapshot(
            bridge=self.bridge,
            flows=FlowDump() if is_ovn else flows,
            switch_ports=numbers,
            port_flags={(self.bridge, number): own for number, own in port_flags(described.result()).items()},
            rows=[row for row in rows if row.bridge == self.bridge],
            other_rows=[row for row in rows if row.bridge != self.bridge],
            loose_qos=ovsdb.loose_qos_of(tables),
            is_ovn=is_ovn,
            has_bundles=ovsdb.takes_bundles(self._own_bridge(tables)),
            switch_id=switch_id,
            taken_at=time.time(),
            hostname=ovsdb.mapping(root["external_ids"]).get("hostname", ""),
            dump_started=dump_started,
            dump_seconds=dump_seconds,
            read_at=read_at.result(),
            other_flows={} if is_ovn else self._flows_beyond(rows),
            datapath_ids={bridge["name"]: ovsdb.optional(bridge["datapath_id"]) for bridge in tables["Bridge"]},
            awaits_flows=ovsdb.awaits_flows(ovsdb.mapping(root["other_config"])),
            has_ovn_remote=ovsdb.has_ovn_remote(root),
            lacks_controller=ovsdb.lacks_controller(tables, self._own_bridge(tables)),
            database=ovsdb.atom(root["_uuid"]),
            tools=self.runner.prefix,
        )
        if switch_id != self._identity() or (earlier and earlier.switch_id != switch_id):
            raise Failure("ovs-vswitchd restarted during the run. Run again once the agent has rebuilt its flows.")
        return snapshot

    def look_at_rows(self) -> Snapshot:
        """With no flows, so it is cheap, and nothing may be judged by it."""
        rows = ovsdb.rows_of(self.select(ovsdb.COLUMNS))
        own, others = ([row for row in rows if (row.bridge == self.bridge) is wanted] for wanted in (True, False))
        return Snapshot(self.bridge, FlowDump(), frozenset(), own, others, [])

    def port_flags(self, bridges: Iterable[str]) -> Dict[Tuple[str, int], List[str]]:
        flags: Dict[Tuple[str, int], List[str]] = {}
        for bridge in bridges:
            with contextlib.suppress(CommandFailed):
                shown = Switch(self.runner, bridge, self.run_dir).ofctl("dump-ports-desc", options=["-O", "OpenFlow10"])
                flags.update({(bridge, number): own for number, own in port_flags("".join(shown)).items()})
        return flags

    def _flows_beyond(self, rows: Sequence[Row]) -> Dict[str, List[Flow]]:
        """A bridge that cannot be read is left out, and the result says so."""
        dumps = {}
        for bridge in {link.bridge for link in links_of(rows, self.bridge)} - {""}:
            with contextlib.suppress(CommandFailed):
                dumps[bridge] = parse_flows(Switch(self.runner, bridge, self.run_dir).ofctl("dump-flows"))
        return dumps

    def _read(self, command: str, *arguments: str) -> Generator[str, None, None]:
        try:
            yield from self.ofctl(command, *arguments)
        except CommandFailed as error:
            raise Failure(
                f"ovs-vswitchd cannot be read: {error}. Check that it runs and that ovsdb-server answers it."
            ) from error

    def _own_bridge(self, tables: ovsdb.Tables) -> ovsdb.Record:
        bridges = {bridge["name"]: bridge for bridge in tables["Bridge"]}
        if self.bridge not in bridges:
            raise NoSuchBridge(
                f"Open vSwitch has no bridge {self.bridge} (it has: {', '.join(sorted(bridges)) or 'none'}). "
                "Set bridge, or leave this host out of neutron_ovs_hosts."
            )
        return bridges[self.bridge]

    def _has_only_ovns_flows(self) -> bool:
        """Those are many, and are never judged."""
        tables = self.select({"Open_vSwitch": ["external_ids"], "Bridge": ["name"]})
        self._own_bridge(tables)
        has_ovn_remote = ovsdb.has_ovn_remote(tables["Open_vSwitch"][0])
        return has_ovn_remote and self.marker() is None and any(self.table_sizes().values())

    def _identity(self) -> str:
        """Each ovs-vswitchd process makes its bridge's socket anew. Unlike a pid, this shows across containers."""
        path = os.path.join(self.run_dir, self.bridge + ".mgmt")
        try:
            status = os.stat(path)
        except OSError:
            return self.runner.ask(["stat", "-c", "%i %z", path]) or ""
        return f"{status.st_ino} {status.st_ctime_ns}"

    def _settled_tables(self) -> ovsdb.Tables:
        deadline = time.monotonic() + min(CATCH_UP_SECONDS, self.runner.timeout)
        while True:
            tables = self.select(ovsdb.COLUMNS)
            root = tables["Open_vSwitch"][0]
            if root["cur_cfg"] >= root["next_cfg"]:
                return tables
            if time.monotonic() > deadline:
                raise Failure(
                    f"ovs-vswitchd has not caught up with its database (cur_cfg {root['cur_cfg']}, next_cfg "
                    f"{root['next_cfg']}), so port numbers cannot be trusted. Check its log, then run again."
                )
            time.sleep(0.2)


def run_dir_of(settings: ToolSettings) -> str:
    given = settings.ovs_run_dir or os.environ.get("OVS_RUNDIR")
    return given or next((path for path in RUN_DIRS if os.path.lexists(os.path.join(path, "db.sock"))), RUN_DIRS[0])


def find_switch(settings: ToolSettings, bridge: str) -> Optional[Switch]:
    """None where the host has neither a socket nor a process of Open vSwitch."""
    timeout, prefix, directory = settings.timeout, settings.ovs_command_prefix, run_dir_of(settings)
    if not (os.path.lexists(os.path.join(directory, "db.sock")) or prefix or ovs_is_running()):
        return None
    if not prefix and not shutil.which("ovs-ofctl"):
        prefix = _contained_tools(timeout, directory)
    return Switch(Runner(timeout, prefix, {"OVS_RUNDIR": directory}), bridge, directory)


def _contained_tools(timeout: float, directory: str) -> List[str]:
    patterns = (os.path.join(glob.escape(directory), name) for name in ("ovs-vswitchd.*.ctl", "*.mgmt"))
    daemon = contained_daemon(path for pattern in patterns for path in glob.glob(pattern))
    if daemon:
        return daemon.prefix(f"OVS_RUNDIR={daemon.socket_folder}")
    container = find_container(Runner(timeout), OVS_CONTAINERS)
    if container is None:
        raise Failure(
            "Open vSwitch is on this host, but ovs-ofctl is not on the PATH and no running ovs-vswitchd has it in "
            "its container. Start ovs-vswitchd, install the tools or set ovs_command_prefix."
        )
    return container.prefix("-u", "root")
