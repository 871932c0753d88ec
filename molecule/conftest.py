import pytest

from lab.cloud import Neutron
from lab.host import Host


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
