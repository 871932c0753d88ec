"""Hears from OVSDB that ports have changed. It reads the socket itself, so it needs no tool and waits at no cost."""

import contextlib
import json
import socket
from typing import Any, Dict, List, NamedTuple, Optional

from .._model import ovsdb

_COLUMNS = {"Interface": ["name", "ofport", "external_ids", "error", "link_state"], "Port": ["name", "tag"]}
_TABLES = {table: {"columns": columns, "select": {"initial": False}} for table, columns in _COLUMNS.items()}
_REQUEST = {"id": 0, "method": "monitor", "params": ["Open_vSwitch", None, _TABLES]}
# OVSDB merges the changes for a reader that lags, and a port that came and went is then in none of them.
_LAGGING_BYTES = 16 << 10


class News(NamedTuple):
    has_change: bool = False
    may_have_leak: bool = False  # A port lost its row or its number, or that may have gone unreported.


def _lost_its_place(change: Dict[str, Any]) -> bool:
    """`old` has only the columns that changed."""
    return "new" not in change or (ovsdb.optional(change.get("old", {}).get("ofport", 0)) or 0) > 0


class Monitor:
    """Its methods raise OSError when the server is lost."""

    def __init__(self, timeout: float) -> None:
        self.connection: Optional[socket.socket] = None
        self._timeout = timeout
        self._unread = b""
        self._is_subscribed = False

    def connect(self, path: str) -> None:
        """Every change after its return is reported."""
        self.close()
        self.connection = socket.socket(socket.AF_UNIX)
        self.connection.settimeout(self._timeout)
        self.connection.connect(path)
        self._send(_REQUEST)
        while not self._is_subscribed:
            self.read()

    def close(self) -> None:
        if self.connection:
            self.connection.close()
        self.connection, self._unread, self._is_subscribed = None, b"", False

    def read(self) -> News:
        received = self.connection.recv(1 << 20) if self.connection else b""
        if not received:
            raise ConnectionError("ovsdb-server closed the connection")
        self._unread += received
        changes: List[Dict[str, Any]] = []
        for message in self._whole_messages() if received.rstrip().endswith(b"}") else []:
            if message.get("method") == "echo":
                self._send({"id": message["id"], "result": message["params"], "error": None})
            elif message.get("method") == "update":
                changes += [change for table in message["params"][1].values() for change in table.values()]
            elif message.get("result") is not None:
                self._is_subscribed = True
            else:
                raise ConnectionError(f"ovsdb-server answered {message!a:.200}")
        has_lagged = len(received) >= _LAGGING_BYTES
        return News(has_lagged or bool(changes), has_lagged or any(map(_lost_its_place, changes)))

    def _send(self, message: Dict[str, Any]) -> None:
        if self.connection:
            self.connection.sendall(json.dumps(message).encode())

    def _whole_messages(self) -> List[Dict[str, Any]]:
        text, messages, position = self._unread.decode("utf-8", "replace").strip(), [], 0
        with contextlib.suppress(ValueError):  # The rest has not come yet.
            while position < len(text):
                message, position = json.JSONDecoder().raw_decode(text, position)
                messages.append(message)
        self._unread = text[position:].encode()
        return messages
