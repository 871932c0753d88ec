"""One lab container."""

import contextlib
import json
import re
import shlex
import subprocess
from pathlib import Path

import ansible
import yaml

from .engine import require
from .remote_shell import run_in
from .shell import REPO, run, wait_for

PLUGINS = "/opt/lab/ansible_collections/fleetops/neutron_ovs"
STATE_DIR = "/var/lib/neutron-ovs-remediation"
AGENT_UNIT = "neutron-openvswitch-agent"
AGENT_FILE = "neutron/plugins/ml2/drivers/openvswitch/agent/ovs_neutron_agent.py"
STEIN = "/openstack/venvs/neutron-14/lib/python3.6/site-packages"
STEIN_SOURCE = f"{STEIN}/{AGENT_FILE}"
NUDGE = "ovs-vsctl set Open_vSwitch . external_ids:nudge=$(date +%s%N)"


def ssh_key():
    require("ssh", "openssh-client")
    key = REPO / ".cache" / "lab-key"
    if not key.exists():
        key.parent.mkdir(exist_ok=True)
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    return key


def address_of(name, network="novs-management"):
    template = '{{(index .NetworkSettings.Networks "' + network + '").IPAddress}}'
    return run("docker", "inspect", "-f", template, name).stdout.strip()


class Host:
    virsh = "virsh"

    def __init__(self, name, tools=None, **variables):
        self.name = name
        self.neutron_name = f"hv-{name}"
        self.tools = tools or name  # The container that has the OVS tools.
        self.variables = variables  # For the inventory.
        self._has_modules = False

    def command(self, *argv):
        """What runs `argv` on this host, as root."""
        return ["docker", "exec", "-i", "-u", "root", self.name, *argv]

    def sh(self, script, stdin=None, check=True, tools=False):
        where = Host(self.tools) if tools and self.tools != self.name else self
        status, output, errors = run_in(where, script, stdin or "")
        if check and status:
            raise RuntimeError(f"{script} exited {status}:\n{output[-3000:]}{errors[-3000:]}")
        return output

    def succeeds(self, script):
        return run_in(self, script)[0] == 0

    def write(self, path, text, mode="644"):
        self.sh(f"mkdir -p $(dirname {path}); cat > {path}; chmod {mode} {path}", stdin=text)

    def over_ssh(self, **variables):
        """This host, reached as a user with sudo through real SSH, and through no network."""
        key = ssh_key()
        self.sh("id ops || useradd -m -p '*' ops; mkdir -p /run/sshd; rm -f /run/nologin")
        self.write("/etc/sudoers.d/ops", "ops ALL=(ALL) NOPASSWD: ALL\n")
        self.write("/home/ops/.ssh/authorized_keys", key.with_suffix(".pub").read_text())
        proxy = f"-F /dev/null -o ProxyCommand='docker exec -i {self.name} /usr/sbin/sshd -i -o UsePAM=no'"
        ssh = {
            "ansible_connection": "ssh",
            "ansible_host": self.name,
            "ansible_user": "ops",
            "ansible_ssh_private_key_file": str(key),
            "ansible_ssh_args": "-o ControlMaster=auto -o ControlPersist=10s",
            "ansible_ssh_common_args": f"{proxy} -o UserKnownHostsFile=/dev/null -o StrictHostKeyChecking=no",
        }
        return type(self)(self.name, self.tools, **ssh, **variables)

    def vsctl(self, *words):
        return self.sh(shlex.join(["ovs-vsctl", "--timeout=60", *map(str, words)]), tools=True).strip()

    def flows(self, selector=""):
        dump = self.sh(f"ovs-ofctl -O OpenFlow13 --no-stats --no-names dump-flows br-int {selector}", tools=True)
        return {line.strip() for line in dump.splitlines()}

    def flows_of(self, ofport, mac="no mac"):
        names = re.compile(rf"(reg5={ofport:#x}|in_port={ofport}|output:{ofport}|{ofport:#x}->reg5)\b|{mac}")
        return {flow for flow in self.flows() if names.search(flow)}

    def add_flows(self, flows, protocol="OpenFlow13"):
        self.sh(f"ovs-ofctl -O {protocol} add-flows br-int -", stdin="\n".join(flows) + "\n", tools=True)

    def rows(self):
        return set(self.vsctl("list-ports", "br-int").split())

    def ofport(self, name):
        """Negative while the port has no number, or no row."""
        return int(self.vsctl("--if-exists", "get", "Interface", name, "ofport").strip("[]") or -2)

    def agent_pid(self):
        return self.sh("pgrep -of 'bin/neutron-openvswitch-agen[t] '", check=False).strip()

    def nudge_agent(self):
        """An ofport change alone does not wake the Stein agent; a port that comes and goes does."""
        self.sh(
            "ovs-vsctl add-port br-int nudge$$ -- set Interface nudge$$ type=internal; ovs-vsctl del-port nudge$$",
            tools=True,
        )

    def agent(self, **arguments):
        return self.module("neutron_agent_info", **arguments)

    def wait_for_sync(self):
        wait_for(f"the agent of {self.name} to sync", lambda: self.agent().get("synced"), timeout=180)

    def nudge_switch(self):
        """Has ovs-vswitchd look for devices again, and waits for it."""
        self.sh(NUDGE, tools=True)

    def restart_agent(self):
        self.module("neutron_agent_restart")

    def state(self):
        """All that a run which changes nothing must leave as it is."""
        return self.flows(), self.rows(), self.agent_pid(), self.sh(f"find {STATE_DIR} -type f", check=False)

    def settle(self, seconds=2):
        """Waits until the agent has stopped changing flows."""
        last = [None]

        def unchanged():
            self.sh(f"sleep {seconds}")
            last.append(self.flows())
            return last[-1] == last[-2]

        last.append(self.flows())
        wait_for(f"the flows of {self.name} to settle", unchanged)

    def install_modules(self):
        sources = (
            (REPO, "plugins", PLUGINS),
            (Path(ansible.__file__).parents[1], "ansible/module_utils", "/opt/lab"),
        )
        for root, folder, target in sources:
            archive = subprocess.run(
                ["tar", "-C", root, "--exclude=__pycache__", "-c", folder], capture_output=True, check=True
            )
            script = f"rm -rf {target}/{folder}; mkdir -p {target}; tar -C {target} -x"
            subprocess.run(self.command("sh", "-c", script), input=archive.stdout, check=True)
        self.sh("touch /opt/lab/ansible/__init__.py")
        self._has_modules = True

    def module_command(self, name, check=False, diff=False, **arguments):
        """A shell command that runs a module without Ansible's start-up."""
        if not self._has_modules:
            self.install_modules()
        payload = {"ANSIBLE_MODULE_ARGS": {**arguments, "_ansible_check_mode": check, "_ansible_diff": diff}}
        module = f"ansible_collections.fleetops.neutron_ovs.plugins.modules.{name}"
        return f"PYTHONPATH=/opt/lab python3 -m {module} <<< {shlex.quote(json.dumps(payload))}"

    def module(self, name, fails=False, before="", **arguments):
        output = self.sh(f"{before}\n{self.module_command(name, **arguments)} 2>&1", check=False)
        assert output.lstrip().startswith("{"), output
        result = json.loads(output)
        assert fails is None or bool(result.get("failed")) == fails, (result.get("msg"), result)
        return result

    def audit(self, **arguments):
        return self.module("ovs_stale_info", **{"settle_seconds": 0, "for_neutron": True, **arguments})

    def clean(self, **arguments):
        return self.module("ovs_stale", **{"settle_seconds": 0, "rescue_seconds": 0, **arguments})

    def why(self, vm, **arguments):
        return self.module("ovs_why_info", **{"settle_seconds": 0, "vm": vm, **arguments})

    def alarms(self, **arguments):
        """By reason."""
        return {f["reason_code"]: f for f in self.audit(**arguments)["findings"] if f["needs_action"]}

    def rescuers(self):
        """The processes that wait for a VM to come for a removed row."""
        return self.sh("pgrep -f 'rescue-br-int[.]pyz'", check=False).split()

    def end_rescuer(self):
        self.sh(f"rm -f {STATE_DIR}/rescue-*.pyz")
        wait_for("the rescuer to end", lambda: not self.rescuers())

    def restore(self, run_id, **arguments):
        return self.module("ovs_stale_restore", run_id=run_id, **arguments)

    @contextlib.contextmanager
    def intercepting(self, tool, pattern, script, instead=False, after=False):
        """Runs `script` before, after or instead of the first call of `tool` that fits the shell pattern."""
        wrapper = f"/usr/local/bin/{tool}"
        self.sh("rm -f /tmp/intercepted*")
        self.write("/tmp/intercept", script)
        self.write(
            wrapper,
            f"""#!/bin/bash
            # The agent calls the same tools, and its calls are not the step under test.
            grep -q {AGENT_UNIT} /proc/self/cgroup && exec /usr/bin/{tool} "$@"
            case "$*" in {pattern}) if mv /tmp/intercept /tmp/intercepted 2>/dev/null; then
                {f'/usr/bin/{tool} "$@"; status=$?' if after else "status=1"}
                MODULE=$PPID bash -e /tmp/intercepted </dev/null >/tmp/intercepted.log 2>&1
                echo $? > /tmp/intercepted.status
                {"exit $status" if instead or after else ""}
            fi ;; esac
            exec /usr/bin/{tool} "$@"
            """,
            "755",
        )
        try:
            yield
            assert not self.succeeds("test -e /tmp/intercept"), f"{tool} {pattern} was never called"
            status = wait_for("the script", lambda: self.sh("cat /tmp/intercepted.status", check=False), timeout=30)
            assert status == "0\n", self.sh("cat /tmp/intercepted.log")
        finally:
            self.sh(f"rm -f {wrapper} /tmp/intercept")

    @contextlib.contextmanager
    def mutated(self, path, old, new):
        """The modules on this host, with a deliberate fault in one file of module_utils."""
        source = (REPO / "plugins/module_utils" / path).read_text()
        assert source.count(old) == 1, f"{path} has {old!r} {source.count(old)} times"
        self.install_modules()
        self.write(f"{PLUGINS}/plugins/module_utils/{path}", source.replace(old, new))
        try:
            yield
        finally:
            self.install_modules()

    @contextlib.contextmanager
    def frozen(self, daemon):
        pid = self.sh(f"cat /run/openvswitch/{daemon}.pid").strip()
        self.sh(f"kill -STOP {pid}")
        try:
            yield
        finally:
            self.sh(f"kill -CONT {pid}")


def container_options():
    """`docker run` options for a lab host, as the molecule scenarios have them."""
    node = yaml.safe_load((REPO / "molecule/default/molecule.yml").read_text())["platforms"][0]
    lists = {"--cap-add": "capabilities", "--security-opt": "security_opts", "--device": "devices", "--tmpfs": "tmpfs"}
    return [f"{option}={value}" for option, key in lists.items() for value in node[key]] + [
        "--tty",
        "--cgroupns=private",
    ]


@contextlib.contextmanager
def container(name, image, *options, command=()):
    identity = run("docker", "create", "--name", name, *container_options(), *options, image, *command).stdout.strip()
    try:
        run("docker", "start", identity)
        yield Host(name)
    finally:
        run("docker", "rm", "--force", "--volumes", identity)
