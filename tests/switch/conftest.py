import os

import pytest

from lab.recordings import Recording
from lab.serverless.host import serverless_host
from lab.switch import switch_host


@pytest.fixture(scope="session")
def running_switch():
    with switch_host(f"novs-switch-{os.getpid()}") as host:
        yield host


@pytest.fixture
def switch(running_switch):
    return running_switch.reset()


@pytest.fixture
def leaked(switch):
    """Three lost ports and 75 stale flows."""
    return Recording("stein-native-leaked").load(switch)


@pytest.fixture(scope="module")  # Its agent costs CPU even when idle.
def serverless():
    with serverless_host() as host:
        yield host
