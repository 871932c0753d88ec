"""What `install` keeps and changes. Its files go to a folder of the test's, and no switch or systemd is asked."""

import contextlib
import json
import types

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._command import configuration
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._install import install, unit
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._settings.groups import InstallSettings
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._system import systemd
from lab.modules import run_module

SPARED = ["fa:16:3e:00:00:01"]


@pytest.fixture
def config(tmp_path, monkeypatch):
    switch = types.SimpleNamespace(require_bridge=lambda: None)
    monkeypatch.setattr(install, "switch_of", lambda _settings: contextlib.nullcontext(switch))
    monkeypatch.setattr(install, "program", str.encode)
    monkeypatch.setattr(systemd, "is_running", lambda: False)
    monkeypatch.setattr(install, "UNIT_FILE", str(tmp_path / "unit"))
    monkeypatch.setattr(unit, "COMMAND", str(tmp_path / "command"))
    monkeypatch.setattr(configuration, "PATH", str(tmp_path / "config"))
    run_module("neutron_ovs_command", spare=SPARED, max_ports=5, textfile_dir="/srv/metrics", state_dir=tmp_path)
    return tmp_path / "config"


def stored(config):
    return json.loads(config.read_text())["settings"]


def test_what_is_not_named_stays(config):
    before = stored(config)

    assert not run_module("neutron_ovs_command")["changed"]
    run_module("neutron_ovs_command", keep_runs=3)

    assert before["spare"] == SPARED
    assert stored(config) == {**before, "keep_runs": 3}


def test_a_setting_that_is_named_as_its_default_or_as_empty_changes(config):
    run_module("neutron_ovs_command", spare=[], max_ports=100, textfile_dir="")

    assert stored(config) == {"state_dir": str(config.parent)}


@pytest.mark.parametrize("damage", [lambda text: text[:-9], lambda text: text.replace("max_ports", "max_port")])
def test_a_damaged_configuration_is_not_replaced(config, damage):
    config.write_text(damage(config.read_text()))

    assert str(config) in run_module("neutron_ovs_command", max_ports=7, fails=True)["msg"]
    assert SPARED[0] in config.read_text()


@pytest.mark.parametrize("mode", ["report", "clean"])
def test_the_watchers_mode_is_read_back_from_its_unit(mode):
    assert unit.mode_of(unit.text(InstallSettings({"watcher": mode, "state_dir": "/srv/a --clean"}))) == mode
