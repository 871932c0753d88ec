"""Asks ovs-vswitchd for traces, over its control socket where that is within reach."""

import contextlib
import glob
import itertools
import json
import os
import socket
from collections import deque
from typing import Any, Deque, Iterable, Iterator, List, Optional, Sequence, Tuple

from .._base.errors import Failure
from .._paths.packets import Packet
from .._paths.proof import Tracer, Untraceable
from .._system.runner import CommandFailed, Runner

# A round of the daemon's main loop costs more with each port, so each round should answer several requests. But it
# answers nobody else until the round is over. Each connection has two requests on their way.
_CONNECTIONS, _CONNECTIONS_FOR_CLONES = 16, 4
_SEPARATOR = "\x1e"
_BY_APPCTL = 'set -f; while read -r words; do ovs-appctl "$0" $words 2>/dev/null; printf "\\036"; done'
_APPCTL_BATCH = 200

Request = Tuple[str, Sequence[Any]]


class JsonRpc:
    """A connection to ovs-vswitchd or ovsdb-server."""

    def __init__(self, path: str, timeout: float) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(timeout)
        self._unread = ""
        try:
            self._socket.connect(path)
        except OSError:
            self.close()
            raise

    def close(self) -> None:
        self._socket.close()

    def send(self, method: str, *parameters: Any) -> None:
        self._socket.sendall(json.dumps({"method": method, "params": parameters, "id": 0}).encode())

    def call(self, method: str, *parameters: Any) -> Any:
        self.send(method, *parameters)
        return self.receive()

    def receive(self) -> Any:
        """The result of the oldest request, or None if that was refused."""
        while True:
            try:
                reply, end = json.JSONDecoder().raw_decode(self._unread)
            except ValueError:
                more = self._socket.recv(1 << 20)
                if not more:
                    raise ConnectionResetError("it closed the connection") from None
                self._unread += more.decode("utf-8", "replace")
            else:
                self._unread = self._unread[end:]
                return reply.get("result")


class ControlSocket(Tracer):
    """A trace sends nothing, and teaches the switch nothing."""

    def __init__(self, runner: Runner, run_dir: str) -> None:
        self._runner = runner
        self._run_dir = run_dir

    def datapath(self) -> str:
        shown = "".join(self._ask([("dpif/show", [])]))
        if not shown:
            raise Untraceable(f"ovs-vswitchd answers neither on a control socket in {self._run_dir} nor to ovs-appctl")
        return shown

    def traces(self, packets: Iterable[Packet]) -> Iterator[str]:
        for are_clones, alike in itertools.groupby(packets, lambda packet: bool(packet.actions)):
            requests = ((packet.method, packet.arguments) for packet in alike)
            yield from self._ask(requests, _CONNECTIONS_FOR_CLONES if are_clones else _CONNECTIONS)

    def connections(self, zone: int) -> Optional[str]:
        return "".join(self._ask([("dpctl/dump-conntrack", [f"zone={zone}"])]))

    def _connect(self) -> Optional[JsonRpc]:
        """A daemon that was killed leaves its socket behind."""
        for path in glob.glob(os.path.join(glob.escape(self._run_dir), "ovs-vswitchd.*.ctl")):
            with contextlib.suppress(OSError):
                return JsonRpc(path, self._runner.timeout)
        return None

    def _ask(self, requests: Iterable[Request], most_connections: int = 1) -> Iterator[str]:
        """A request is taken only when it is due, so it can be made while the switch works on earlier ones."""
        connections: List[JsonRpc] = []
        awaited: Deque[JsonRpc] = deque()  # In the order of the requests.
        rest = iter(requests)
        try:
            with contextlib.ExitStack() as stack:
                for index, (method, words) in enumerate(rest):
                    opened = self._connect() if index < most_connections else None
                    connections += [stack.enter_context(contextlib.closing(opened))] if opened else []
                    if not connections:
                        yield from self._by_appctl([(method, words), *rest])
                        return
                    awaited.append(connections[index % len(connections)])
                    awaited[-1].send(method, *words)
                    if len(awaited) == 2 * most_connections:
                        yield awaited.popleft().receive() or ""
                yield from (each.receive() or "" for each in awaited)
        except OSError as error:
            raise Failure(f"ovs-vswitchd stopped answering traces: {error}. Check its log, then run again.") from error

    def _by_appctl(self, requests: Sequence[Request]) -> Iterator[str]:
        """Where only the command prefix reaches the daemon. One shell serves many, as entering a container is slow."""
        for start in range(0, len(requests), _APPCTL_BATCH):
            batch = requests[start : start + _APPCTL_BATCH]
            lines = "".join(" ".join([method, *words]) + "\n" for method, words in batch)
            try:
                output = self._runner.run(
                    ["sh", "-c", _BY_APPCTL, f"--timeout={int(self._runner.timeout)}"], lines.encode()
                )
            except CommandFailed as error:
                raise Untraceable(f"ovs-appctl cannot be run ({error})") from error
            yield from output.split(_SEPARATOR)[:-1]
