"""A host with real Open vSwitch and libvirt, and no agent."""

import contextlib
import uuid

from .bridges import PATCH_PORTS, SHARED_FLOWS
from .host import NUDGE, STATE_DIR, Host, container
from .images import NODE
from .shell import wait_for

CANARY = "cookie=0xc0ffee,table=23,priority=0,actions=drop"


class Switch(Host):
    def reset(self):
        """The last test's rescuer ends with its file. Until then it could put a row into the new bridge."""
        self.sh(f"""
            rm -rf {STATE_DIR}/rescue-*
            for _ in $(seq 200); do pgrep -f '{STATE_DIR}/rescue-[a-z]' >/dev/null || break; sleep 0.05; done
            ovs-vsctl --if-exists del-br br-int
            ovs-vsctl --all destroy QoS -- --all destroy Queue -- remove Open_vSwitch . external_ids ovn-remote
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

    def wiring_script(self, name, number, mac, flows, tag=1, *settings):
        """A port that is plugged, and its flows as the agent would write them."""
        ids = f"external_ids:iface-id={name} external_ids:attached-mac={mac}"
        lines = "\n".join(flows)
        return self.port_script(name, number, ids, *settings, tag=tag) + (
            f"\n/usr/bin/ovs-ofctl -O OpenFlow13 add-flows br-int - <<'END'\n{lines}\nEND\n"
        )

    def wire(self, port, flows=None):
        flows = port.flows() if flows is None else flows
        self.sh(self.wiring_script(port.name, port.number, port.mac, flows, port.tag))
        return port

    def with_agents_flows(self, flows=()):
        """The flows that an agent's bridge has without any VM, and these."""
        for number in sorted(PATCH_PORTS):
            self.add_port(f"uplink{number}", number)
        self.add_flows([*SHARED_FLOWS, *flows])
        return self

    def add_dead_row(self, name, mac, *settings):
        ids = f"external_ids:iface-id={name}", f"external_ids:attached-mac={mac}"
        self.vsctl("add-port", "br-int", name, "--", "set", "Interface", name, *ids, *settings)

    def device_script(self, name):
        return f"ip tuntap add {name} mode tap; ip link set {name} group 7; {NUDGE}"

    def restart_keeping_flows(self):
        self.sh("/usr/share/openvswitch/scripts/ovs-ctl --no-ovsdb-server restart")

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
def switch_host(name, *options, network="none", image=NODE):
    with container(name, image, f"--network={network}", "--env=LAB_ROLE=switch", *options) as host:
        wait_for(
            "Open vSwitch",
            lambda: host.succeeds("systemctl is-active openvswitch-switch libvirtd-ro.socket && ovs-appctl version"),
        )
        yield Switch(name).reset()
