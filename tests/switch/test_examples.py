"""Every command of examples/README.md, with a real switch standing for the examples' hosts."""

import json
import re
import shutil

import pytest

from lab.playbooks import QUICK, inventory_of, own_environment
from lab.shell import REPO, run
from lab.stand_ins import neutron, neutron_port

HOST, LOST_MAC = "compute1.example.org", "fa:16:3e:fc:fb:0c"


@pytest.mark.slow
def test_each_example_works(switch, leaked, tmp_path):
    folder = shutil.copytree(REPO / "examples", tmp_path / "examples")
    quick = {f"neutron_ovs_{name}": value for name, value in QUICK.items()}
    inventory = inventory_of([switch])["all"]
    reach = {**inventory["vars"], **inventory["hosts"][switch.name], "ansible_host": switch.name}
    (folder / "lab.json").write_text(json.dumps({**reach, **quick}))
    (folder / "secrets.yml").write_text("vault_openstack_password: s3cr3t\n")
    *audits, own_play, nightly = re.findall(r"(?s)```sh\n(.*?)\n```", (folder / "README.md").read_text())

    def output_of(command, status=0):
        environment = {**own_environment(), "no_proxy": "*"}
        done = run("bash", "-c", f"{command} -e @lab.json --limit {HOST}", cwd=folder, env=environment, check=False)
        assert done.returncode == status, done.stdout[-4000:] + done.stderr
        return done.stdout

    def report(name):
        return json.loads((folder / f"neutron-ovs-report/{name}.json").read_text())

    with neutron([neutron_port("lost-port", LOST_MAC, "compute9")], password="s3cr3t") as cloud:
        credentials = folder / "neutron/group_vars/all.yml"
        credentials.write_text(re.sub(r"https://\S+", cloud["auth"]["auth_url"], credentials.read_text()))
        for command in audits:
            output_of(command)
            [host] = report("audit")["hosts"]
            [lost] = [finding for finding in host["findings"] if finding["macs"] == [LOST_MAC]]
            assert (host["name"], lost["verdict"]) == (HOST, "stale"), command
            assert lost["present_host"] == ("compute9" if "neutron/" in command else None), command

    assert "Removed 75 flows." in output_of(own_play)

    stale, foreign = "table=73,priority=80,reg5=99,actions=drop", "table=200,in_port=98,actions=drop"
    switch.add_flows([stale, foreign])
    assert "totals.needs_action" in output_of(nightly, status=2)
    assert report("cleanup")["hosts"][0]["removed"]["flows"] == 1
    assert report("audit")["hosts"][0]["held_reasons"]["unknown_shape"] == 1
    assert "nightly job" in json.dumps(report("cleanup"))
