"""The alert rules, fed by promtool with the metrics that the collection really writes."""

import json

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._state.watcher_record import WatcherState
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._watcher import record_keeper
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._report import metrics
from lab import tools
from lab.fleets import audited, built, give_a_home, read
from lab.shell import REPO, run


def textfile(recording, state, dropping=False):
    results = audited(recording, state=state)
    look = results["stale_audit_result"]
    look["observed_at"] = 0  # promtool's clock starts there.
    look["subjects"]["dropping_macs"] = look["subjects"]["steered_macs"] * (dropping is True)
    look["subjects"]["too_open_ids"] = ["firewall_drift:1"] if state == "too open" else []
    fleet = {"host": results, "home": audited("stein-healthy", 1)}
    if dropping == "black-holing":
        give_a_home(results, fleet["home"])
    return metrics.by_host(built(fleet), read(fleet))["host"]


def with_watcher(**state):
    return textfile("stein-healthy", "running") + "\n".join([*record_keeper.metrics(WatcherState(**state)), ""])


def test_promtool_accepts_the_metrics_and_no_label_names_a_port():
    text = textfile("stein-native-leaked", "missing", dropping=True)

    run(tools.promtool(), "check", "metrics", stdin=text)
    run(tools.promtool(), "check", "metrics", stdin=with_watcher())

    assert 'neutron_ovs_stale_entries{kind="flows"} 75' in text
    assert "fa:16" not in text


@pytest.mark.parametrize(
    ("host", "hours", "alerts"),
    [
        (("stein-healthy", "running"), 30, []),
        (("stein-healthy", "running"), 37, ["JobStopped"]),
        (("stein-healthy", "lost"), 1, ["FixLost"]),
        (("stein-healthy", "too open"), 1, ["TooOpen"]),
        (("stein-native-leaked", "missing"), 1, ["StaleEntries"]),
        (("stein-native-leaked", "missing", True), 1, ["DroppingTraffic", "HurtVms", "StaleEntries"]),
        (("stein-native-leaked", "missing", "black-holing"), 1, ["HurtVms", "StaleEntries"]),
        ({"alive_at": 3500}, 1, []),
        ({"alive_at": 0}, 1, []),
        ({"alive_at": 1}, 1, ["WatcherSilent"]),
        ({"alive_at": 3500, "halted": "harm"}, 1, ["WatcherHalted"]),
        ({"alive_at": 3500, "error": "no switch"}, 1, ["WatcherFailing"]),
        ({"alive_at": 3500, "waiting_ports": 105}, 1, ["WatcherBurst"]),
        ({"alive_at": 0, "waiting_ports": 105}, 1, []),
        (None, 37, ["NoMetrics"]),
    ],
)
def test_exactly_these_alerts_fire(tmp_path, host, hours, alerts):
    text = with_watcher(**host) if isinstance(host, dict) else textfile(*host) if host else ""
    samples = [line.rsplit(maxsplit=1) for line in text.splitlines() if not line.startswith("#")]
    firing = {
        "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
        "eval_time": f"{hours}h",
        "exp_samples": [{"labels": f'{{alertname="NeutronOvs{name}"}}', "value": 1} for name in alerts],
    }
    series = [{"series": name, "values": f"{value}+0x2400"} for name, value in samples]
    cases = [{"interval": "1m", "input_series": series, "promql_expr_test": [firing]}]
    (tmp_path / "test.yml").write_text(
        json.dumps({"rule_files": [str(REPO / "extras/prometheus/alerts.yml")], "tests": cases})
    )

    assert "SUCCESS" in run(tools.promtool(), "test", "rules", tmp_path / "test.yml").stdout
