"""Faults of routers and DHCP servers, each with the traffic that it stops and the question that a ticket would ask."""

from collections.abc import Callable
from typing import NamedTuple

from .routed_cloud import OUTSIDE, gets_its_address, gets_metadata


class Traffic(NamedTuple):
    works: Callable  # Of the cloud and a tenant.
    question: Callable  # Of a tenant.


FLOATING = Traffic(lambda cloud, t: cloud.floating_ip_works(t), lambda t: {"vm": t.floating_ip})
LARGE = Traffic(lambda cloud, t: cloud.floating_ip_works(t, 1400), lambda t: {"vm": t.floating_ip, "peer": OUTSIDE})
OUTWARD = Traffic(lambda _cloud, t: t.private.reaches(OUTSIDE, 1), lambda t: {"vm": OUTSIDE, "peer": t.private.ip})
ACROSS = Traffic(lambda _cloud, t: t.private.reaches(t.public, 1), lambda t: {"vm": t.public.ip, "peer": t.private.ip})
LEASE = Traffic(lambda _cloud, t: gets_its_address(t.public), lambda t: {"vm": t.public.instance})
METADATA = Traffic(lambda _cloud, t: gets_metadata(t.public), lambda t: {"vm": t.public.instance})

# The scripts run on the host, with the namespace's name in $ns and these functions.
_TOOLS = r"""
inside() { ip netns exec $ns "$@"; }
device() { ip -n $ns -o link | grep -o " $1[0-9a-f-]*" | tr -d ' '; }
holder() { ip -n $ns -o address show to $1 | cut -d' ' -f2; }
without() { inside iptables-save -t nat | grep -v -- "$1" | inside iptables-restore; }
daemons() { for pid in $(ip netns pids $ns); do [ "$(cat /proc/$pid/comm)" != $1 ] || echo $pid; done; }
"""


def _central(cloud, tenant):
    """Where the gateway is."""
    names = (prefix + tenant.router for prefix in ("qrouter-", "snat-"))
    return [(host, name) for name in names for host in cloud.holders(name, "qg-")]


def _everywhere(cloud, tenant):
    return [(host, f"qrouter-{tenant.router}") for host in cloud.hosts]


def _spare_then_active(cloud, tenant):
    return sorted(_everywhere(cloud, tenant), key=_central(cloud, tenant).__contains__)


def _beside_public(_cloud, tenant):
    return [(tenant.public.host, f"qrouter-{tenant.router}")]


def _beside_private(_cloud, tenant):
    return [(tenant.private.host, f"qrouter-{tenant.router}")]


def _of_floating_ips(cloud, tenant):
    return [(tenant.public.host, f"fip-{cloud.external.id}")]


def _of_dhcp(cloud, tenant):
    return [(cloud.hosts[0], f"qdhcp-{tenant.networks[0].id}")]


class Fault(NamedTuple):
    sort: str
    code: str
    traffic: Traffic
    places: Callable
    script: str

    def cause(self, cloud):
        tenant = cloud.tenants[self.sort]
        names = f"fixed={tenant.public.ip} floating={tenant.floating_ip} subnet={tenant.networks[0].subnet['cidr']}"
        places = self.places(cloud, tenant)
        assert places
        for host, namespace in places:
            host.sh(f"ns={namespace} {names}\n{_TOOLS}{self.script}")


