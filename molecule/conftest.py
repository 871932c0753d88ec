import pytest

from lab.cloud import Neutron
from lab.host import Host
from lab.tools import CACHE


def pytest_runtest_logreport(report):
    """Notes each failure for `make`, which repeats it at the end."""
    if report.failed:
        lines = report.longreprtext.splitlines()
        gist = [line for line in lines if line.startswith((">", "E "))][:6]
        CACHE.mkdir(exist_ok=True)
        with (CACHE / "failures.txt").open("a") as failures:
            failures.writelines(f"{line[:300]}\n" for line in [f"FAILED {report.nodeid}", *gist, lines[-1]])


@pytest.fixture(scope="session")
def here():
    return Host("novs-compute1")


@pytest.fixture(scope="session")
def there():
    return Host("novs-compute2")


@pytest.fixture
def clouds():
    """Gives the Neutron server of a release, and tidies up after the VMs that were made through it."""
    opened = {}
    yield lambda release: opened.setdefault(release, Neutron(release))
    for neutron in opened.values():
        neutron.tidy()


@pytest.fixture
def neutron(clouds):
    return clouds(14)


@pytest.fixture
def network(neutron):
    return neutron.network()
