"""Lays out such a host. Each VM and each network card is a veth, and its far end is named by `far_end`."""

import contextlib
import json
import os
import re
import shlex
import time
from pathlib import Path

from ..host import AGENT_UNIT, STATE_DIR, Host
from ..images import NODE
from ..shell import REPO, wait_for
from ..switch import switch_host
from .cloud import HOSTS, LOCAL_IP, STANDBY, SUBPORT, VM, as_told, with_everything
from .releases import venv_of

HERE = Path(__file__).parent
PROGRAM = "/opt/serverless/neutron-openvswitch-agent"
CONFIG = "/etc/neutron/neutron.conf"
LOG = "/var/log/neutron/agent.log"
MESSAGES, HOLD = "/etc/neutron/messages", "/etc/neutron/hold"  # agent.py has these too.
_HAS_WIRED = f"grep -qzP '(?s)Configuration for devices up.*iteration:\\d+ completed' {LOG}"
UNDERLAY_MAC, NEIGHBOUR_MAC = "02:00:00:00:09:01", "02:00:00:00:09:02"
_STEIN = "/openstack/venvs/neutron-14/bin/python"
PYTHONS = {"14": _STEIN, "14.4": _STEIN, "21": "/usr/bin/python3", "29": "/openstack/venvs/neutron-29/bin/python"}
DEFAULTS = {
    "securitygroup.firewall_driver": "openvswitch",
    "agent.l2_population": True,
    "agent.arp_responder": True,
    "agent.tunnel_types": "vxlan",
    "agent.polling_interval": 1,
    "agent.report_interval": 0,
    "agent.root_helper": "env",
    "ovs.bridge_mappings": "ex:br-ex,flat:br-flat",
    "ovs.local_ip": LOCAL_IP,
    "ovs.datapath_type": "netdev",
    "oslo_concurrency.lock_path": "/var/lib/neutron",
    "DEFAULT.state_path": "/var/lib/neutron",
    "DEFAULT.transport_url": "fake:/",
    "DEFAULT.log_file": LOG,
    "DEFAULT.debug": True,
}


def far_end(device):
    return "f" + device[1:]


def veth_script(name, mtu):
    far = far_end(name)
    return f"ip link add {name} up group 7 mtu {mtu} type veth peer name {far} mtu {mtu}; ip link set {far} up"


def _bridge(name):
    return f"ovs-vsctl add-br {name} -- set Bridge {name} datapath_type=netdev"


