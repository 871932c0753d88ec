"""Recorded routers are healthy, and each edit of one is one fault, or none if it changes no packet's way."""

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._routers import faults as sorts
from lab.recorded_routers import faults

FIRST_RULE = "-A PREROUTING -j"


@pytest.mark.parametrize(("host", "name"), [("a", "legacy"), ("a", "ha"), ("b", "ha"), ("a", "dvr"), ("b", "dvr")])
def test_a_healthy_router_has_no_fault(host, name):
    assert faults(host, name) == []


@pytest.mark.parametrize(
    ("host", "name", "pattern", "replacement", "found"),
    [
        ("a", "legacy", ".*-j DNAT.*", "", [sorts.NO_NAT]),
        ("a", "legacy", "--to-destination 10.31.1.57", "--to-destination 10.31.1.58", [sorts.NO_NAT]),
        ("a", "legacy", ".*--to-source 203.0.113.148.*", "", [sorts.NO_NAT]),
        ("a", "legacy", ".*-A PREROUTING -j.*", "", [sorts.NO_NAT]),
        ("a", "legacy", FIRST_RULE, f"-A PREROUTING -d 203.0.113.0/24 -j ACCEPT\n{FIRST_RULE}", [sorts.NO_NAT]),
        ("a", "legacy", FIRST_RULE, f"-A PREROUTING -p tcp -m tcp --dport 25 -j ACCEPT\n{FIRST_RULE}", []),
        ("a", "legacy", "neutron-l3-agent-", "neutron-vpn-agen-", []),
        ("a", "legacy", ".*-o qg-.* -j SNAT.*", "", [sorts.NO_SNAT]),
        ("a", "legacy", "default via 203.0.113.1 ", "default via 203.0.113.2 ", [sorts.NO_ROUTE]),
        ("a", "legacy", r"(qg-\S+ \S+ mtu) 1500", r"\1 1400", [sorts.SMALL_MTU]),
        ("a", "legacy", r"(qg-\S+ \S+ mtu) 1500", r"\1 9000", []),
        ("a", "legacy", r"(qg-\S+ \S+),UP,", r"\1,", [sorts.LINK_DOWN]),
        ("a", "legacy", ".*inet 203.0.113.148/32.*", "", [sorts.NO_ADDRESS]),
        ("a", "legacy", "ip_forward:1", "ip_forward:0", [sorts.TURNED_OFF]),
        ("b", "ha", r"(qg-\S+ \S+),UP,", r"\1,", []),
        ("a", "dvr", ".*from 10.33.1.254 lookup.*", "", [sorts.NO_ROUTE]),
        ("a", "dvr", "proxy_arp:1", "proxy_arp:0", [sorts.TURNED_OFF]),
        ("b", "dvr", ".*from 10.33.2.1/24 lookup.*", "", [sorts.NO_ROUTE]),
        ("b", "dvr", "lladdr fa:16:3e:9b:21:e3", "lladdr fa:16:3e:00:00:01", [sorts.WRONG_NEIGHBOUR]),
    ],
)
def test_an_edited_namespace(host, name, pattern, replacement, found):
    assert faults(host, name, pattern, replacement) == found


@pytest.mark.parametrize(
    ("host", "name", "fields", "found"),
    [
        ("a", "ha", {"active_on": ["another"]}, [sorts.TOO_MANY_ACTIVE]),
        ("a", "ha", {"active_on": []}, [sorts.UNANNOUNCED]),
        ("b", "ha", {"active_on": []}, [sorts.NONE_ACTIVE]),
        ("a", "legacy", {"routes": [("10.99.0.0/24", "10.31.2.114")]}, [sorts.NO_ROUTE]),
        ("a", "legacy", {"id": "another"}, [sorts.NO_NAMESPACE]),
    ],
)
def test_a_router_that_neutron_has_otherwise(host, name, fields, found):
    assert faults(host, name, **fields) == found


def test_a_router_that_is_set_not_to_translate_needs_no_such_rule():
    assert faults("a", "legacy", ".*-o qg-.* -j SNAT.*", does_snat=False) == []
