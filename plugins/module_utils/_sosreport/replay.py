"""Replays a recording in a private ovs-vswitchd, so that its paths can be traced.

Every port is a dummy and every file is in a temporary folder. It needs no root, and meets no other switch.
"""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
import time
from typing import Any, Callable, Dict, Iterable, Iterator, List, Mapping, Optional, Sequence

from .._base.errors import Failure
from .._model import parts
from .._model.flow import parse_flows
from .._model.ovsdb import Operation
from .._model.snapshot import Row, Snapshot
from .._model.topology import TRUNK_BRIDGE, TUNNEL_TYPES
from .._paths.packets import Packet
from .._paths.proof import Tracer, Untraceable
from .._switch.control import ControlSocket, JsonRpc
from .._system.runner import Runner

PROGRAMS = ("ovsdb-tool", "ovsdb-server", "ovs-vswitchd", "ovs-ofctl")
TIMEOUT = 120

Dumps = Mapping[str, Sequence[str]]

_NAME = re.compile(r"\w[\w.+-]{0,63}", re.ASCII)  # A bridge's name becomes that of a socket.
_DISGUISED_MAC = "53:4f:53"  # As `sos clean` writes them.
_METER = re.compile(r"meter:[0-9]+,?")
_VLAN_MODES = ("access", "trunk", "native-tagged", "native-untagged", "dot1q-tunnel")


def _programs() -> Dict[str, str]:
    folders = os.pathsep.join([os.environ.get("PATH", os.defpath), "/usr/local/sbin", "/usr/sbin"])
    found = {name: shutil.which(name, path=folders) or "" for name in PROGRAMS}
    missing = [name for name in PROGRAMS if not found[name]]
    if missing:
        raise Untraceable(f"this machine lacks {missing[0]}. With Open vSwitch installed, a recording is traced too")
    return found


def _require_whole(snapshot: Snapshot) -> None:
    """In a part of a host, a packet could die for lack of something that was only left out."""
    if snapshot.bridge in snapshot.cut_dumps:
        raise Untraceable(f"the dump of {snapshot.bridge} is cut")
    for part in (parts.EVERY_PORT, parts.DUMP_END):
        if part in snapshot.unseen:
            raise Untraceable(snapshot.unseen[part])
    if snapshot.flows.unreadable:
        raise Untraceable("some lines of the dump cannot be read")
    if any(row.mac.startswith(_DISGUISED_MAC) for row in snapshot.rows):
        raise Untraceable("the report's addresses were disguised")


def _interface(row: Row, present: Mapping[str, Row], index: int) -> Dict[str, Any]:
    """No option is copied: some would make a dummy port open a file or a socket."""
    columns: Dict[str, Any] = {"name": row.name, "type": "dummy", "ofport_request": row.ofport}
    if row.type == "patch" and row.peer in present:
        columns.update(type="patch", options=["map", [["peer", row.peer]]])
    elif row.type in TUNNEL_TYPES:
        peer = f"198.18.{index >> 8 & 255}.{index & 255}"
        columns.update(type=row.type.replace("ip6", ""), options=["map", [["key", "flow"], ["remote_ip", peer]]])
    return columns


def _port(row: Row) -> Dict[str, Any]:
    columns: Dict[str, Any] = {
        "name": row.name,
        "trunks": ["set", [each for each in set(row.trunks) if 0 <= each < 4096]],
    }
    if row.tag is not None and 0 <= row.tag < 4096:
        columns["tag"] = row.tag
    if row.vlan_mode in _VLAN_MODES:
        columns["vlan_mode"] = row.vlan_mode
    return columns


def _insertions(rows: Sequence[Row], bridges: Sequence[str]) -> List[Operation]:
    operations: List[Operation] = []

    def insert(table: str, columns: Dict[str, Any]) -> List[str]:
        operations.append({"op": "insert", "table": table, "row": columns, "uuid-name": f"row{len(operations)}"})
        return ["named-uuid", operations[-1]["uuid-name"]]

    present = {row.name: row for row in rows}
    ports = {
        name: [insert("Port", {"name": name, "interfaces": insert("Interface", {"name": name, "type": "internal"})})]
        for name in bridges
    }
    for index, row in enumerate(rows, 1):
        ports[row.bridge].append(
            insert("Port", {**_port(row), "interfaces": insert("Interface", _interface(row, present, index))})
        )
    settings = {"datapath_type": "dummy", "fail_mode": "secure"}
    made = [insert("Bridge", {"name": name, "ports": ["set", ports[name]], **settings}) for name in bridges]
    insert("Open_vSwitch", {"bridges": ["set", made], "next_cfg": 1})
    return operations


