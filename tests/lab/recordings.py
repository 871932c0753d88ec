"""Bridges recorded from real agents, and how to load one into a real switch."""

import re
import shlex
from pathlib import Path

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._audit.offline import surveyed
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._findings.selection import Selection

FOLDER = Path(__file__).parents[1] / "data" / "recordings"
NAMES = sorted(path.name for path in FOLDER.iterdir() if path.is_dir())
DEPARTED_MAC = "fa:16:3e:8c:69:f1"  # In stein-ofport-reused, steered to the heir of its number.
# Stein's DSCP flow, and TaaS's for a VLAN network.
ONLY_OPENFLOW10 = re.compile(r"priority=65535,reg2=0,|priority=20,dl_dst=\S+ actions=(pop|strip)_vlan")


def bare(flow):
    """Without what differs between two dumps of one flow."""
    return re.sub(r"(duration|n_packets|n_bytes|idle_age|hard_age)=[^,]*, |reset_counts |table=0, ", "", flow.strip())


def survey_sosreport(settings):
    """With the reader's notes."""
    with surveyed(settings, Selection()) as recorded:
        return recorded.survey, recorded.notes


class Recording:
    def __init__(self, name):
        self.path = FOLDER / name
        self.stale = {bare(line) for line in self.read("stale.flows").splitlines()}
        self.flows = [
            bare(line)
            for line in self.read("ovs-ofctl_-O_OpenFlow13_dump-flows_br-int").splitlines()
            if "actions=" in line
        ]
        self.misdirected = {flow for flow in self.flows if name == "stein-ofport-reused" and DEPARTED_MAC in flow}

    def read(self, name):
        return (self.path / name).read_text()

    def ports(self):
        """Read without the product's own reader: name, number, tag and external_ids."""
        show, listing = self.read("ovs-vsctl_-t_5_show"), self.read("ovs-vsctl_-t_5_list_interface")
        for number, name in re.findall(
            r"(?m)^ (\d+)\((.*)\)", self.read("ovs-ofctl_-O_OpenFlow13_dump-ports-desc_br-int")
        ):
            record = next(part for part in listing.split("\n\n") if re.search(rf'(?m)^name +: "?{name}"?$', part))
            tag = re.search(rf'Port "?{name}"?\n +tag: (\d+)', show)
            yield name, int(number), tag and int(tag.group(1)), re.search(r"external_ids +: (.*)", record).group(1)

    def load(self, host):
        for name, number, tag, external_ids in self.ports():
            host.add_port(name, number, f"external_ids={shlex.quote(external_ids)}", tag=tag)
        for meter in set(re.findall(r"meter:(\d+)", " ".join(self.flows))):
            host.sh(f"ovs-ofctl -O OpenFlow13 add-meter br-int meter={meter},pktps,band=type=drop,rate=9000")
        old_style = [bare(line) for line in self.read("ovs-ofctl_dump-flows_br-int").splitlines()]
        host.add_flows([flow for flow in self.flows if not ONLY_OPENFLOW10.search(flow)])
        host.add_flows([flow for flow in old_style if ONLY_OPENFLOW10.search(flow)], "OpenFlow10")
        return self
