"""The agent as release 1.1.0 fixed it. That release's own keeper makes the edit."""

import base64
import json

from .host import STATE_DIR
from .shell import REPO

KEEPER = REPO / "tests/data/released/keep-fixed-1.1.0.pyz"
RECORD = json.dumps({"version": 1, "applied": ["lost_removal", "lp1992109", "skipped_port", "vacated_number"]})
HARMFUL_MARKER = "# fleetops.neutron_ovs: vacated_number\n"


def put_into(host):
    """Edits the file, and restarts nothing."""
    host.module("neutron_agent_patch", state="absent")
    host.write(f"{STATE_DIR}/agent/fixes.json", RECORD)
    host.sh("base64 -d > /tmp/keep-fixed.pyz", stdin=base64.b64encode(KEEPER.read_bytes()).decode())
    said = host.sh(f"python3 /tmp/keep-fixed.pyz {STATE_DIR} unused {host.agent()['site_packages']}")
    assert "vacated_number was put back" in said
