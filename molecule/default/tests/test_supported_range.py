"""The other tests run on the ansible-core in .venv. These run the main job on the oldest and the newest."""

import json

import pytest

from lab import tools
from lab.playbooks import playbook

HOST_PYTHON = {"oldest": "/opt/python3.6/bin/python", "newest": "/usr/bin/python3"}


@pytest.mark.slow
@pytest.mark.parametrize("end", ["oldest", "newest"])
def test_remediate_and_undo(network, here, end, tmp_path):
    options = {"program": tools.ansible_playbook(end)}
    hosts = [here.over_ssh(ansible_python_interpreter=HOST_PYTHON[end])]
    network.boot(here)  # An agent restarted with no port puts off its sweep, which would then take the restored flows.
    vm = network.boot(here).lose_device()
    leaked = here.flows_of(vm.ofport, vm.mac)

    audit = playbook("audit", hosts, fail_when="totals.stale_flows", fails=True, min_row_age=0, **options)
    (tmp_path / "audit.json").write_text(json.dumps(audit.report))
    approval = {"approved_from": str(tmp_path / "audit.json"), "min_row_age": 0}
    run = playbook("remediate", hosts, "-e", "neutron_ovs_rewire=false", **approval, **options)

    assert (run.host(here)["status"], run.host(here)["agent"]["state"]) == ("clean", "running")
    assert run.host(here)["removed"] == {"flows": len(leaked), "rows": 1}
    assert "WARNING" not in run.output
    playbook("unpatch_agent", hosts, **options)
    playbook("restore", hosts, run_id=run.report["run_id"], **options)
    here.settle()
    assert here.flows_of(vm.ofport, vm.mac) == leaked
    assert here.agent()["state"] == "missing"
