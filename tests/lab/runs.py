"""Runs of Ansible that need no host."""

import json

from .playbooks import own_environment
from .shell import run

# No module can reach these, so a run that should have stopped changes nothing.
OUT_OF_REACH = {"ansible_connection": "ssh", "ansible_ssh_common_args": "-o ProxyCommand=false"}


def played(command, folder, fails=False, **environment):
    done = run(*command, cwd=folder, env={**own_environment(), "no_proxy": "*", **environment}, check=False)
    assert bool(done.returncode) == fails, done.stdout[-4000:] + done.stderr
    return done.stdout + done.stderr


def refused(playbook, folder, *arguments, variables=(), **environment):
    """The output of a playbook that fails before it tries its host. `variables` are the inventory's."""
    (folder / "hosts.json").write_text(json.dumps({"all": {"hosts": {"hv1": {**OUT_OF_REACH, **dict(variables)}}}}))
    command = ["ansible-playbook", "-i", "hosts.json", f"fleetops.neutron_ovs.{playbook}", *arguments]
    output = played(command, folder, fails=True, **environment)
    assert "UNREACHABLE" not in output, output
    return output


def written(folder):
    """The names and the text of all that runs have left in a report folder."""
    return "".join(f"{path}{path.read_text() if path.is_file() else ''}" for path in folder.rglob("*"))
