"""A month of nights on a real switch. Only the controller's clock is made up."""

import json

import jsonschema
import pytest

from lab.bridges import Port
from lab.fleets import audited, reported
from lab.modules import run_module
from lab.shell import REPO

START, DAY = 1_800_000_000, 86400
LEAKS = {2: 10, 3: 11, 9: 12, 16: 13, 23: 14}  # By night, the port that goes.
CLEANUPS, UNDO, AWAY = (5, 12, 19, 26), 13, (4, 5, 17)


@pytest.mark.slow
def test_a_month_of_leaks_cleanups_an_undo_and_a_host_that_is_sometimes_away(switch, tmp_path):
    ports = {number: Port.numbered(number) for number in LEAKS.values()}
    switch.with_agents_flows()
    for port in ports.values():
        switch.wire(port)
    schema, nights = json.loads((REPO / "docs/report.schema.json").read_text()), {}

    def report(night, hour, playbook, **results):
        return reported(tmp_path, results, START + night * DAY + hour * 3600, playbook, keep_days=14)

    for night in range(1, 31):
        if night in LEAKS:
            switch.vsctl("del-port", ports[LEAKS[night]].name)
        away = {"stale_audit_result": {"unreachable": True, "msg": "no route"}}
        far = away if night in AWAY else audited("stein-native-leaked")
        nights[night] = report(night, 0, "audit", near={"stale_audit_result": switch.audit()}, far=far)
        jsonschema.validate(nights[night], schema)
        if night in CLEANUPS:
            report(night, 1, "cleanup", near={"stale_cleanup_result": switch.clean(run_id=f"night{night}")})
        if night == UNDO:
            report(night, 1, "restore", near={"stale_restore_result": switch.restore("last")})

    def when(key):
        return {night: each["totals"][key] for night, each in nights.items() if each["totals"][key]}

    assert when("new") == {1: 3, **dict.fromkeys(LEAKS, 1)}
    assert when("back") == {14: 1}
    assert when("gone") == {6: 2, 13: 1, 20: 2, 27: 1}
    assert when("news").keys() == {1, *LEAKS, 4, 14, 17}
    assert {each["host"] for report in nights.values() for each in report["gone"]} == {"near"}
    assert [f["back_after"] for h in nights[14]["hosts"] for f in h["findings"] if f["trend"] == "back"] == ["night12"]
    assert {host["name"]: sum(host["leaks"]["days"]) for host in nights[14]["hosts"]} == {"near": 4, "far": 0}

    kept = [path.name.split("-")[1] for path in (tmp_path / "history").glob("*.jsonl")]
    assert [kept.count(playbook) for playbook in ("audit", "cleanup", "restore")] == [15, 4, 1]
    runs = run_module("report_history", directory=tmp_path, vm=ports[12].mac)["runs"]
    changes = [(run["run_id"], bool(run["undone_at"])) for run in runs if run["playbook"] == "cleanup"]
    assert changes == [("night12", True), ("night19", False)]
