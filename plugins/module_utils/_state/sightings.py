"""When each orphaned row was first seen. OVSDB rows carry no time."""

import math
from typing import Any, Dict

from .._system import clock
from .._system.clock import Moment
from .state_dir import BridgeFile


class Sightings(BridgeFile[Dict[str, Moment]]):
    """`rows` has the wall clock, and `uptimes` a clock that does not jump. 1.0.0 kept no `uptimes`."""

    stem = "sightings"

    def decode(self, document: Dict[str, Any]) -> Dict[str, Moment]:
        now, uptimes = clock.now(), document.get("uptimes", {})
        moments = {uuid: now.at_wall(float(wall)) for uuid, wall in (document["rows"] if document else {}).items()}
        for uuid in moments.keys() & set(uptimes):
            moments[uuid] = moments[uuid]._replace(boot=str(uptimes[uuid][0]), uptime=float(uptimes[uuid][1]))
        if not all(0 <= moment.wall < 1 << 36 and math.isfinite(moment.uptime) for moment in moments.values()):
            raise ValueError("one of its times is no time")
        return moments

    def encode(self, content: Dict[str, Moment]) -> Dict[str, Any]:
        return {
            "rows": {uuid: moment.wall for uuid, moment in content.items()},
            "uptimes": {uuid: [moment.boot, moment.uptime] for uuid, moment in content.items()},
        }
