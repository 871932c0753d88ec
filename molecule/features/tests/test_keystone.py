"""Credentials as operators have them. Whatever they may see, a port that exists never reads as gone."""

import json

import pytest

from lab.cloud import Vm
from lab.keystone import clouds_file, keystone
from lab.playbooks import playbook

AGENTS_ONLY = [{"service": "network", "method": "GET", "path": "/v2.0/agents"}]


@pytest.fixture(scope="module")
def service():
    with keystone(14, 29) as running:
        yield running


@pytest.fixture(scope="module")
def credentials(service):
    admin = service.password("admin", project_name="admin")
    return {
        "a password": admin,
        "a wrong password": {**admin, "auth": {**admin["auth"], "password": "s3cret-typo"}},
        "an application credential": service.application_credential("whole"),
        "a reader's application credential": service.application_credential("reads", roles=[{"name": "reader"}]),
        "an application credential for agents": service.application_credential("agents", access_rules=AGENTS_ONLY),
        "the system's admin": service.password("admin", system_scope="all"),
        "the system's reader": service.password("reader", system_scope="all"),
        "a reader": service.password("reader", project_name="admin"),
        "a member": service.password("member", project_name="admin"),
    }


@pytest.fixture
def audit(clouds, credentials, here, there, tmp_path):
    """Audits rows of another project's ports: one deleted, and more than two pages that Neutron expects."""

    def with_credentials(release, name, **settings):
        neutron, host = clouds(release), {14: here, 29: there}[release]
        network = neutron.network()
        deleted, *expected = (Vm(neutron, network.port(host), host).add_row() for _ in range(6))
        neutron.call("DELETE", f"ports/{deleted.id}")
        environment = clouds_file(tmp_path, release, credentials[name])
        run = playbook("audit", [host], "-vvvv", environment=environment, cloud="lab", min_row_age=0, **settings)
        assert "s3cret" not in run.output + json.dumps(run.report) + host.sh("journalctl --no-pager")
        rows = {each["port_name"]: each for each in run.host(host)["findings"] if each["kind"] == "row"}
        return rows[deleted.tap], {rows[vm.tap]["reason_code"] for vm in expected}

    return with_credentials


@pytest.mark.parametrize(
    ("release", "name"),
    [
        (14, "a password"),
        (29, "a password"),
        (14, "an application credential"),
        (29, "an application credential"),
        (14, "the system's admin"),
    ],
)
def test_an_admin_is_a_witness(audit, release, name):
    deleted, others = audit(release, name)

    assert (deleted["reason_code"], others) == ("port_gone", {"expected_here"}), deleted["reason"]


@pytest.mark.parametrize(
    ("release", "name", "admin_role", "reason"),
    [
        (14, "a wrong password", "admin", "Unauthorized"),
        (14, "a member", "admin", "lack the role admin"),
        (29, "a reader", "admin", "lack the role admin"),
        (29, "a reader's application credential", "admin", "lack the role admin"),
        (29, "an application credential for agents", "admin", "HTTP 401"),
        (29, "the system's admin", "admin", "scoped to a project"),
        (14, "a reader", "reader", "shows no agent"),
        (29, "a reader", "reader", "shows no agent"),
        (29, "the system's reader", "reader", "scoped to a project"),
    ],
)
def test_other_credentials_hold_every_row_and_say_why(audit, release, name, admin_role, reason):
    deleted, others = audit(release, name, admin_role=admin_role)

    assert others | {deleted["reason_code"]} == {"neutron_unavailable"}
    assert reason in deleted["reason"]


def test_the_target_of_a_migration_is_expected_on_a_current_release(clouds, service, credentials, there, tmp_path):
    neutron, nova = clouds(29), service.connect("service", region_name="neutron-29")
    target = Vm(neutron, neutron.network().port(there, **{"binding:host_id": "elsewhere"}), there).add_row()
    environment = clouds_file(tmp_path, 29, credentials["a password"])

    def reason():
        [row] = playbook("audit", [there], environment=environment, cloud="lab").host(there)["findings"]
        return row["reason_code"]

    assert reason() == "bound_elsewhere"
    nova.network.post(f"ports/{target.id}/bindings", json={"binding": {"host": there.neutron_name}}, raise_exc=True)
    assert reason() == "expected_here"