def _load_flows(runner: Runner, ofctl: str, bridge: str, lines: Sequence[str]) -> None:
    """A meter only slows packets down, and the recording lacks its definition."""
    flows = [flow._replace(actions=_METER.sub("", flow.actions) or "drop", options="") for flow in parse_flows(lines)]
    modern = [flow.text for flow in flows if not flow.needs_openflow10]
    old = [flow.text_for_openflow10 for flow in flows if flow.needs_openflow10]
    for options, texts in ((["-O", "OpenFlow13", "--bundle"], modern), (["-O", "OpenFlow10"], old)):
        if texts:
            runner.run([ofctl, *options, "--", "add-flows", bridge, "-"], "\n".join([*texts, ""]).encode())


@contextlib.contextmanager
def _daemon(argv: Sequence[str], environment: Mapping[str, str]) -> Iterator["subprocess.Popen[bytes]"]:
    quiet = subprocess.DEVNULL
    with subprocess.Popen(argv, env={**os.environ, **environment}, stdin=quiet, stdout=quiet, stderr=quiet) as process:
        try:
            yield process
        finally:
            process.kill()


def _await(path: str, daemon: "subprocess.Popen[bytes]") -> JsonRpc:
    deadline = time.monotonic() + TIMEOUT
    while daemon.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(OSError):
            return JsonRpc(path, TIMEOUT)
        time.sleep(0.01)
    raise OSError(f"nothing answers on {os.path.basename(path)}")


def _start(stack: contextlib.ExitStack, snapshot: Snapshot, dumps: Dumps) -> Tracer:
    programs, folder = _programs(), stack.enter_context(tempfile.TemporaryDirectory(prefix="neutron-ovs-"))
    environment = {f"OVS_{name}DIR": folder for name in ("RUN", "LOG", "DB", "SYSCONF")}
    runner, database, socket = Runner(TIMEOUT, (), environment), f"{folder}/conf.db", f"{folder}/db.sock"
    # A trunk's bridge is an ordinary switch, so people leave its dump out.
    trunks = {
        row.bridge: ["priority=0 actions=NORMAL"] for row in snapshot.other_rows if row.bridge.startswith(TRUNK_BRIDGE)
    }
    flows = {name: dumps.get(name, trunks.get(name, ())) for name in (snapshot.bridge, *snapshot.other_flows, *trunks)}
    rows = [row for row in snapshot.every_row if row.bridge in flows and row.is_live and row.name != row.bridge]
    odd = [name for name in [*flows, *(row.name for row in rows)] if not _NAME.fullmatch(name)]
    if odd:
        raise Untraceable(f"no port or bridge can have the name {odd[0]!r}")
    runner.run([programs["ovsdb-tool"], "create", database])
    server = stack.enter_context(_daemon([programs["ovsdb-server"], database, f"--remote=punix:{socket}"], environment))
    with contextlib.closing(_await(socket, server)) as connection:
        results = connection.call("transact", "Open_vSwitch", *_insertions(rows, list(flows)))
        refusal = next((each for each in results or [{"error": "no answer"}] if each and "error" in each), None)
        if refusal:
            raise OSError(f"its rows were refused: {refusal.get('details') or refusal['error']}")
    alone = ["--enable-dummy=system", "--disable-system", "--disable-system-route"]
    switch = stack.enter_context(_daemon([programs["ovs-vswitchd"], f"unix:{socket}", *alone], environment))
    for bridge, lines in flows.items():
        _await(f"{folder}/{bridge}.mgmt", switch).close()
        _load_flows(runner, programs["ovs-ofctl"], bridge, lines)
    with contextlib.closing(_await(f"{folder}/ovs-vswitchd.{switch.pid}.ctl", switch)) as connection:
        # As the kernel datapath does it. Otherwise a tunnel would need a route and a neighbour.
        connection.call("dpif/set-dp-features", snapshot.bridge, "tnl_push_pop", "false")
    return ControlSocket(runner, folder)


class Replay(Tracer):
    """The daemons start when they are first needed, and end with the `stack`."""

    def __init__(
        self, stack: contextlib.ExitStack, snapshot: Snapshot, dumps: Callable[[], Dumps], connections: Optional[str]
    ) -> None:
        self._stack, self._snapshot, self._dumps = stack, snapshot, dumps
        self._started: List[Tracer] = []
        self._connections = connections

    def _switch(self) -> Tracer:
        if not self._started:
            _require_whole(self._snapshot)
            try:
                self._started.append(_start(self._stack, self._snapshot, self._dumps()))
            except (Failure, OSError) as error:
                raise Untraceable(f"Open vSwitch could not replay the recording ({error})") from error
        return self._started[0]

    def connections(self, zone: int) -> Optional[str]:
        return self._connections

    def datapath(self) -> str:
        return self._switch().datapath()

    def traces(self, packets: Iterable[Packet]) -> Iterator[str]:
        return self._switch().traces(packets)
