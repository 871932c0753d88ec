"""The OVS agent under systemd: its files, its process, and the flows that it writes."""

import contextlib
import io
import os
import re

from ..bridges import SHARED_FLOWS
from .openflow import Refused

UNIT = "neutron-openvswitch-agent.service"
# Only the lines that the fix lp1992109 relies on.
SOURCE = """\
from neutron.agent.common import ovs_lib


class OVSNeutronAgent(object):
    @staticmethod
    def _get_ofport_moves(current, previous):
        port_moves = []
        for name, ofport in previous.items():
            current_ofport = current[name]
            if ofport != current_ofport:
                port_moves.append(name)
        return port_moves

    def process_ports_events(self, events):
        return events
"""
_OVS_LIB = "class OVSBridge(object):\n    def get_vifs_by_ids(self, ids):\n        return INVALID_OFPORT\n"

# Local VLAN 1 is a provider network, and 2 is a tunnelled one.
_FLOWS = {
    "br-int": [*SHARED_FLOWS, "priority=3,in_port=1,dl_vlan=210 actions=set_field:4097->vlan_vid,goto_table:58"],
    "br-ex": [
        "priority=4,in_port=2,dl_vlan=1 actions=set_field:4306->vlan_vid,NORMAL",
        "priority=2,in_port=2 actions=drop",
        "priority=0 actions=NORMAL",
    ],
    "br-tun": [
        "priority=1,in_port=1 actions=goto_table:2",
        "priority=1,in_port=2 actions=goto_table:4",
        "priority=0 actions=drop",
        "table=2,priority=0,dl_dst=00:00:00:00:00:00/01:00:00:00:00:00 actions=goto_table:20",
        "table=2,priority=0,dl_dst=01:00:00:00:00:00/01:00:00:00:00:00 actions=goto_table:22",
        "table=4,priority=1,tun_id=0x4d actions=push_vlan:0x8100,set_field:4098->vlan_vid,goto_table:10",
        "table=10,priority=1 actions=output:1",
        "table=20,priority=0 actions=goto_table:22",
        "table=22,priority=1,dl_vlan=2 actions=pop_vlan,set_field:0x4d->tun_id,output:2",
        "table=22,priority=0 actions=drop",
    ],
}


class Agent:
    """It notices nothing but a restart and a swapped row, so what a test does to the switch stays."""

    def __init__(self, folder, switch, clock):
        self.site_packages = folder / "venv/lib/python3.11/site-packages"
        self.source_file = self.site_packages / "neutron/plugins/ml2/drivers/openvswitch/agent/ovs_neutron_agent.py"
        self.config_file = folder / "neutron.conf"
        self.ports = {}  # Those that Neutron binds here, by the name of their row.
        self.is_running = True
        self.uid, self.cgroup = 42, f"/system.slice/{UNIT}"
        self.stray_pids = []  # Of further agents.
        self.is_deaf = False  # To swapped rows.
        self.reaches_rabbitmq = self.is_connected_to_rabbitmq = True
        self.unit = {"LoadState": "loaded", "ActiveState": "active"}
        self.after_start = lambda: None
        self.restarts = 0
        self._switch = switch
        self._clock = clock
        self._started = clock.uptime
        self._source, self._source_changed = SOURCE, clock.time() - 60
        files = {
            self.source_file: SOURCE,
            self.site_packages / "neutron/agent/common/ovs_lib.py": _OVS_LIB,
            self.site_packages / "neutron-14.0.0.dist-info/RECORD": "",
            self.config_file: "[DEFAULT]\ntransport_url = rabbit://user:secret@broker.invalid:5672/\n",
        }
        for path, text in files.items():
            os.makedirs(path.parent, exist_ok=True)
            path.write_text(text)

    @property
    def cookie(self):
        return 0xA000 + 0x10 * self.restarts

    @property
    def pid(self):
        return 5_000_000 + self.restarts  # Higher than any real one.

    @property
    def is_patched(self):
        return self.source_file.read_text() != SOURCE

    def write(self, *flows, bridge="br-int"):
        self._switch.flows[bridge].add(*flows, cookie=self.cookie)

    def sync(self):
        for bridge, flows in _FLOWS.items():
            entries = self._switch.flows[bridge].entries
            self._switch.flows[bridge].entries = {key: entry for key, entry in entries.items() if not entry.cookie}
            self.write(*flows, bridge=bridge)
        for name in self.ports:
            self.wire(name)

    def wire(self, name):
        port = self.ports[name]
        self._switch.set("Port", name, tag=port.tag)
        self.write(*port.flows())

    def restart(self, syncs=True):
        self.source_changed_at()
        self._clock.sleep(2)  # So that the new process is clearly younger than the file and the old flows.
        self.restarts, self._started, self.is_running = self.restarts + 1, self._clock.uptime, True
        if syncs:
            self.sync()
        self.after_start()

    def source_changed_at(self):
        if self.source_file.read_text() != self._source:
            self._source, self._source_changed = self.source_file.read_text(), self._clock.time()
        return self._source_changed

    def proc_file(self, name):
        ticks = int(self._started * os.sysconf("SC_CLK_TCK"))
        files = {
            "cmdline": f"/usr/bin/python3\0/usr/bin/neutron-openvswitch-agent\0--config-file\0{self.config_file}\0",
            "stat": f"{self.pid} (python3) S 1 {'0 ' * 17}{ticks}",
            "status": f"Uid:\t{self.uid}\nGid:\t{self.uid}\n",
            "cgroup": f"0::{self.cgroup}\n",
            "net/tcp": "0: 0:8000 0:1628 01 0 0 0 42 0 7\n" if self.is_connected_to_rabbitmq else "",
        }
        return files.get(name, "") if self.is_running else ""

    def python(self, script, stdin):
        if "compile(" in script:
            try:
                compile(stdin, "ovs_neutron_agent.py", "exec")
            except SyntaxError as error:
                raise Refused(str(error)) from error
        return str(self.site_packages)

    def systemctl(self, verb, *arguments):
        if verb == "restart":
            assert arguments[-1] == UNIT, "only the agent may be restarted"
            self.restart()
        elif verb == "show":
            known = self.unit if re.match("neutron-", arguments[-1]) else {"LoadState": "not-found"}
            return "".join(f"{name}={known.get(name, '')}\n" for name in arguments[0].partition("=")[2].split(","))
        return ""

    def connect_to_rabbitmq(self, _address, _timeout):
        if not self.reaches_rabbitmq:
            raise TimeoutError()
        connection = io.BytesIO()
        connection.sendall, connection.recv = connection.write, connection.read
        return contextlib.closing(connection)
