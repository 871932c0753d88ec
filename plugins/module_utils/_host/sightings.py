"""When each orphaned row was first seen. OVSDB rows carry no time."""

import os
from typing import Dict, List
from urllib.parse import quote

from .files import read_document, write_document

VERSION = 1


class Sightings:
    def __init__(self, state_dir: str, bridge: str) -> None:
        self.path = os.path.join(state_dir, f"sightings-{quote(bridge, safe='')}.json")

    def read(self) -> Dict[str, float]:
        try:
            return {uuid: float(seen) for uuid, seen in read_document(self.path, VERSION).get("rows", {}).items()}
        except (ValueError, TypeError, AttributeError):
            return {}  # Starting the clocks again only holds rows for longer.

    def write(self, rows: Dict[str, float]) -> None:
        if rows != self.read():
            write_document(self.path, VERSION, {"rows": rows})

    def update_to(self, rows: Dict[str, float]) -> Dict[str, List[str]]:
        """What would have to be noted and forgotten to arrive at `rows`. Empty if nothing."""
        stored = self.read()
        update = {"seen": sorted(rows.keys() - stored.keys()), "forget": sorted(stored.keys() - rows.keys())}
        return update if any(update.values()) else {}
