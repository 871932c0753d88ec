"""A compute host with the kernel datapath, under QEMU, whose VMs are plugged as Nova plugs them."""

import contextlib
import json
import shlex
import subprocess

from .cloud import Vm
from .computes import compute
from .domains import Domain
from .host import Host, address_of, ssh_key
from .shell import run, wait_for

SSH_OPTIONS = "-F /dev/null -o UserKnownHostsFile=/dev/null -o StrictHostKeyChecking=no -o LogLevel=ERROR"


class Guest(Host):
    def __init__(self, name):
        self.address = address_of(name)
        super().__init__(
            name,
            ansible_connection="ssh",
            ansible_host=self.address,
            ansible_ssh_private_key_file=str(ssh_key()),
            ansible_ssh_common_args=SSH_OPTIONS,
            ansible_ssh_args="-o ControlMaster=auto -o ControlPersist=10s",
            ansible_timeout=60,
        )
        self.os_vif = None

    def command(self, *argv):
        options = [*SSH_OPTIONS.split(), "-o", "BatchMode=yes", "-o", "ConnectTimeout=30", "-i", str(ssh_key())]
        return ["ssh", *options, f"root@{self.address}", shlex.join(argv)]

    def nudge_agent(self):
        raise AssertionError("On this host, everything must happen by itself.")

    nudge_switch = nudge_agent

    def answers(self):
        if run("docker", "inspect", "-f", "{{.State.Running}}", self.name).stdout.strip() != "true":
            raise RuntimeError(f"The guest has ended:\n{run('docker', 'logs', '--tail=30', self.name).stdout}")
        return run(*self.command("test", "-e", "/run/openvswitch/br-int.mgmt"), check=False).returncode == 0


@contextlib.contextmanager
def kernel_host(release, name="novs-kernel"):
    key = ssh_key().with_suffix(".pub").read_text().strip()
    with compute(name, release, "openvswitch", "--volume=/disk", role="qemu", ssh_key=key):
        guest = Guest(name)
        wait_for("the guest to boot", guest.answers, timeout=600, interval=3)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(guest.command("lab-os-vif", str(release)), **pipes) as guest.os_vif:
            guest.sh("virsh capabilities")  # libvirt's first call probes QEMU, which is slow here.
            yield guest


class NovaVm(Vm):
    """Its tap belongs to a real QEMU. That has no system to run, so a network namespace speaks in its place."""

    def __init__(self, network, host, **fields):
        super().__init__(network.neutron, network.port(host, **fields), host)
        self.domain = Domain(self)
        self.wire = "wire" + self.id[:11]

    def _os_vif(self, action):
        helper = self.host.os_vif
        print(json.dumps([action, self.id, self.mac, self.tap, self.instance]), file=helper.stdin, flush=True)
        assert helper.stdout.readline() == "done\n"

    def plug(self):
        steps = [lambda: self._os_vif("plug"), lambda: self.host.sh(f"virsh start --paused {self.domain.name}")]
        # In Stein's day the tap came before the row. Its agent never returns to a row that it first saw at -1.
        for step in reversed(steps) if self.neutron.release == 14 else steps:
            step()
        self.wait_until_wired()
        every_packet = "matchall action mirred"
        self.host.sh(f"""
            {self.device_script.replace(self.tap, self.wire)}
            tc qdisc replace dev {self.tap} root handle 1: prio
            tc filter add dev {self.tap} parent 1: {every_packet} egress redirect dev {self.wire}
            tc qdisc add dev {self.wire} ingress
            tc filter add dev {self.wire} ingress {every_packet} ingress redirect dev {self.tap}""")
        return self

    def power_off(self):
        self.host.sh(f"virsh destroy {self.domain.name}; ip netns delete {self.namespace}")
        wait_for(f"{self.tap} to go to -1", lambda: self.host.ofport(self.tap) < 0)

    def unplug(self):
        self.host.sh(f"virsh destroy {self.domain.name}; ip netns delete {self.namespace}", check=False)
        self._os_vif("unplug")
        self.host.sh(f"virsh undefine {self.domain.name}", check=False)
        self.neutron.vms[:] = [vm for vm in self.neutron.vms if vm is not self]
