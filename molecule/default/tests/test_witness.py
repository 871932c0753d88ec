"""Neutron's real API as evidence."""

import shlex
import socket

import pytest

from lab.cloud import PROJECT, Vm
from lab.domains import running
from lab.playbooks import playbook
from lab.shell import wait_for


def row_of(run, host, vm):
    return next(f for f in run.host(host)["findings"] if f["kind"] == "row" and f["port_name"] == vm.tap)


def test_neutron_shortens_the_wait_or_holds_at_any_age(neutron, network, here, there):
    deleted, moved, target, old_style_target, bound_here = (
        Vm(neutron, network.port(host), here).add_row() for host in (here, there, there, there, here)
    )
    neutron.call("DELETE", f"ports/{deleted.id}")
    neutron.create("binding", f"ports/{target.id}/bindings", host=here.neutron_name)
    neutron.update_port(old_style_target.port, **{"binding:profile": {"migrating_to": here.neutron_name}})
    assert here.audit(min_row_age=0)["summary"]["stale_rows"] == 5

    first = playbook("cleanup", [here], environment=neutron.credentials)
    ageless = playbook("cleanup", [here], environment=neutron.credentials, min_row_age=0)

    assert [row_of(first, here, vm)["reason_code"] for vm in (deleted, moved)] == ["port_gone", "bound_elsewhere"]
    assert not {deleted.tap, moved.tap} & here.rows()
    for vm in (target, old_style_target, bound_here):
        assert row_of(ageless, here, vm)["reason_code"] == "expected_here"
        assert vm.tap in here.rows()


@pytest.mark.slow
def test_a_black_holed_vm_is_found_by_its_instance_id_without_auditing_its_new_host(neutron, network, here, there):
    network.boot(here).leak()
    vm = network.boot(here).leak()
    vm.move_to(there)

    run = playbook("audit", [here], environment=neutron.credentials, only=[vm.instance])

    assert len(run.host(here)["findings"]) == 1
    [hurt] = run.report["hurt_vms"]
    assert (hurt["port_id"], hurt["instance_id"], hurt["project_id"]) == (vm.id, vm.instance, PROJECT)
    assert (hurt["flows_on"], hurt["lives_on"]) == (here.name, there.neutron_name)


@pytest.mark.slow
def test_an_api_that_is_down_holds_rows_but_not_flows(neutron, network, here):
    leaked, orphan = network.boot(here).leak(), Vm(neutron, network.port(here), here).add_row()
    neutron.call("DELETE", f"ports/{orphan.id}")

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        down = {**neutron.credentials, "OS_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        run = playbook("cleanup", [here], environment=down, min_row_age=0)

    assert row_of(run, here, orphan)["reason_code"] == "neutron_unavailable"
    assert orphan.tap in here.rows()
    assert not here.flows_of(leaked.ofport, leaked.mac)
    assert "Neutron's API gave no usable answer, so rows are held: ConnectFailure" in run.output


@pytest.mark.slow
def test_a_vm_whose_port_is_bound_to_another_host_is_found_and_cured(neutron, network, here, there):
    neighbour, vm = network.boot(here), network.boot(here)
    neighbour.wait_to_reach(vm)
    vm.finish_booting()
    neutron.wait_for_agents(there)
    with running(vm):
        neutron.update_port(vm.port, **{"binding:host_id": there.neutron_name})
        wait_for("the agent to drop the port", lambda: not neighbour.reaches(vm, 1))

        [finding] = playbook("audit", [here], environment=neutron.credentials).host(here)["findings"]
        why = playbook("why", [here], environment=neutron.credentials, vm=vm.mac).report

        assert (finding["reason_code"], why["cause"]) == ("bound_to_other_host", finding["reason"])
        *command, host, port = shlex.split(finding["cure"])
        assert command == ["openstack", "port", "set", "--host"]
        neutron.call("PUT", f"ports/{port}", {"port": {"binding:host_id": host}})  # As that command does.
        neighbour.wait_to_reach(vm)
        assert playbook("audit", [here], environment=neutron.credentials).host(here)["findings"] == []
