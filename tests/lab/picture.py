"""Makes docs/report.png: the report of a made-up fleet, audited on simulated hosts and shown in Chromium.

Run `PYTHONPATH=tests:playbooks/collections .venv/bin/python -m lab.picture`.
"""

import tempfile
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from . import tools
from .fleets import AGENT, page_of, reported
from .shell import REPO
from .simulated.faults import SCENES
from .simulated.host import Host
from .simulated.seams import connect

# By host: each VM's number and name, and the fault that befalls it. shop-web-2 has moved to compute02.
FLEET = {
    "compute01": [(21, "shop-web-2", "dead_ofport"), (25, "old-test", "dead_ofport")],
    "compute02": [(21, "shop-web-2", None)],
    "compute03": [(22, "billing-db", "no_tag")],
    "compute04": [(23, "ci-runner-7", "wrong_vlan")],
    "compute05": [(24, "mail-relay", "agent_not_running")],
    "compute06": [(26, "wiki", "vm_stopped")],
    "compute07": [],
}


def _audited(folder, vms):
    folder.mkdir()
    host = Host(folder)
    with pytest.MonkeyPatch.context() as patch:
        connect(host, patch.setattr)
        for number, name, fault in vms:
            vm = host.boot(number)
            host.libvirt.describe(vm, name, f"192.0.2.{number}")
            if fault:
                SCENES[fault].fault(host, vm)
        result = host.audit()
    state = "missing" if result["summary"]["stale_flows"] else "running"
    agent = {**AGENT, "running": host.agent.is_running, "state": state, "fixes": {}}
    return {"stale_audit_result": {**result, "agent": agent}}


def varied_fleet(folder):
    away = {"unreachable": True, "msg": "ssh: connect to host compute08 port 22: No route to host"}
    hosts = {name: _audited(folder / name, vms) for name, vms in FLEET.items()}
    return {**hosts, "compute08": {"stale_audit_result": away}}


def main():
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder = Path(name)
        page = playwright.chromium.launch(executable_path=tools.chromium()).new_page()
        page.goto(page_of(folder, reported(folder, varied_fleet(folder), at=1_800_000_000)))
        page.click("#hosts summary:has-text('compute03')")
        page.screenshot(path=REPO / "docs/report.png", full_page=True)


if __name__ == "__main__":
    main()
