"""A host with real Open vSwitch and libvirt, and no agent."""

import contextlib
import uuid

from .host import STATE_DIR, Host, container
from .images import NODE
from .shell import wait_for

CANARY = "cookie=0xc0ffee,table=23,priority=0,actions=drop"


class Switch(Host):
    def reset(self):
        self.sh(f"""
            ovs-vsctl --if-exists del-br br-int -- --all destroy QoS -- --all destroy Queue \\
                -- remove Open_vSwitch . external_ids ovn-remote
            ip link delete group 7 2>/dev/null || true
            ovs-vsctl add-br br-int -- set Bridge br-int datapath_type=netdev fail_mode=secure
            rm -rf {STATE_DIR}""")
        return self

    def port_script(self, name, number, *settings, tag=None):
        return f"""
            ip tuntap add {name} mode tap; ip link set {name} group 7
            ovs-vsctl add-port br-int {name} {f"tag={tag}" if tag else ""} \\
                -- set Interface {name} ofport_request={number} {" ".join(settings)}
            ovs-vsctl clear Interface {name} ofport_request"""

    def add_port(self, *arguments, **options):
        self.sh(self.port_script(*arguments, **options))

    def whole_dumps_of_an_audit(self):
        self.write("/tmp/logged", '#!/bin/sh\necho "$*" >> /tmp/calls; exec "$@"\n', "755")
        self.audit(before="rm -f /tmp/calls", ovs_command_prefix=["/tmp/logged"])
        return self.sh("cat /tmp/calls").count("dump-flows br-int\n")

    def add_dead_rows(self, count, start=0):
        """Returns their names."""
        names = [f"tapdead{index:07x}" for index in range(start, start + count)]
        commands = [
            f"-- add-port br-int {name} -- set Interface {name} external_ids:iface-id={uuid.uuid4()} "
            f"external_ids:attached-mac=fa:16:3e:de:{index >> 8:02x}:{index & 255:02x}"
            for index, name in enumerate(names, start)
        ]
        self.sh("xargs -s 1000000 ovs-vsctl 2>/dev/null", stdin="\n".join(commands))
        return names


@contextlib.contextmanager
def switch_host(name, *options):
    with container(name, NODE, "--network=none", "--env=LAB_ROLE=switch", *options) as host:
        wait_for(
            "Open vSwitch",
            lambda: host.succeeds("systemctl is-active openvswitch-switch libvirtd-ro.socket && ovs-appctl version"),
        )
        yield Switch(name).reset()
