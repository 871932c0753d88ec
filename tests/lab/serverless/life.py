"""What happens to VMs on such a host while its agent runs, and what the server tells the agent meanwhile."""

import contextlib
import json
import random

from ..host import AGENT_UNIT, NUDGE
from .cloud import OPEN_PORT, Network, Port, as_told
from .host import veth_script
from .releases import venv_of

NETWORK = Network(1, "vlan")
STRANGER = "02:00:00:00:00:09", NETWORK.address(4, 250)
NEIGHBOUR = Port(NETWORK, 10)


def vm(number, group="group"):
    """The usual group has one port open. With no group, it has no port security."""
    return Port(NETWORK, number, groups=(group,), is_secured=bool(group))


class Life:
    def __init__(self, host, release):
        self.host, self._rules, self._members = host, {**as_told(())["rules"], "closed": []}, {}
        host.lay_out(release, [NEIGHBOUR], agent__l2_population=False)

    def run_with(self, *fixes):
        """A new agent on an empty bridge. With no fixes, it is the stock one."""
        host = self.host
        host.module("neutron_agent_patch", state="absent")
        if fixes:
            host.module("neutron_agent_patch", fixes=list(fixes))
        host.ports = [NEIGHBOUR]
        self._write()
        host.sh(f"""
            systemctl stop {AGENT_UNIT}; ovs-ofctl del-flows br-int
            for name in $(ovs-vsctl list-ports br-int | grep -v -e ^int- -e ^patch- -e {NEIGHBOUR.device}); do
                ovs-vsctl del-port $name; ip link delete $name 2>/dev/null || true
            done""")
        host.start_agent()
        self.settle()

    def _write(self):
        told = {**as_told(self.host.ports), "rules": self._rules, "members": self._members}
        for port in told["ports"].values():
            rules = (rule for group in port["security_groups"] for rule in self._rules[group])
            port["security_group_source_groups"] = [
                each["remote_group_id"] for each in rules if "remote_group_id" in each
            ]
        self.host.sh("cd /etc/neutron; cat > new; mv new cloud.json", stdin=json.dumps(told))

    def settle(self):
        self.host.wait_until_agent_is_idle()

    @contextlib.contextmanager
    def slow_agent(self):
        self.host.sh(f"systemctl kill --kill-who=main --signal=STOP {AGENT_UNIT}")
        try:
            yield
        finally:
            self.host.sh(f"systemctl kill --kill-who=main --signal=CONT {AGENT_UNIT}")
        self.settle()

    def describe(self, port):
        self.host.ports = [*(each for each in self.host.ports if each.id != port.id), port]
        self._write()

    def add_row(self, port, name, number=None):
        """As with os-vif's isolate_vif. With no tag it would be open until it is wired, whatever the agent."""
        ids = f"external_ids:iface-id={port.id} external_ids:attached-mac={port.mac}"
        self.host.sh(f"""
            ovs-vsctl add-port br-int {name} tag=4095 -- set Interface {name} {ids} ofport_request={number or "[]"}
            ovs-vsctl clear Interface {name} ofport_request""")

    def plug(self, port, number=None, name=None):
        self.describe(port)
        self.host.sh(veth_script(name or port.device, 1500))
        self.add_row(port, name or port.device, number)

    def _wake(self):
        """An old agent does not hear of a new number, but of a port that comes and goes."""
        self.host.sh(f"{NUDGE}; ovs-vsctl add-port br-int nudge 2>/dev/null; ovs-vsctl del-port nudge")

    def stop(self, port):
        """The userspace datapath does not see a device go, as the kernel's would."""
        self.host.sh(f"ip link delete {port.device}; ovs-appctl dpctl/del-if netdev@ovs-netdev {port.device} || true")
        self._wake()
        assert self.host.ofport(port.device) == -1

    def start(self, port):
        self.host.sh(veth_script(port.device, 1500))
        self._wake()

    def unplug(self, port):
        self.host.sh(f"ovs-vsctl del-port {port.device}; ip link delete {port.device} 2>/dev/null || true")

    def update(self, port):
        self.describe(port)
        self.host.tell_agent("port", port.id)

    def do(self, event, port, *arguments, **options):
        """Returns the port's number after the agent has acted."""
        event(port, *arguments, **options)
        self.settle()
        return self.host.ofport(port.device)

    def allow_members(self, group, members):
        rule = {"protocol": "udp", "port_range_min": OPEN_PORT, "port_range_max": OPEN_PORT, "remote_group_id": members}
        self._rules[group] = [{"ethertype": "IPv4", "direction": "ingress", **rule}]

    def set_members(self, group, *addresses):
        firewall = f"{venv_of(self.host.release)}/lib/*/site-packages/neutron/agent/linux/openvswitch_firewall/rules.py"
        with_macs = self.host.succeeds(f"grep -q mac_address {firewall}")
        own = [[each, STRANGER[0]] if with_macs else each for each in addresses]
        self._members[group] = {"IPv4": own, "IPv6": []}
        self._write()
        self.host.tell_agent("members", group)
        self.settle()

    def admits(self, port, number=OPEN_PORT, source=STRANGER[1], name=None):
        """Whether a trace takes a stranger's first packet from the wire to the port's device."""
        packet = f"udp,nw_src={source},nw_dst={port.ips[0]},udp_src=40000,udp_dst={number}"
        frame = f"in_port=card-ex,dl_vlan={NETWORK.segment},dl_src={STRANGER[0]},dl_dst={port.mac},{packet}"
        trace = self.host.sh(f"ovs-appctl ofproto/trace --names br-ex {frame}")
        return (name or port.device) in trace.rpartition("Datapath actions: ")[2]


def churn(life, seed, count):
    """Returns each moment at which a VM let in what its group does not: before the agent has acted, and after."""
    chance, live, stopped, numbers, too_open = random.Random(seed), {}, {}, [], set()

    def look(moment):
        for port in (port for port in live.values() if port.is_secured):
            forbidden = OPEN_PORT if port.groups == ("closed",) else OPEN_PORT + 1
            too_open.update([(*moment, port.number)] if life.admits(port, forbidden) else [])

    def take(ports):
        return ports.pop(chance.choice(sorted(ports)))

    def plug(number=None):
        port = vm(chance.choice(sorted(set(range(11, 30)) - {*live, *stopped})), chance.choice(["group", "closed", ""]))
        live[port.number] = port
        life.plug(port, number)

    def reuse_number():
        plug(numbers.pop(chance.randrange(len(numbers))))

    def unplug():
        port = take(live)
        numbers.append(life.host.ofport(port.device))
        life.unplug(port)

    def stop():
        port = take(live)
        stopped[port.number] = port
        numbers.append(life.host.ofport(port.device))
        life.stop(port)

    def start():
        port = take(stopped)
        live[port.number] = port
        life.start(port)

    def leak():
        life.unplug(take(stopped))

    def update():
        life.update(chance.choice([*live.values(), *stopped.values()]))

    for step in range(count):
        room = len(live) < 5
        needs = {plug: room, reuse_number: room and numbers, unplug: live, stop: live, update: live}
        event = chance.choice([each for each, need in {**needs, start: stopped, leak: stopped}.items() if need])
        with life.slow_agent():
            event()
            look((step, event.__name__, "before"))
        look((step, event.__name__, "after"))
    for port in stopped.values():  # A stopped VM keeps its flows for as long as it has its row.
        life.do(life.unplug, port)
    return too_open, list(live.values())
