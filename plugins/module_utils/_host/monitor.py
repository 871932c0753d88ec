"""Hears from OVSDB when a port goes. It reads the socket itself, so it needs no tool and waits at no cost."""

import json
import socket
from typing import Any, Dict, List, NamedTuple, Optional, Set

from .._core import names
from . import ovsdb

_COLUMNS = ["name", "ofport", "external_ids"]
_REQUEST = {"id": 0, "method": "monitor", "params": ["Open_vSwitch", None, {"Interface": {"columns": _COLUMNS}}]}


class _Port(NamedTuple):
    names: Set[str]
    ofport: int  # Zero without a number.


def _port(record: Dict[str, Any]) -> _Port:
    ids = ovsdb.mapping(record["external_ids"])
    known = names.normal([record["name"], ids.get("attached-mac", ""), ids.get("iface-id", "")])
    return _Port(known, max(0, ovsdb.optional(record["ofport"]) or 0))


class Monitor:
    """Its methods raise OSError when the server is lost. It remembers the ports, so none goes unseen meanwhile."""

    def __init__(self, timeout: float) -> None:
        self.connection: Optional[socket.socket] = None
        self._timeout = timeout
        self._ports: Dict[str, _Port] = {}
        self._unread = b""
        self._gone: Set[str] = set()

    def connect(self, path: str) -> None:
        self.close()
        self.connection = socket.socket(socket.AF_UNIX)
        self.connection.settimeout(self._timeout)
        self.connection.connect(path)
        self._send(_REQUEST)
        while not self.read():
            pass

    def close(self) -> None:
        if self.connection:
            self.connection.close()
        self.connection, self._unread = None, b""

    def take_gone(self) -> Set[str]:
        """The names of the ports that lost their row or their number since the last call."""
        gone, self._gone = self._gone, set()
        return gone

    def read(self) -> bool:
        """True if the whole table came, as it does first."""
        received = self.connection.recv(1 << 20) if self.connection else b""
        if not received:
            raise ConnectionError("ovsdb-server closed the connection")
        self._unread += received
        messages = self._whole_messages() if received.rstrip().endswith(b"}") else []
        for message in messages:
            if message.get("method") == "echo":
                self._send({"id": message["id"], "result": message["params"], "error": None})
            elif message.get("method") == "update":
                self._update(message["params"][1].get("Interface", {}))
            elif message.get("result") is not None:
                self._update({**{uuid: {} for uuid in self._ports}, **message["result"].get("Interface", {})})
            else:
                raise ConnectionError(f"ovsdb-server answered {message!a:.200}")
        return any("result" in message for message in messages)

    def _send(self, message: Dict[str, Any]) -> None:
        if self.connection:
            self.connection.sendall(json.dumps(message).encode())

    def _whole_messages(self) -> List[Dict[str, Any]]:
        text, messages, position = self._unread.decode("utf-8", "replace").strip(), [], 0
        try:
            while position < len(text):
                message, position = json.JSONDecoder().raw_decode(text, position)
                messages.append(message)
        except ValueError:  # The rest has not come yet.
            pass
        self._unread = text[position:].encode()
        return messages

    def _update(self, changes: Dict[str, Dict[str, Any]]) -> None:
        for uuid, change in changes.items():
            before, after = self._ports.pop(uuid, None), _port(change["new"]) if "new" in change else None
            if after:
                self._ports[uuid] = after
            if before and (after is None or before.ofport not in (0, after.ofport)):
                self._gone |= before.names | ({names.of_ofport(before.ofport)} if before.ofport else set())
