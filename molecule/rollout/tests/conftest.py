import pytest

from lab.host import STATE_DIR, STEIN_SOURCE, Host


@pytest.fixture
def trio(here, there):
    """Three unpatched 14.0.0 hosts, left so for the next test."""
    hosts = [here, there, Host("novs-compute3")]
    for host in hosts:
        host.wait_for_sync()
    original = here.sh(f"cat {STEIN_SOURCE}")
    yield hosts
    for host in hosts:
        agent = host.agent()
        if agent["state"] != "missing" or agent["source_changed"] or not agent["synced"]:
            host.sh(f"cat > {STEIN_SOURCE}; rm -rf {STATE_DIR}/agent", stdin=original)
            host.restart_agent()
