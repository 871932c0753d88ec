"""The simulated host: what a test can do to it, and the modules that run on it."""

import contextlib
import fcntl
import os
from collections import defaultdict

from ..modules import run_module
from .agent import Agent
from .openflow import Refused
from .ovsdb import NOTHING, as_map
from .switch import Switch
from .venv import Venv
from .vms import Libvirt, Vm

ALL_KINDS = ["flows", "row", "misdirected", "idle_port", "trunk_bridge", "trunk_port", "qos"]
ROWS_TOO = {"min_row_age": 0, "rescue_seconds": 0}
EAGER = {**ROWS_TOO, "kinds": ALL_KINDS}  # Options of a clean-up that removes all that it safely can.
# Moments at which a test can step in. Each comes just before the thing that it names.
DUMP, PORTS, QUERY, BUNDLE, TRANSACTION, WAIT = "dump", "ports", "query", "bundle", "transaction", "wait"
RESCUER = "the rescuer's start"


class Killed(BaseException):
    """Nothing in the product catches it, as with kill -9."""


def kill():
    raise Killed()


class Clock:
    def __init__(self):
        self.uptime = 100_000.0
        self.booted_at = 1_800_000_000.0

    def time(self):
        return self.booted_at + self.uptime

    def sleep(self, seconds):
        self.uptime += seconds


