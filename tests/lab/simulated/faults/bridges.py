"""Faults of bridges."""

from ..ovsdb import as_map
from .scene import ACTION, HELD, NO_ACTION, on_a_tunnel, provokes


@provokes(HELD, ACTION)
def no_flows(host, vm):
    host.flows.delete()


@provokes(HELD, ACTION)
def no_flows__on_a_provider_bridge(host, vm):
    host.switch.flows["br-ex"].delete()


@provokes(HELD, ACTION)
def shared_datapath_id(host, vm):
    host.switch.flows["br-ex"].delete()
    host.switch.set("Bridge", "br-ex", datapath_id=host.switch.row("br-int", "Bridge")["datapath_id"])


@provokes(HELD, ACTION)
def flows_missing(host, vm):
    host.flows.delete("table=60, priority=[12] ")


@provokes(HELD, ACTION)
def flows_missing__for_a_provider_network(host, vm):
    host.switch.flows["br-ex"].delete("dl_vlan=1")


@provokes(HELD, ACTION, on_a_tunnel)
def flows_missing__for_a_tunnelled_network(host, vm):
    host.switch.flows["br-tun"].delete("table=4")


@provokes(HELD, ACTION)
def flow_restore_wait(host, vm):
    host.switch.root["other_config"] = as_map({"flow-restore-wait": "true"})


@provokes(HELD, ACTION)
def patch_without_peer(host, vm):
    host.switch.delete_port("phy-br-ex")


@provokes(HELD, ACTION)
def uplink_in_error(host, vm):
    host.switch.lose_number("eth1")


@provokes(HELD, ACTION)
def uplink_down(host, vm):
    host.switch.set("Interface", "eth1", link_state="down")


@provokes(HELD, ACTION)
def uplink_gone(host, vm):
    host.flows.count_packet("dl_vlan=210")
    host.switch.delete_port("eth1")


@provokes(HELD, NO_ACTION)
def no_uplink(host, vm):
    host.switch.delete_port("eth1")


@provokes(HELD, ACTION, on_a_tunnel)
def tunnel_in_error(host, vm):
    host.switch.set("Interface", "vxlan-c0000202", ofport=-1, error="could not add network device (File exists)")


@provokes(HELD, ACTION, on_a_tunnel)
def dead_tunnel(host, vm):
    host.switch.set("Interface", "vxlan-c0000202", ofport=3)


@provokes(HELD, NO_ACTION)
def unused_tunnel_flows(host, vm):
    host.switch.delete_port("vxlan-c0000202")


@provokes(HELD, NO_ACTION, on_a_tunnel)
def old_flood_number(host, vm):
    flood = "table=22,priority=1,dl_vlan=2 actions=pop_vlan,set_field:0x4d->tun_id,output:2,output:9"
    host.agent.write(flood, bridge="br-tun")
