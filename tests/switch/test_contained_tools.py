"""Hosts that have Open vSwitch's and libvirt's sockets, but whose tools are in containers of any name."""

import contextlib
import os

import pytest

from lab.bridges import Port
from lab.command import watcher_state
from lab.host import NUDGE, Host, container
from lab.images import NODE
from lab.recordings import Recording
from lab.shell import run, wait_for
from lab.switch import Switch

NAME = f"novs-bare-{os.getpid()}"
OVS_CTL = "/usr/share/openvswitch/scripts/ovs-ctl --system-id=random"
SOCKETS = [f"--volume={NAME}-{folder}:/run/{folder}" for folder in ("openvswitch", "libvirt")]


def service(name, *options):
    joined = [f"--{namespace}=container:{NAME}" for namespace in ("network", "pid")]
    return container(f"{name}-{os.getpid()}", NODE, *joined, *SOCKETS, *options, command=["sleep", "infinity"])


@pytest.fixture(scope="module")
def bare():
    """As under OpenStack-Helm: no engine that the product knows, and a read-only image."""
    with contextlib.ExitStack() as stack:
        stack.callback(run, "docker", "volume", "rm", "--force", f"{NAME}-openvswitch", f"{NAME}-libvirt")
        host = stack.enter_context(container(NAME, NODE, "--network=none", "--env=LAB_ROLE=kolla", *SOCKETS))
        wait_for("the host to boot", lambda: host.succeeds("systemctl is-system-running"))
        host.sh("rm /usr/bin/docker; ! command -v ovs-ofctl virsh")
        writable = [f"--tmpfs={path}" for path in ("/tmp", "/var/log/openvswitch", "/var/lock")]
        stack.enter_context(service("novs-k8s-db")).sh(f"{OVS_CTL} --no-ovs-vswitchd start")
        pod = stack.enter_context(service("novs-k8s-vswitchd", "--read-only", *writable))
        pod.sh("ovs-vswitchd --pidfile --detach")
        stack.enter_context(service("novs-k8s-libvirt")).sh("libvirtd --daemon; until virsh list; do sleep 1; done")
        yield host, Switch(pod.name)


def test_audit_cleanup_and_undo_need_no_setting(bare):
    host, pod = bare
    Recording("stein-native-leaked").load(pod.reset())
    before = pod.flows()

    assert host.audit()["summary"]["stale_flows"] == 75
    result = host.clean()

    assert len(before - pod.flows()) == 75
    host.restore(result["run_id"])
    assert pod.flows() == before


def test_the_confined_watcher_reaches_the_tools_and_libvirt(bare):
    host, pod = bare
    port = pod.reset().with_agents_flows().wire(Port.numbered(10))
    host.module("neutron_ovs_command", watcher="clean", settle_seconds=0, min_row_age=0, rescue_seconds=0)
    try:
        pod.sh(f"ip link delete {port.name}; ovs-appctl dpctl/del-if netdev@ovs-netdev {port.name}; {NUDGE}")
        wait_for("the cure", lambda: watcher_state(host)["removed_rows"], timeout=30)
    finally:
        host.module("neutron_ovs_command", state="absent")

    assert not pod.flows_of(10)


def test_libvirt_is_a_witness(bare):
    host, pod = bare
    pod.reset().add_dead_rows(1)

    assert host.audit()["held_reasons"] == {"too_young": 1}


def test_a_process_that_only_has_the_daemons_name_is_not_entered(bare):
    host, pod = bare
    pod.reset()
    with service("novs-impostor") as impostor:
        impostor.write("/usr/local/bin/ovsdb-client", "#!/bin/sh\ntouch /tmp/entered\n", "755")
        impostor.sh("cp /bin/sleep /tmp/ovs-vswitchd; setsid /tmp/ovs-vswitchd 600 &")
        pod.sh("ovs-appctl exit; while [ -e /run/openvswitch/br-int.mgmt ]; do sleep 0.1; done")
        try:
            refusal = Host(host.name).audit(fails=True)
        finally:
            pod.sh("ovs-vswitchd --pidfile --detach")

        assert "Start ovs-vswitchd" in refusal["msg"]
        assert not impostor.succeeds("test -e /tmp/entered")
