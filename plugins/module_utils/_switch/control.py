"""Asks ovs-vswitchd for traces, over its control socket where that is within reach."""

import contextlib
import glob
import itertools
import json
import os
import socket
from typing import Any, Iterator, Optional, Sequence, Tuple

from .._base.errors import Failure
from .._paths.packets import Packet
from .._paths.proof import Tracer, Untraceable
from .._system.runner import CommandFailed, Runner

# A round of the daemon's main loop costs more with each port, so each round should answer several requests. But it
# answers nobody else until the round is over. Each connection has two requests on their way.
_CONNECTIONS, _CONNECTIONS_FOR_CLONES = 16, 2
_SEPARATOR = "\x1e"
_BY_APPCTL = 'set -f; while read -r words; do ovs-appctl "$0" $words 2>/dev/null; printf "\\036"; done'
_APPCTL_BATCH = 200
_NO_MORE = object()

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

    def _send(self, requests: Sequence[Request]) -> None:
        self._socket.sendall("".join(json.dumps({"method": m, "params": p, "id": 0}) for m, p in requests).encode())

    def _receive(self) -> Any:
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

    def results(self, requests: Sequence[Request]) -> Iterator[Any]:
        """None for a request that is refused."""
        self._send(requests[:1])
        for index in range(len(requests)):
            self._send(requests[index + 1 : index + 2])
            yield self._receive()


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

    def traces(self, packets: Sequence[Packet]) -> Iterator[str]:
        most = _CONNECTIONS_FOR_CLONES if packets and packets[0].actions else _CONNECTIONS
        return self._ask([(packet.method, packet.arguments) for packet in packets], most)

    def connections(self, zone: int) -> Optional[str]:
        return "".join(self._ask([("dpctl/dump-conntrack", [f"zone={zone}"])]))

    def _connect(self) -> Optional[JsonRpc]:
        """A daemon that was killed leaves its socket behind."""
        for path in glob.glob(os.path.join(glob.escape(self._run_dir), "ovs-vswitchd.*.ctl")):
            with contextlib.suppress(OSError):
                return JsonRpc(path, self._runner.timeout)
        return None

    def _ask(self, requests: Sequence[Request], most_connections: int = 1) -> Iterator[str]:
        try:
            with contextlib.ExitStack() as stack:
                opened = filter(None, (self._connect() for _each in range(min(most_connections, len(requests)))))
                connections = [stack.enter_context(contextlib.closing(each)) for each in opened]
                if not connections:
                    yield from self._by_appctl(requests)
                shares = [each.results(requests[n :: len(connections)]) for n, each in enumerate(connections)]
                # They come back in the order of the requests, which were dealt out in turn.
                for results in itertools.zip_longest(*shares, fillvalue=_NO_MORE):
                    yield from (result or "" for result in results if result is not _NO_MORE)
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
