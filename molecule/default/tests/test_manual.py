"""Every command of the README and the quick start, as it stands there, against a real agent that has leaked."""

import json
import re

from lab.playbooks import QUICK, inventory_of, own_environment
from lab.repository import committed_copy
from lab.shell import REPO, run

# This test is part of the second, and `make test-all` runs the first.
WHOLE_LABS = ("make demo", "make test")
GROUPS = ("openvswitch", "neutron_openvswitch_agent", "compute", "network", "HOSTS")


def commands(page):
    blocks = re.findall(r"(?s)```sh\n(.*?)```", (REPO / page).read_text())
    return [line.partition("  #")[0].strip() for block in blocks for line in block.splitlines()]


def furnish(clone, host):
    inventory = inventory_of([host])["all"]
    variables = {
        **inventory["vars"],
        **inventory["hosts"][host.name],
        **{f"neutron_ovs_{k}": v for k, v in QUICK.items()},
    }
    for name in ("INVENTORY", "multinode"):
        (clone / name).write_text(json.dumps({group: {"hosts": {host.name: variables}} for group in GROUPS}))
    listing = {**{group: [host.name] for group in GROUPS}, "_meta": {"hostvars": {host.name: variables}}}
    script = clone / "inventory/dynamic_inventory.py"
    script.parent.mkdir()
    script.write_text(f"#!/usr/bin/env python3\nprint({json.dumps(listing)!r})\n")
    script.chmod(0o755)


def test_each_command_works(network, here, tmp_path):
    clone, lost = committed_copy(tmp_path / "clone"), network.boot(here).leak()
    furnish(clone, here)
    environment = {**own_environment(), "ANSIBLE_COLLECTIONS_PATH": str(tmp_path / "collections"), "PYTHONPATH": ""}
    [shown] = re.findall(r"(?s)```text\n(.*?)```", (REPO / "README.md").read_text())
    lines = dict.fromkeys(commands("README.md") + commands("docs/quickstart.md"))

    for line in (line for line in lines if line not in WHOLE_LABS):
        done = run("bash", "-c", line, cwd=clone, env=environment, check=False)
        if line.startswith("dist/"):
            assert (done.returncode, done.stdout[: len(shown)]) == (2, shown)
        else:
            assert not done.returncode, f"{line}\n{done.stdout[-4000:]}{done.stderr}"

    assert not here.flows_of(lost.ofport, lost.mac)
    assert not here.succeeds("command -v neutron-ovs")
