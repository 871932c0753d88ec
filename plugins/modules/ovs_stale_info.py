#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: ovs_stale_info
short_description: Report what lost Neutron ports have left in Open vSwitch
version_added: 1.0.0
description:
  - Finds the flows and Interface rows of ports that have left the host, and what cuts a live VM off.
  - Gives each finding a verdict and a reason. Changes nothing; it reads O(state_dir) but does not write it.
  - Fails if the host cannot be inspected.
author: fleetops.neutron_ovs contributors (@fleetops)
extends_documentation_fragment:
  - fleetops.neutron_ovs._options.ovs_stale_info
  - fleetops.neutron_ovs._modes.reads
seealso:
  - module: fleetops.neutron_ovs.ovs_stale
  - module: fleetops.neutron_ovs.ovs_row_sightings
"""

EXAMPLES = r"""
- name: Ask whether this host black-holes a VM
  fleetops.neutron_ovs.ovs_stale_info:
    only: ["fa:16:3e:5d:f3:78"]
  become: true
  register: audit
"""

RETURN = r"""
status:
  description: V(clean), V(findings), or V(not_applicable) where nothing depends on Open vSwitch.
  returned: success
  type: str
status_words:
  description: The status as a person is told it. That is V(clean in part) where C(not_checked) names something.
  returned: success
  type: str
  version_added: 1.2.0
summary:
  description: The integers C(stale_flows), C(stale_rows), C(held_flows) and C(held_rows).
  returned: success
  type: dict
