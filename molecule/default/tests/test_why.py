"""One black-holed VM, asked about by its names, with no help from Neutron."""

import pytest

from lab.playbooks import playbook


@pytest.fixture
def black_hole(network, here, there):
    neighbour, vm = network.boot(here), network.boot(here)
    moved = vm.leak().move_to(there).finish_booting()
    assert not neighbour.reaches(moved)
    return neighbour, moved


def test_why_names_the_host_that_captures_an_ip_and_only_takes_the_same_name(black_hole, here, there):
    neighbour, moved = black_hole

    run = playbook("why", [here, there], vm=moved.ip)

    assert f"\nBROKEN on {here.name}: Flows here capture {moved.mac}" in run.output
    assert "a port that does not exist" in run.report["cause"]
    assert f"cleanup --limit {here.name}" in run.report["cure"]
    assert len(run.report["lines"]) <= 24
    assert playbook("cleanup", [here, there], only=moved.ip).host(here)["removed"]["flows"] > 30
    assert neighbour.reaches(moved)
    assert there.why(moved.ip)["verdict"] == "fine"


@pytest.mark.slow
def test_the_other_names_with_and_without_neutron(black_hole, neutron, here, there):
    _neighbour, moved = black_hole

    assert playbook("why", [here], vm=moved.ip, environment=neutron.credentials).report["host"] == here.name
    assert "No such VM" in playbook("why", [here], vm=moved.ip, fails=True).output
    assert not playbook("cleanup", [here, there], spare=moved.instance).changed
    run = playbook("audit", [here, there], only=f"instance-{moved.instance[:8]},203.0.113.9")

    assert [vm["mac"] for vm in run.report["hurt_vms"]] == [moved.mac]
    assert run.report["unmatched"] == ["203.0.113.9"]
    assert "No such VM" in run.output
