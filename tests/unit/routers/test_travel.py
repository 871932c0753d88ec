"""The way that Neutron's settings give a packet, in a recorded cloud with three routers."""

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._model.catalog import Catalog
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._neutron_api.names import End, Names
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._neutron_api.travel import Traveller
from lab.recorded_routers import recording

OUTSIDE = "198.18.0.1"
PUBLIC, PRIVATE, FLOATING = "10.31.1.57", "10.31.2.114", "203.0.113.148"  # Behind the legacy router.


def trip(source, target, **legacy):
    resources = recording()["neutron"]
    next(each for each in resources["routers"] if each["name"] == "legacy").update(legacy)
    catalog = Catalog(resources)
    ends = (End(ip) if ip == OUTSIDE else Names(None, catalog).ends(ip)[0] for ip in (source, target))
    return Traveller(catalog).trip(*ends)


@pytest.mark.parametrize(
    ("source", "target", "routers", "arrives_as"),
    [
        (PRIVATE, PUBLIC, ["legacy"], (PRIVATE, PUBLIC)),
        (PUBLIC, "10.31.1.2", [], (PUBLIC, "10.31.1.2")),
        (OUTSIDE, FLOATING, ["legacy"], (OUTSIDE, PUBLIC)),
        (PUBLIC, OUTSIDE, ["legacy"], (FLOATING, OUTSIDE)),
        ("10.33.1.254", FLOATING, ["dvr", "legacy"], ("203.0.113.215", PUBLIC)),
    ],
)
def test_a_packet_crosses_its_routers_and_is_translated(source, target, routers, arrives_as):
    found = trip(source, target)

    assert ([each.router["name"] for each in found.crossings], found[:2], found.lacks) == (routers, arrives_as, "")


@pytest.mark.parametrize(
    ("source", "target", "legacy", "words"),
    [
        (OUTSIDE, PRIVATE, {}, "It needs a floating IP"),
        ("10.32.1.43", PUBLIC, {}, "It leaves the cloud from 203.0.113.41"),
        (PRIVATE, PUBLIC, {"admin_state_up": False}, "The router legacy is administratively down"),
        (PRIVATE, OUTSIDE, {"routes": [{"destination": "198.18.0.0/15", "nexthop": "10.31.1.9"}]}, "No router has"),
        (PRIVATE, OUTSIDE, {"routes": [{"destination": "198.18.0.0/15", "nexthop": "10.31.1.1"}]}, "in a circle"),
    ],
)
def test_what_is_missing_is_named(source, target, legacy, words):
    assert words in trip(source, target, **legacy).lacks


def test_a_route_through_a_vm_is_not_guessed_at():
    found = trip(PRIVATE, OUTSIDE, routes=[{"destination": "198.18.0.0/15", "nexthop": PUBLIC}])

    assert (found.lacks, "is the VM" in found.unknown) == ("", True)