findings:
  description: One entry for each subject, worst first. A value that is not known is null.
  returned: success
  type: list
  elements: dict
  contains:
    id: {description: Stays the same from run to run., type: str, sample: "flows:7:fa163e5df378"}
    kind:
      description:
        - Such as V(flows), V(row) or V(miswired). The manual's page on verdicts has them all.
      type: str
    verdict: {description: V(stale) or V(held)., type: str}
    needs_action: {description: False where nothing is wrong or waiting is enough., type: bool}
    reason_code: {description: The reason as a fixed word., type: str, sample: dead_ofport}
    reason: {description: The reason and what to do., type: str}
    cure:
      description: The command that cures it. HOST in it stands for the host's name in the inventory.
      type: str
      version_added: 1.1.0
    cure_data:
      description:
        - The cure as data. Its C(action) is V(cleanup) with C(settings), V(restart_agent), or one of V(ovs_command),
          V(host_command) and V(cloud_command) with the words of its C(commands) and any C(prefix) for them.
      type: dict
      version_added: 1.2.0
    trace: {description: The C(ovs-appctl) command that shows where a packet fails., type: str, version_added: 1.2.0}
    help: {description: The reason's section of the manual., type: str, version_added: 1.2.0}
    hurts:
      description: Up to 10 ports here that it cuts off, each as in RV(live_ports) and with its C(port_name).
      type: list
      elements: dict
      version_added: 1.1.0
    accepted: {description: The C(why) and C(until) of its acceptance., type: dict, version_added: 1.1.0}
    hurts_omitted: {description: How many ports that list leaves out., type: int, version_added: 1.1.0}
    ofport: {description: The OpenFlow port number., type: int}
    macs: {description: The MACs concerned., type: list, elements: str}
    port_name: {description: The name of the Interface row., type: str}
    port_id: {description: The Neutron port., type: str}
    instance_id: {description: The VM., type: str}
    vm_name: {description: Nova's name of the VM where libvirt has it., type: str, version_added: 1.2.0}
    project_id: {description: The port's project according to Neutron., type: str}
    present_host: {description: The host to which Neutron binds the port now., type: str}
    bound_elsewhere: {description: Neutron binds the port to another host and does not expect it here., type: bool}
    tag: {description: The row's local VLAN., type: int}
    first_seen: {description: When the row was first seen orphaned., type: str}
    flow_count: {description: How many flows., type: int}
    tables: {description: How many flows in each table., type: dict}
    steers_traffic: {description: Some of the flows capture traffic for a MAC., type: bool}
    dropping_traffic: {description: The counters of those flows rose between the two looks., type: bool}
findings_omitted:
  description: How many findings O(max_findings) left out.
  returned: success
  type: int
subjects:
  description:
    - Whole lists, whatever O(max_findings) is. C(stale_ids), C(held_ids), C(miswired_ids), C(macs) and C(port_ids).
    - C(action_ids) need action. A clean-up can rewire C(rewirable_ids), and puts back the rows of C(stranded_ids).
    - C(steered_macs) are captured by a finding that needs action. Of those, C(dropping_macs) lose traffic now.
    - C(dormant_macs) are steered to the port of a VM that is stopped or arriving. C(cut_off_macs) are hurt here.
  returned: success
  type: dict
held_reasons:
  description: How many findings are held for each reason code.
  returned: where Open vSwitch is present
  type: dict
needs_action:
  description: How many findings need action.
  returned: where Open vSwitch is present
  type: int
bridge:
  description:
    - Its C(name), C(backend) (V(ovs_agent), V(ovn) or V(unknown)), and its numbers of C(flows) and C(ports).
    - C(database) is the UUID of the root row of its OVSDB.
  returned: where Open vSwitch is present
  type: dict
narrowed:
  description: Whether O(only) left part of the host out.
  returned: where Open vSwitch is present
  type: bool
  version_added: 1.1.0
not_checked:
  description: Each check that did not run, and why. V(clean) says nothing of these.
  returned: where Open vSwitch is present
  type: list
  elements: str
  version_added: 1.1.0
unmatched:
  description: The names in O(only) and O(spare) that fit nothing on this host or in O(known_vms).
  returned: where Open vSwitch is present
  type: list
  elements: str
  version_added: 1.1.0
live_macs:
  description: The MAC of every live Neutron port.
  returned: where Open vSwitch is present
  type: list
  elements: str
live_ports:
  description: The C(mac), C(port_id), C(instance_id), C(vm_name) and C(ips) of up to 300 live ports.
    A host with more than 300 findings lists 100.
  returned: where Open vSwitch is present
  type: list
  elements: dict
live_ports_omitted:
  description: How many live ports that list leaves out.
  returned: where Open vSwitch is present
  type: int
hostname:
  description: The host's name in Open vSwitch, or an empty string.
  returned: where Open vSwitch is present
  type: str
observed_at:
  description: The host's clock at the last look, in seconds since 1970.
  returned: where Open vSwitch is present
  type: float
notes:
  description: What limited the verdicts, and damaged or foreign files in O(state_dir).
  returned: where Open vSwitch is present
  type: list
  elements: str
agent:
  description: What M(fleetops.neutron_ovs.neutron_agent_info) returns.
  returned: with O(agent)
  type: dict
sightings:
  description: The value for M(fleetops.neutron_ovs.ovs_row_sightings).
  returned: when the host's stored memory is out of date
  type: dict
ports_to_ask_about:
  description: The ids of the live ports about which the roles ask Neutron.
  returned: with O(for_neutron), or with Neutron's rules
  type: list
  elements: str
  version_added: 1.2.0
to_compare:
  description: What the roles need in order to compare this host with Neutron.
  returned: with O(for_neutron) or with Neutron's rules, where the bridge is the OVS agent's
  type: dict
  version_added: 1.2.0
asked_neutron:
  description: Whether the host was given Neutron's answers, or the error that took their place.
  returned: where Open vSwitch is present
  type: bool
  version_added: 1.2.0
passed_over:
  description: Why the product does not concern this host.
  returned: when RV(status) is V(not_applicable)
  type: str
  version_added: 1.1.0
stale_ports:
  description: How many ports are stale, as C(max_ports) of a clean-up counts them.
  returned: where Open vSwitch is present
  type: int
  version_added: 1.1.0
unchecked_kinds:
  description: The kinds of finding that RV(not_checked) is about. Without O(neutron), also those that need it.
  returned: where Open vSwitch is present
  type: list
  elements: str
  version_added: 1.1.0
local_runs:
  description: The clean-ups of the last 14 days by the command or the watcher, as the list of runs has them.
  returned: if there are any
  type: list
  elements: dict
  version_added: 1.1.0
watcher:
  description: Whether it is C(running) and C(cleans), why it is C(stuck) or C(halted), its C(error), and its counters.
  returned: where the watcher has run
  type: dict
  version_added: 1.1.0
"""

from ..module_utils._audit import auditing
from ..module_utils._module import entry
from ..module_utils._settings.groups import AuditSettings


def main() -> None:
    entry.run(AuditSettings, auditing.audit)


if __name__ == "__main__":
    main()
