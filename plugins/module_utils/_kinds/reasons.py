"""Every verdict's reason, and what to do about it."""

from typing import NamedTuple

STALE, HELD = "stale", "held"


class Reason(NamedTuple):
    verdict: str
    needs_action: bool
    text: str


_REWIRE = "Rewire {name}: set rewire, or update the port in Neutron."

REASONS = {
    # Stale.
    "dead_ofport": Reason(STALE, True, "No port has ofport {ofport} any more. A clean-up removes its flows."),
    "departed_mac": Reason(
        STALE, True, "{mac} has left, and is steered to {heir}, which has its old ofport. A clean-up removes the flows."
    ),
    "orphaned_row": Reason(STALE, True, "It has had no device and no domain for {age} s. A clean-up removes the row."),
    "port_gone": Reason(STALE, True, "It has no device, no domain and no port in Neutron. A clean-up removes the row."),
    "bound_elsewhere": Reason(
        STALE, True, "It has no device and no domain, and Neutron binds it to {host}. A clean-up removes the row."
    ),
    # A VM or a port that may come back.
    "vm_stopped": Reason(HELD, False, "It belongs to {domain}, which is not running. Nothing to do."),
    "vm_defined": Reason(HELD, False, "It belongs to {domain}. A sosreport does not show whether that runs."),
    "vm_without_device": Reason(
        HELD, True, "{domain} is running, but {name} has no device. Unless it is booting, hard-reboot the VM."
    ),
    "vm_on_host": Reason(
        HELD,
        True,
        "{name} names {domain}, which is on this host but lacks this interface. Unless the port is "
        "being attached, delete the row with ovs-vsctl del-port.",
    ),
    "port_arriving": Reason(HELD, False, "{name} is being plugged. Nothing to do."),
    "ofport_requested": Reason(
        HELD,
        False,
        "{name} sets ofport_request, so it would come back unfiltered without these flows. They go when the row does.",
    ),
    "expected_here": Reason(HELD, False, "Neutron binds or migrates this port to this host. Nothing to do."),
    "too_young": Reason(
        HELD,
        False,
        "First seen orphaned {age} s ago, and a VM may be arriving. It is stale after min_row_age, {limit} s.",
    ),
    "unsettled": Reason(HELD, False, "It was not stale in both looks. The next run judges it again."),
    # Evidence is missing.
    "libvirt_unavailable": Reason(
        HELD, True, "libvirt cannot say whether a VM owns it ({error}). Start libvirt or set libvirt_command_prefix."
    ),
    "neutron_unavailable": Reason(
        HELD, True, "Neutron's API is configured but is no witness ({error}). Mend that, or set neutron_ovs_api=never."
    ),
    "neutron_not_asked": Reason(HELD, False, "It appeared after Neutron was asked. The next run judges it."),
    "age_unknown": Reason(HELD, True, "No domain owns it, but one look cannot show for how long. Audit the live host."),
    "incomplete_report": Reason(HELD, True, "The sosreport's list of ports is incomplete. Audit the live host."),
    "no_sibling": Reason(
        HELD, False, "These flows name only {mac}, and nothing ties them to a dead port. They steer no traffic to one."
    ),
    "not_agent_bridge": Reason(
        HELD,
        True,
        "The bridge has no canary flow, so it is not known to be the OVS agent's. Check that the agent runs.",
    ),
    "no_bundles": Reason(
        HELD, True, "The bridge lacks OpenFlow13, which a guarded delete needs. Add it to the bridge's protocols."
    ),
    # Not this collection's to remove.
    "skip_cleanup": Reason(HELD, False, "The row has the key skip_cleanup. Remove the key to have it judged."),
    "not_vm_port": Reason(HELD, True, "It has no ofport and is not a VM's port ({error}). Mend or delete it by hand."),
    "other_error": Reason(HELD, True, "It failed for another cause than a missing device ({error}). See the OVS log."),
    "shared_iface_id": Reason(
        HELD,
        True,
        "{other} is live with the same iface-id, and deleting this row could unbind it. "
        "Delete it by hand when that VM can take a pause.",
    ),
    "number_inherited": Reason(
        HELD,
        True,
        "{heir} has the old ofport of {name}. If the row went, the agent could delete the flows of {heir}. "
        "Restart the agent first (patch_agent with neutron_ovs_restart=always).",
    ),
    "unknown_shape": Reason(
        HELD,
        True,
        "They name the dead ofport {ofport}, but Neutron writes no such flow for a VM. "
        "Find out who does, and remove them by hand.",
    ),
    "unreadable": Reason(HELD, True, "{count} lines of the dump cannot be read, such as: {line}. Please report this."),
    "qvo_without_vm": Reason(
        HELD,
        True,
        "No domain has this hybrid plug. Unless a VM is arriving, delete the port, its veth pair and its qbr bridge.",
    ),
    "trunk_without_peer": Reason(
        HELD, True, "Its peer {peer} is gone. If the trunk's VM has left this host, delete it with ovs-vsctl del-port."
    ),
    "unreferenced": Reason(
        HELD, False, "Nothing refers to it, so it shapes no traffic. To tidy: ovs-vsctl destroy {table} {uuid}"
    ),
    # A live port is wired wrongly.
    "steered_to_dead_port": Reason(
        HELD,
        True,
        "{mac} of the live port {name} is steered to the dead ofport {target}. "
        "Removing the flows would bypass its security group. " + _REWIRE,
    ),
    "steered_to_other_port": Reason(HELD, True, "{mac} of the live port {name} is steered to {other}. " + _REWIRE),
    "lost_flows": Reason(HELD, True, "The live port {name} lacks firewall flows and may be unfiltered. " + _REWIRE),
    "wrong_vlan": Reason(
        HELD,
        True,
        "The flows of {name} use VLAN {vlan}, but its tag is {tag}. " + _REWIRE + " If that fails, restart the agent.",
    ),
    "dropped_while_up": Reason(
        HELD, True, "{name} is enabled, but the drop flow from when it was down remains. Restart the agent."
    ),
    # The operator's choice.
    "spared": Reason(HELD, False, "It is stale, and spare names it."),
    "kind_not_chosen": Reason(HELD, True, "It is stale, but kinds leaves it out."),
    "not_approved": Reason(HELD, True, "It is stale, but was not in the approved audit. Audit and approve again."),
}
