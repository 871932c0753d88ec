"""The watcher's confined unit, on a host whose Open vSwitch and libvirt run in podman."""

import os

import pytest

from lab import images, tripleo
from lab.bridges import Port
from lab.command import watcher_state
from lab.domains import description
from lab.host import NUDGE, STATE_DIR
from lab.shell import wait_for
from lab.switch import switch_host

pytestmark = pytest.mark.slow
SWITCH, LIBVIRT = "openvswitch_vswitchd", "nova_virtqemud"
START = {
    SWITCH: "/usr/share/openvswitch/scripts/ovs-ctl --system-id=random start; sleep infinity",
    LIBVIRT: "exec libvirtd",
}
TOOLS = "/usr/bin/ovs-* /usr/bin/ovsdb-* /usr/bin/virsh"


@pytest.fixture
def host():
    """The host's own files stand for the images."""
    options = {"image": images.build("extras")}
    with switch_host(f"novs-podman-{os.getpid()}", "--volume=/var/lib/containers", **options) as own:
        own.write("/etc/containers/containers.conf", tripleo.ENGINE)
        own.sh("""
            systemctl stop openvswitch-switch 'libvirtd*'; mkdir -p /run/image /run/openvswitch /run/libvirt
            mount --bind -o ro / /run/image; mount --make-private /run/image""")
        for name, script in START.items():
            own.sh(f"""
                podman run --detach --name {name} --privileged --network host \\
                    --volume /run/openvswitch:/run/openvswitch --volume /run/libvirt:/run/libvirt \\
                    --rootfs /run/image:O sh -c '{script}'""")
        wait_for("the daemons", lambda: own.succeeds(f"virsh list && podman exec {SWITCH} ovs-appctl version"))
        yield own.reset().with_agents_flows()


def test_it_removes_a_leak_and_a_dead_row_and_leaves_a_stopped_vm(host):
    leaking, dead, stopped = ports = [host.wire(Port.numbered(number)) for number in (10, 11, 12)]
    host.sh("virsh define /dev/stdin", stdin=description("stopped", stopped.id, stopped.mac, stopped.name))
    host.sh(f"for tool in {TOOLS}; do mount --bind /dev/null $tool; done")
    host.module("neutron_ovs_command", watcher="clean", settle_seconds=1, min_row_age=0, rescue_seconds=0)
    wait_for("its first look", lambda: watcher_state(host).get("looks"))
    lost = (f"ip link delete {p.name}; ovs-appctl dpctl/del-if netdev@ovs-netdev {p.name}" for p in (dead, stopped))

    host.sh(f"podman exec -i {SWITCH} bash -e", "\n".join([f"ovs-vsctl del-port {leaking.name}", *lost, NUDGE]))

    try:
        wait_for("the cure", lambda: watcher_state(host)["removed_rows"], timeout=40)
    except TimeoutError as error:
        error.add_note(host.sh(f"cat {STATE_DIR}/watcher-br-int.json; journalctl -n 8 -u neutron-ovs-watch"))
        raise
    assert "not running" in host.sh("neutron-ovs audit")
    host.sh(f"umount {TOOLS}")
    assert [(bool(host.flows_of(port.number)), port.name in host.rows()) for port in ports] == [
        (False, False),
        (False, False),
        (True, True),
    ]