class Host:
    """A healthy compute node with one VM, `resident`, on a provider network."""

    def __init__(self, folder):
        self.folder = folder
        self.state_dir = folder / "state"
        self.run_dir = folder / "run"
        self.clock = Clock()
        self.devices = {"lo", "eth1"}
        self.links = {}  # By device, what `ip address` shows after its name, where that is not the usual.
        self.switch = Switch(self.clock, self.devices)
        self.libvirt = Libvirt()
        self.agent = Agent(folder, self.switch, self.clock)
        self.venv = Venv(self.agent.site_packages)
        self.neutron = None  # Its ports, if it is a witness.
        self.rescuer = None  # Once a clean-up has started it, a call of this runs it to its end.
        self.moments = []  # Those that have come.
        self._actions = defaultdict(list)
        self._asked = []
        self.open_files = contextlib.ExitStack()
        os.mkdir(self.run_dir)
        (self.run_dir / "db.sock").touch()
        self._lay_out_bridges()
        self.agent.sync()
        self.resident = self.boot(10)
        self.clock.sleep(600)

    def _lay_out_bridges(self):
        switch = self.switch
        for bridge in ("br-int", "br-ex", "br-tun"):
            switch.add_bridge(bridge)
        switch.add_patch("br-int", "int-br-ex", 1, "phy-br-ex")
        switch.add_patch("br-int", "patch-tun", 2, "patch-int")
        switch.add_port("br-ex", "eth1", 1)
        switch.add_patch("br-ex", "phy-br-ex", 2, "int-br-ex")
        switch.add_patch("br-tun", "patch-int", 1, "patch-tun")
        switch.add_port("br-tun", "vxlan-c0000202", 2, type="vxlan", options=as_map({"remote_ip": "192.0.2.2"}))
        controller = switch.database.insert("Controller", is_connected=True)
        switch.set("Bridge", "br-int", controller=controller["_uuid"])

    @property
    def flows(self):
        return self.switch.flows["br-int"]

    def path(self, path):
        """No file of the machine that runs the tests is this host's."""
        return path if path.startswith(str(self.folder)) else f"{self.folder}{path}"

    def ip(self, *arguments):
        assert arguments == ("-d", "address"), f"ip {arguments} is not simulated"
        usual = "<BROADCAST,UP> mtu 1500 state UP"
        return "".join(f"{n}: {name}: {self.links.get(name, usual)}\n" for n, name in enumerate(self.devices, 1))

    def flows_of(self, vm):
        return self.flows.matching(rf"{vm.mac}|(reg5={vm.number:#x}|in_port={vm.number})\b")

    def contents(self):
        """All that a run could remove."""
        qos = len(self.switch.database.tables["QoS"])
        return {name: flows.matching() for name, flows in self.switch.flows.items()}, self.switch.row_names, qos

    def journals(self):
        return "".join(path.read_text() for path in sorted(self.state_dir.glob("journal/*/*.jsonl")))

    def _vm(self, which):
        vm = Vm.numbered(which) if isinstance(which, int) else which
        self._asked.append(vm)
        return vm

    def plug(self, which, name=None, wired=True):
        """A row with a device, and no domain."""
        vm = self._vm(which)
        name = name or vm.name
        self.devices.add(name)
        self.switch.add_port("br-int", name, vm.number, vm.ids)
        self.agent.ports[name] = vm
        if wired:
            self.agent.wire(name)
        return vm

    def boot(self, which, wired=True):
        vm = self.plug(which, wired=wired)
        self.libvirt.define(vm)
        return vm

    def unplug(self, vm):
        """As it should be: nothing is left."""
        self.flows.delete(rf"{vm.mac}.*\b({vm.number}|{vm.number:#x})\b|(reg5={vm.number:#x}|in_port={vm.number})\b")
        self.switch.delete_port(vm.name)
        self.libvirt.undefine(vm)
        self.devices.remove(vm.name)
        del self.agent.ports[vm.name]

    def leak_flows(self, which, whole=False):
        """Unless `whole`, the agent has deleted those that match in_port."""
        vm = self._vm(which)
        self.agent.write(*vm.flows(leaked=not whole))
        return vm

    def leak_row(self, which):
        vm = self._vm(which)
        self.switch.add_port("br-int", vm.name, -1, vm.ids, tag=vm.tag)
        self.switch.lose_number(vm.name)
        return vm

    def leak_tap(self, which):
        """A persistent tap that nothing holds open."""
        vm = self.plug(which)
        self.switch.set("Interface", vm.name, link_state="down")
        return vm

    def add_trunk(self, which, has_vm=True):
        vm = self._vm(which)
        bridge, near, far = (prefix + vm.name[3:] for prefix in ("tbr-", "tpi-", "tpt-"))
        self.switch.add_bridge(bridge)
        self.switch.add_patch(bridge, far, 1, near)
        self.switch.add_patch("br-int", near, vm.number, far, ids={"iface-id": vm.id, "attached-mac": vm.mac})
        self.agent.ports[near] = vm
        self.agent.wire(near)
        if has_vm:
            self.devices.add(vm.name)
            self.switch.add_port(bridge, vm.name, 2, vm.ids)
            self.libvirt.define(vm)
        return vm

    def add_qos(self, of=None, ids=None):
        ids = {"id": "a port", "_type": "linux-noop"} if ids is None else ids  # As os-vif marks its own.
        row = self.switch.database.insert("QoS", type="linux-noop", external_ids=as_map(ids))
        if of:
            self.switch.set("Port", of.name, qos=row["_uuid"])
        return row

    def hear_of_on_another_host(self, vm):
        """As l2population tells it, of a port that was on a tunnelled network here."""
        self.switch.set("Port", vm.name, other_config=as_map({"net_uuid": "tenant", "network_type": "vxlan"}))
        unicast = f"table=20,priority=2,dl_vlan=2,dl_dst={vm.mac} actions=pop_vlan,set_field:0x4d->tun_id,output:2"
        self.agent.write(unicast, bridge="br-tun")

    def untag(self, vm):
        self.switch.set("Port", vm.name, tag=NOTHING)

    def take_lock(self):
        """As another run would."""
        self.state_dir.mkdir(exist_ok=True)
        descriptor = os.open(self.state_dir, os.O_RDONLY)
        self.open_files.callback(os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_EX)

    def at(self, moment, action, skip=0):
        """Runs the action once, after that moment has passed `skip` times."""
        self._actions[moment, self.moments.count(moment) + skip].append(action)

    def fail_at(self, moment, error="it broke", skip=0):
        def refuse():
            raise Refused(error)

        self.at(moment, refuse, skip)

    def reach(self, moment):
        assert len(self.moments) < 5000, "the run does not end"
        due = self._actions.pop((moment, self.moments.count(moment)), ())
        self.moments.append(moment)
        for action in due:
            action()

    def neutrons_answers(self):
        asked = {"asked_port_ids": [vm.id for vm in self._asked], "asked_macs": [vm.mac for vm in self._asked]}
        return {"as_of": self.clock.time(), "ports": self.neutron, **asked}

    def run(self, module, **options):
        return run_module(module, **{"state_dir": self.state_dir, **options})

    def _run_on_switch(self, module, **options):
        witness = {} if self.neutron is None else {"neutron": self.neutrons_answers()}
        return self.run(module, ovs_run_dir=self.run_dir, **{**witness, **options})

    def audit(self, **options):
        return self._run_on_switch("ovs_stale_info", **{"for_neutron": True, **options})

    def cleanup(self, **options):
        return self._run_on_switch("ovs_stale", **options)

    def restore(self, run_id="last", **options):
        return self.run("ovs_stale_restore", ovs_run_dir=self.run_dir, run_id=run_id, **options)

    def rollout(self, **options):
        return self._run_on_switch("neutron_agent_rollout", **{"timeout": 3, "sync_timeout": 3, **options})

    def restart_agent(self, **options):
        return self._run_on_switch("neutron_agent_restart", **{"timeout": 3, "sync_timeout": 3, **options})

    def watch_rows_for(self, seconds):
        """An audit notes its first sightings, and time passes."""
        self.run("ovs_row_sightings", sightings=self.audit()["sightings"])
        self.clock.sleep(seconds)


def codes(result):
    return sorted(finding["reason_code"] for finding in result["findings"])


def gaps(result):
    """What was not checked, apart from the paths, which only a real switch can trace."""
    return [gap for gap in result["not_checked"] if "(not traced)" not in gap]
