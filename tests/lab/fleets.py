"""Results for a made-up fleet, from the real module on the recordings."""

import functools
import json
import uuid
from unittest import mock

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._base.json_form import to_json
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._history import keeping
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._report import document, files, history, registered
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._report.commands import Commands

from .modules import run_module
from .recordings import FOLDER
from .shell import REPO

AGENT = {"found": True, "running": True, "release": "14.0.0", "layout": "venv", "observed_at": 1.0}


@functools.cache
def _audit(recording):
    result = run_module("ovs_sosreport_info", path=FOLDER / recording)
    del result["invocation"]
    return json.dumps({**result, "notes": []})


def audited(recording, number=0, state="missing"):
    """One host's registered variables. Hosts of different numbers share no MAC."""
    result = json.loads(
        _audit(recording).replace("fa:16:3e", f"fa:{0x16 + (number >> 8):02x}:{(0x3E + number) & 255:02x}")
    )
    agent = {**AGENT, "state": state, "fixes": {"lp1992109": {"state": state}}}
    return {"stale_audit_result": {**result, "agent": agent}}


def give_a_home(lost_on, home):
    """Makes a MAC that is stale on one host live on another. Returns its port."""
    look, port = home["stale_audit_result"], home["stale_audit_result"]["live_ports"][0]
    port["mac"] = lost_on["stale_audit_result"]["subjects"]["steered_macs"][0]
    port["instance_id"] = str(uuid.uuid5(uuid.NAMESPACE_OID, port["mac"]))
    look["live_macs"].append(port["mac"])
    return port


def fleet(size):
    """Every fifth host leaks, and one of its VMs lives on the next."""
    leaks = ("stein-native-leaked", "stein-ofport-reused", "neutron29-native-leaked")
    hosts = {}
    for number in range(size):
        leaking = number % 5 == 0
        name = f"compute{number:04d}"
        hosts[name] = audited(
            leaks[number % 3] if leaking else "stein-healthy", number, "missing" if leaking else "running"
        )
        if number % 5 == 1:
            give_a_home(hosts[f"compute{number - 1:04d}"], hosts[name])
    return hosts


def replay(folder, results, name="hosts", **settings):
    """The command that runs the report's plays on hosts which have these results already."""
    inventory = folder / f"{name}.json"
    inventory.write_text(json.dumps({"all": {"hosts": results, "vars": {"ansible_connection": "local"}}}))
    variables = {f"neutron_ovs_{key}": value for key, value in {"report_dir": str(folder), **settings}.items()}
    return ["ansible-playbook", "-i", inventory, REPO / "playbooks/plays/report.yml", "-e", json.dumps(variables)]


def read(results):
    return {name: registered.HostResults(own, check_mode=False, stopped=False) for name, own in results.items()}


def built(results, playbook="audit", **scope):
    return document.with_commands(
        document.build(read(results), playbook, False, "", document.Scope(**scope)), Commands()
    )


def reported(folder, results, at, playbook="audit", keep_days=90, **scope):
    """The JSON report of a run at that moment, which joins the folder's history."""
    with mock.patch("time.time", return_value=at):
        report = built(results, playbook, **scope)
    warnings = []
    past = keeping.keep(str(folder), history.record_of(report, read(results)), keep_days, warnings)
    assert not warnings
    return to_json(history.with_trends(report, past))


def page_of(folder, report):
    """Writes the page of a JSON report, and returns its address."""
    return "file://" + files.write(folder, "audit", {"html": files.as_html(json.dumps(report))})[0]
