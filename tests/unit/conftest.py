import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._sosreport import replay
from lab.simulated.host import Host
from lab.simulated.seams import connect


@pytest.fixture
def host(tmp_path, monkeypatch):
    """A healthy compute node in memory, on which modules run with no command, no process and no waiting."""
    simulated = Host(tmp_path)
    connect(simulated, monkeypatch.setattr)
    with simulated.open_files:
        yield simulated


@pytest.fixture(autouse=True)
def without_open_vswitch(monkeypatch):
    """So that a recording gets the same answer on every machine. tests/switch replays them."""
    monkeypatch.setattr(replay, "PROGRAMS", ("no-ovs-vswitchd",))
