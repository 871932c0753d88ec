"""The other tests run on the ansible-core in .venv. These run the main job on the oldest and the newest."""

import pytest

from lab import tools
from lab.playbooks import playbook

ENDS = {
    "oldest": ("3.11", "ansible-core==2.15.*", "/opt/python3.6/bin/python"),
    "newest": ("3.13", "ansible-core>=2.22", "/usr/bin/python3"),
}


@pytest.mark.parametrize("end", ENDS)
def test_remediate_and_undo(network, here, end):
    controller_python, requirement, host_python = ENDS[end]
    options = {"program": tools.venv_with(requirement, tools.python(controller_python)) / "ansible-playbook"}
    hosts = [here.over_ssh(ansible_python_interpreter=host_python)]
    vm = network.boot(here).lose_device()
    leaked = here.flows_of(vm.ofport, vm.mac)

    assert playbook("audit", hosts, fail_when="totals.stale_flows", fails=True, **options).report["totals"][
        "stale_flows"
    ]
    run = playbook("remediate", hosts, "-e", "neutron_ovs_rewire=false", min_row_age=0, **options)

    assert (run.host(here)["status"], run.host(here)["agent"]["state"]) == ("clean", "running")
    assert run.host(here)["removed"] == {"flows": len(leaked), "rows": 1}
    assert "WARNING" not in run.output
    playbook("unpatch_agent", hosts, **options)
    playbook("restore", hosts, run_id=run.report["run_id"], **options)
    assert here.flows_of(vm.ofport, vm.mac) == leaked
    assert here.agent()["state"] == "missing"
