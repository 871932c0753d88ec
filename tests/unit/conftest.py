import pytest

from lab.simulated.host import Host
from lab.simulated.seams import connect


@pytest.fixture
def host(tmp_path, monkeypatch):
    """A healthy compute node in memory, on which modules run with no command, no process and no waiting."""
    simulated = Host(tmp_path)
    connect(simulated, monkeypatch.setattr)
    with simulated.open_files:
        yield simulated