class ServerlessHost(Host):
    release, ports, settings = "", (), None
    told = None  # What takes the place of parts of `as_told`.

    @property
    def python(self):
        return PYTHONS.get(self.release) or f"{venv_of(self.release)}/bin/python"

    def lay_out(self, release, ports, **settings):
        """A setting is named as section__option."""
        self.release, self.ports, self.told = release, ports, {}
        self.sh(f"""
            systemctl stop {AGENT_UNIT} || true
            for bridge in $(ovs-vsctl list-br); do ovs-vsctl del-br $bridge; done
            ip link delete group 7 2>/dev/null || true; ip -all netns delete; rm -rf {STATE_DIR} {LOG}
            for domain in $(virsh list --name); do virsh destroy $domain; done
            iptables -F; iptables -X; iptables -t raw -F; iptables -t raw -X
            sysctl -qw net.ipv6.conf.default.disable_ipv6=1 net.ipv4.conf.all.arp_ignore=1
            {_bridge("br-int")} fail_mode=secure
            for name in ex flat phy; do
                {_bridge("br-$name")}; ip link add card-$name up group 7 type veth peer name fard-$name
                ip link set fard-$name up; ovs-vsctl add-port br-$name card-$name
            done
            ovs-vsctl set Bridge br-phy other_config:hwaddr={UNDERLAY_MAC}
            ip address add {LOCAL_IP}/24 dev br-phy; ip link set br-phy up""")
        self.settings = {**DEFAULTS, **{name.replace("__", "."): value for name, value in settings.items()}}
        self.configure()
        for port in ports:
            if port.owner != SUBPORT:
                self._plug(port)
        self.start_agent()
        return self

    def configure(self, **changes):
        self.settings.update({name.replace("__", "."): value for name, value in changes.items()})
        lines = ("[{}]\n{} = ".format(*name.split(".")) + str(value) for name, value in self.settings.items())
        self.write(CONFIG, "\n".join([*lines, ""]))
        self.write("/etc/neutron/cloud.json", json.dumps({**as_told(self.ports), **self.told}))
        self.write(PROGRAM, (HERE / "agent.py").read_text(), "755")
        folder = os.path.dirname(self.python)
        self.write(
            f"/etc/systemd/system/{AGENT_UNIT}.service",
            f"[Service]\nEnvironment=PATH={folder}:/usr/sbin:/usr/bin PYTHONPATH=/opt/neutron-{self.release}\n"
            "Environment=PYTHONHASHSEED=0\n"  # So that each network gets the same local VLAN in every run.
            "Environment=EVENTLET_NO_GREENDNS=yes\n"  # Its resolver waits a minute for a server that is not there.
            f"TimeoutStopSec=2\nExecStart={self.python} {PROGRAM} --config-file {CONFIG}\n",
        )
        self.sh("systemctl daemon-reload")

    def row_name(self, port):
        """On br-int."""
        is_parent = any(each.parent == port for each in self.ports)
        return ("spi-" if port.parent else "tpi-" if is_parent else port.device[:-11]) + port.id[:11]

    def _plug(self, port):
        subports = [[each.id, each.mac, each.number] for each in self.ports if each.parent == port]
        bridge, name = f"tbr-{port.id[:10]}" if subports else "br-int", port.device
        ids = f"external_ids:iface-id={port.id} external_ids:attached-mac={port.mac}"
        if port.owner == VM:
            self.sh(f"""
                {veth_script(name, 1500 if port.network.physnet else 1400)}; {_bridge(bridge) if subports else "true"}
                ovs-vsctl add-port {bridge} {name} -- set Interface {name} {ids} external_ids:vm-uuid={port.id}""")
        else:
            space = f"{'qdhcp' if name.startswith('tap') else 'qrouter'}-{port.id}"
            self.sh(f"""
                ovs-vsctl add-port br-int {name} -- set Interface {name} type=internal {ids}
                ip netns add {space}; ip link set {name} address {port.mac} netns {space}
                ip netns exec {space} sysctl -qw net.ipv4.conf.all.arp_ignore=8 net.ipv6.conf.{name}.autoconf=0""")
            for ip in () if port.owner == STANDBY else port.ips:
                self.sh(f"ip -n {space} address add {ip}/{64 if ':' in ip else 24} dev {name}")
                self.sh(f"ip -n {space} link set {name} up")
        if subports:
            trunk = shlex.quote(json.dumps([port.id, [port.id, port.mac], subports]))
            self.sh(f"{self.python} - {trunk}", stdin=(HERE / "trunk.py").read_text())

    def lay_out_everything(self, release):
        dvr = {"agent__enable_distributed_routing": True, "agent__explicitly_egress_direct": True}
        return self.lay_out(release, with_everything(), **dvr)

    def names_of(self, port):
        row = self.row_name(port)
        names = {"row": row, "device": port.device, "mac": port.mac, "trunk": f"tbr-{(port.parent or port).id[:10]}"}
        return {**names, "ofport": self.ofport(row), "tag": self.vsctl("get", "Port", row, "tag")}

    def recorded(self):
        """The path of a paste, made with the manual's command."""
        script = re.search(r"(?s)bash -xc '.*?2>&1", (REPO / "docs/sosreports.md").read_text())[0]
        self.sh(f"cd /tmp; {script}")
        return "/tmp/pasted.txt"

    def tell_agent(self, *message):
        """Returns the file that is there until the agent has taken it."""
        path = f"{MESSAGES}/{time.time_ns()}"
        self.sh(f"mkdir -p {MESSAGES}; cat > /tmp/new; mv /tmp/new {path}", json.dumps(message))
        return path

    def wait_until_agent_is_idle(self):
        """It has then had two loops with nothing to do."""
        self.sh(f"timeout 60 sh -c 'while [ -e {self.tell_agent('idle')} ]; do sleep 0.05; done'")

    def start_agent(self):
        """Returns as soon as its first loop has ended."""
        self.sh(f"systemctl stop {AGENT_UNIT}; rm -f {LOG}; systemctl start {AGENT_UNIT}")
        try:
            wait_for("the agent's first loop", lambda: self.succeeds(_HAS_WIRED), 90, 0.2)
        except TimeoutError as error:
            error.add_note(self.sh(f"tail -n 30 {LOG}; journalctl -n 30 -u {AGENT_UNIT}", check=False))
            raise
        for host in HOSTS:
            self.sh(f"ovs-appctl tnl/neigh/set br-phy {host} {NEIGHBOUR_MAC}")


@contextlib.contextmanager
def serverless_host(image=NODE, network="none"):
    with switch_host(f"novs-serverless-{os.getpid()}", network=network, image=image) as switch:
        switch.sh("echo 127.0.0.1 $(hostname) >> /etc/hosts; ovs-vsctl set-manager ptcp:6640:127.0.0.1")
        yield ServerlessHost(switch.name)
