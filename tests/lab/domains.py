"""Real libvirt domains. They have no disk, but they start, stop and make their taps."""

import contextlib

from .shell import wait_for


def description(name, uuid, mac, tap):
    return f"""
        <domain type='qemu'>
          <name>{name}</name><uuid>{uuid}</uuid><memory unit='MiB'>32</memory>
          <os><type>hvm</type></os>
          <devices>
            <interface type='ethernet'>
              <mac address='{mac}'/><target dev='{tap}'/><model type='virtio'/><rom enabled='no'/>
              <driver name='qemu'/>
            </interface>
          </devices>
        </domain>"""


class Domain:
    def __init__(self, vm):
        self.vm = vm
        self.name = "instance-" + vm.instance[:8]
        vm.host.sh(f"{vm.host.virsh} define /dev/stdin", stdin=description(self.name, vm.instance, vm.mac, vm.tap))

    def start(self):
        self.vm.host.sh(f"virsh start --paused {self.name}")  # Paused, so that it costs no CPU.
        self.vm.add_row().host.nudge_agent()
        self.vm.wait_until_wired()
        return self

    def stop(self):
        self.vm.finish_booting()
        self.vm.host.sh(f"virsh destroy {self.name}")
        wait_for("the tap to go", lambda: not self.vm.host.succeeds(f"ip link show {self.vm.tap}"))
        self.vm.notice_lost_device()
        return self

    def remove(self):
        self.vm.host.sh(f"virsh destroy {self.name} || true; virsh undefine {self.name}")


@contextlib.contextmanager
def running(vm):
    """The lab's guest is a namespace behind a veth. Its domain runs with a device that is in no bridge."""
    vm.host.sh(f"virsh dumpxml {vm.instance} | sed 's/{vm.tap}/nic{vm.id[:8]}/' | virsh define /dev/stdin")
    vm.host.sh(f"virsh start {vm.instance}")
    try:
        yield
    finally:
        vm.host.sh(f"virsh destroy {vm.instance}")
