"""A live AWX, and three real switches that it reaches through SSH and sudo."""

import contextlib
import json
import os
import re
import sysconfig

import pytest

from lab import awx as lab_awx
from lab.host import ssh_key
from lab.playbooks import QUICK, own_environment
from lab.recordings import Recording
from lab.repository import committed_copy
from lab.shell import run
from lab.switch import switch_host

PAGER = {"url": "http://127.0.0.1:8099/", "http_method": "POST", "headers": {}, "username": "", "password": ""}


@pytest.fixture(scope="session")
def network():
    name = f"novs-awx-{os.getpid()}"
    run("docker", "network", "create", "--internal", name)
    yield name
    run("docker", "network", "rm", name)


@pytest.fixture(scope="session")
def switches(network):
    with contextlib.ExitStack() as stack:
        hosts = [stack.enter_context(switch_host(f"{network}-hv{n}", network=network)) for n in (1, 2, 3)]
        for host in hosts:
            host.over_ssh()
            host.sh("/usr/sbin/sshd -o UsePAM=no")
        yield hosts


@pytest.fixture
def hosts(switches):
    """Each is healthy."""
    for host in switches:
        Recording("stein-healthy").load(host.reset())
    return switches


def furnish(awx, organization, switches):
    """What an operator has before the set-up."""
    own = {"organization": awx.call("organizations/", {"name": organization})["id"]}
    inventory = awx.call("inventories/", {**own, "name": "Hypervisors"})["id"]
    for number, host in enumerate(switches, 1):
        variables = {
            "ansible_host": host.name,
            "ansible_python_interpreter": "/usr/bin/python3",
            "ansible_pipelining": True,
        }
        awx.call("hosts/", {"name": f"hv{number}", "inventory": inventory, "variables": json.dumps(variables)})
    kinds = {each["namespace"]: each["id"] for each in awx.all("credential_types/")}
    login = {"username": "ops", "ssh_key_data": ssh_key().read_text()}
    registry = {"host": "registry.example.org", "username": "robot", "password": "lab"}
    awx.call("credentials/", {**own, "name": "SSH", "credential_type": kinds["ssh"], "inputs": login})
    awx.call("credentials/", {**own, "name": "Registry", "credential_type": kinds["registry"], "inputs": registry})
    pager = {"name": "Pager", "notification_type": "webhook", "notification_configuration": PAGER}
    awx.call("notification_templates/", {**own, **pager})


@pytest.fixture(scope="session")
def awx(network, switches, tmp_path_factory):
    with lab_awx.running(network) as server:
        run("docker", "cp", committed_copy(tmp_path_factory.mktemp("project")), f"{server.host.name}:/srv/project")
        server.host.sh("git -C /srv/project branch -M main")
        for organization in ("Default", "West"):
            furnish(server, organization, switches)
        server.call("users/", {"username": "approver", "password": "lab-approver"})
        yield server


@pytest.fixture(scope="session")
def set_up(awx, tmp_path_factory):
    def play(*arguments, fails=False, program="ansible-playbook", typed="", **settings):
        """Returns its output, and how many tasks changed something."""
        wishes = {
            "image": "registry.example.org/neutron-ovs-ee:1",
            "scm_url": "file:///srv/project",
            "inventory": "Hypervisors",
            "credentials": ["SSH"],
            "notifications": ["Pager"],
            "approvers": ["approver"],
            "rrule": "DTSTART;TZID=UTC:20990101T020000 RRULE:FREQ=DAILY;INTERVAL=1",
            "extra_vars": {"neutron_ovs_report_host": "hv1", **{f"neutron_ovs_{k}": v for k, v in QUICK.items()}},
            **settings,
        }
        folder, environment = tmp_path_factory.mktemp("setup"), own_environment()
        lines = [f"neutron_ovs_awx_{name}: {json.dumps(value)}" for name, value in wishes.items() if value is not None]
        (folder / "awx.yml").write_text("\n".join([*lines, typed]))
        environment = {
            key: value for key, value in environment.items() if not key.startswith(("CONTROLLER_", "TOWER_"))
        }
        environment["ANSIBLE_COLLECTIONS_PATH"] += os.pathsep + sysconfig.get_path("purelib")
        environment.update(CONTROLLER_HOST=awx.url, CONTROLLER_OAUTH_TOKEN=awx.authorization.split()[1], no_proxy="*")
        command = [program, "fleetops.neutron_ovs.awx_setup", "-e", "@awx.yml", *arguments]
        done = run(*command, cwd=folder, env=environment, check=False)
        output = done.stdout + done.stderr
        assert bool(done.returncode) == fails, output[-5000:]
        return output, int(re.search(r"changed=(\d+)", output).group(1))

    return play