_UNTRANSLATED = "floating_ip_not_translated", FLOATING
_NO_DNAT, _NO_SNAT = "without '-j DNAT'", "without '-o qg-.* -j SNAT'"
_NO_FORWARDING, _NO_DEFAULT = "inside sysctl -qw net.ipv4.ip_forward=0", "ip -n $ns route delete default"
# The userspace switch holds its devices open, and they would keep the namespace at work.
_DELETED = "kill $(ip netns pids $ns) || true; ip -n $ns address flush up; ip netns delete $ns"
FAULTS = {
    "a DNAT rule is gone": Fault("legacy", *_UNTRANSLATED, _central, _NO_DNAT),
    "the SNAT rule is gone": Fault("legacy", "snat_missing", OUTWARD, _central, _NO_SNAT),
    "qg is down": Fault("legacy", "namespace_link_down", FLOATING, _central, "ip -n $ns link set $(device qg-) down"),
    "qr is gone from br-int": Fault(
        "legacy", "router_port_missing", ACROSS, _central, "ovs-vsctl del-port $(holder $subnet)"
    ),
    "qr has lost its tag": Fault("legacy", "no_tag", ACROSS, _central, "ovs-vsctl clear Port $(holder $subnet) tag"),
    "a floating IP is gone from qg": Fault(
        "legacy",
        "namespace_address_missing",
        FLOATING,
        _central,
        "ip -n $ns address delete $floating/32 dev $(device qg-)",
    ),
    "the default route is gone": Fault("legacy", "route_missing", OUTWARD, _central, _NO_DEFAULT),
    "a subnet's route is gone": Fault("legacy", "route_missing", ACROSS, _central, "ip -n $ns route delete $subnet"),
    "forwarding is off": Fault("legacy", "forwarding_off", ACROSS, _central, _NO_FORWARDING),
    "the namespace is gone": Fault("legacy", "namespace_missing", ACROSS, _central, _DELETED),
    "the metadata proxy is gone": Fault("legacy", "daemon_not_running", METADATA, _central, "kill $(daemons haproxy)"),
    "the DHCP port is gone from br-int": Fault(
        "legacy", "dhcp_port_missing", LEASE, _of_dhcp, "ovs-vsctl del-port $(holder $subnet)"
    ),
    "dnsmasq hangs": Fault("legacy", "daemon_stopped", LEASE, _of_dhcp, "kill -STOP $(daemons dnsmasq)"),
    "dnsmasq is gone": Fault("legacy", "daemon_not_running", LEASE, _of_dhcp, "kill -KILL $(daemons dnsmasq)"),
    "dnsmasq does not know the VM": Fault(
        "legacy",
        "unknown_to_dhcp",
        LEASE,
        _of_dhcp,
        'cd /var/lib/neutron/dhcp/${ns#qdhcp-}; sed -i "/,$fixed/d" host; kill -HUP $(daemons dnsmasq)',
    ),
    "HA: a DNAT rule is gone": Fault("ha", *_UNTRANSLATED, _central, _NO_DNAT),
    "HA: the SNAT rule is gone": Fault("ha", "snat_missing", OUTWARD, _central, _NO_SNAT),
    "HA: the active instance does not forward": Fault("ha", "forwarding_off", ACROSS, _central, _NO_FORWARDING),
    "HA: keepalived is gone everywhere": Fault(
        "ha", "daemon_not_running", ACROSS, _everywhere, "kill $(daemons keepalived); sleep 3"
    ),
    "HA: a failover that Neutron is told of nowhere": Fault(
        "ha",
        "active_unannounced",
        METADATA,
        _spare_then_active,
        'if [ -z "$(holder $subnet)" ]; then pkill -KILL -f "[s]tate-change --router_id ${ns#qrouter-}"; else '
        "ip -n $ns link set $(device ha-) down; sleep 12; ip -n $ns link set $(device ha-) up; sleep 8; fi",
    ),
    "DVR: a DNAT rule is gone": Fault("dvr", *_UNTRANSLATED, _beside_public, _NO_DNAT),
    "DVR: the SNAT rule is gone": Fault("dvr", "snat_missing", OUTWARD, _central, _NO_SNAT),
    "DVR: a stale ARP entry": Fault(
        "dvr",
        "wrong_neighbour",
        ACROSS,
        _beside_private,
        "ip -n $ns neighbour replace $fixed lladdr fa:16:3e:00:00:01 dev $(holder $subnet) nud permanent",
    ),
    "DVR: no proxy ARP for floating IPs": Fault(
        "dvr", "forwarding_off", FLOATING, _of_floating_ips, "inside sysctl -qw net.ipv4.conf.$(device fg-).proxy_arp=0"
    ),
    "DVR: fg is down": Fault(
        "dvr", "namespace_link_down", FLOATING, _of_floating_ips, "ip -n $ns link set $(device fg-) down"
    ),
    "DVR: a floating IP's route is gone": Fault(
        "dvr", "route_missing", FLOATING, _of_floating_ips, "ip -n $ns route delete $floating"
    ),
    "DVR: the way to SNAT is gone": Fault(
        "dvr",
        "route_missing",
        OUTWARD,
        _beside_private,
        "for _ in 1 2; do ip -n $ns rule delete type unicast priority $(ip -n $ns rule | tail -1 | cut -d: -f1); done",
    ),
    "DVR: qr is gone from br-int": Fault(
        "dvr", "router_port_missing", FLOATING, _beside_public, "ovs-vsctl del-port $(holder $subnet)"
    ),
    "DVR: the SNAT namespace is gone": Fault("dvr", "namespace_missing", OUTWARD, _central, _DELETED),
}
