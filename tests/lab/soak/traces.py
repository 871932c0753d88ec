"""What the switch's traces say of each VM. This shares nothing with the product."""

from .guests import NETWORKS, PAIR

CARD, STRANGER, EVERYONE = "card-ex", "02:00:00:00:00:09", "ff:ff:ff:ff:ff:ff"
DHCP_REPLY, FORBIDDEN = "udp,udp_src=67,udp_dst=68", "udp,udp_src=9,udp_dst=9"
PAIR_IS_LOST, PAST_A_FIREWALL = "without its address pair", "able to pass a neighbour's firewall"


def _from_the_wire(network, mac, ip, packet="icmp,icmp_type=8"):
    frame = f"in_port={CARD},dl_vlan={network.segment},dl_src={STRANGER},dl_dst={mac}"
    return "br-ex", f"{frame},{packet},nw_src={network.address(4, 254)},nw_dst={ip}"


def _questions(vm, bystander):
    """Each is a packet, a device, whether it must get there, and the fault if not."""
    port = vm.port
    stranger = port.network.address(4, 254)

    def sent(to, packet, mac=port.mac):
        return "br-int", f"in_port={vm.stay.ofport},dl_src={mac},dl_dst={to},{packet}"

    ping = _from_the_wire(port.network, port.mac, vm.ip)
    yield ping, port.device, not vm.is_closed, "unfiltered" if vm.is_closed else "cut off"
    yield _from_the_wire(port.network, port.mac, vm.ip, DHCP_REPLY), port.device, True, "cut off"
    for mac, ip in port.addresses:
        yield sent(STRANGER, f"icmp,icmp_type=8,nw_src={ip},nw_dst={stranger}", mac), CARD, True, "cut off"
    if port.is_secured:
        forged = f"arp,arp_op=1,arp_sha={port.mac},arp_spa={port.network.address(4, 1)},arp_tpa={stranger}"
        yield sent(EVERYONE, forged), CARD, False, "able to spoof"
    elif bystander:  # It works without its flows, but they are what leads its packets to its neighbours' rules.
        packet = sent(bystander.port.mac, f"{FORBIDDEN},nw_src={vm.ip},nw_dst={bystander.ip}")
        yield packet, bystander.port.device, False, PAST_A_FIREWALL


def _is_pair_served(holders, traffic):
    """It must reach one of the VMs that share it, and only through that VM's firewall."""
    packets = (_from_the_wire(NETWORKS[0], PAIR[1], PAIR[0], each) for each in (DHCP_REPLY, FORBIDDEN))
    allowed, forbidden = traffic.trace(list(packets))
    filtered = (vm for vm in holders if not vm.port.is_hybrid)
    return any(vm.port.device in allowed for vm in holders) and not any(vm.port.device in forbidden for vm in filtered)


def faults_of(vms, bystanders, traffic):
    """By VM."""
    asked = [(vm, *question) for vm in vms for question in _questions(vm, bystanders.get(vm.port.network))]
    answers = traffic.trace([packet for _vm, packet, *_rest in asked])
    holders = [vm for vm in vms if vm.port.pairs]
    faults = dict.fromkeys(holders, PAIR_IS_LOST) if holders and not _is_pair_served(holders, traffic) else {}
    for (vm, _packet, device, must_arrive, fault), actions in zip(asked, answers, strict=True):
        if (device in actions) != must_arrive:
            faults[vm] = fault
    return faults
