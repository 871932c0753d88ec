"""The soak's judge finds no harm in the product, and finds that of a product with a fault."""

import pytest

from lab.command import PATH, Command
from lab.host import PLUGINS
from lab.mutations import WRONG_SHAPES
from lab.serverless.host import serverless_host
from lab.soak.guests import NETWORKS, Guests
from lab.soak.play import Kind, Play
from lab.soak.traces import PAST_A_FIREWALL, faults_of
from lab.traffic import Traffic

pytestmark = pytest.mark.slow
DEAF_TO_LIBVIRT = (
    "_witnesses/libvirt.py",
    "        if domain is None:\n            error",
    "        if True:\n            error",
)


@pytest.fixture
def host():
    with serverless_host() as own:
        yield own


def test_a_short_soak_cleans_and_harms_nothing(host):
    play = Play(host, Command(host), Kind("14"), seed=1).run(96)

    assert play.counts["removed_flows"] > 0 < play.counts["pings"], str(play)
    assert not play.harm, str(play)


@pytest.mark.parametrize("release", ["14", "29"])
def test_a_port_without_security_that_lost_its_flows_gets_past_its_neighbours_firewall(host, release):
    guests = Guests(host, release, is_hybrid=False)
    vm = guests.new(NETWORKS[0], 11, is_secured=False)
    guests.plug(vm)
    guests.carry_out()

    with Traffic(host) as traffic:
        assert faults_of([vm], guests.bystanders, traffic) == {}
        assert host.audit()["findings"] == []
        host.sh(f"for field in in_port reg5; do ovs-ofctl del-flows br-int $field={vm.stay.ofport}; done")
        assert faults_of([vm], guests.bystanders, traffic) == {vm: PAST_A_FIREWALL}

    assert [(f["reason_code"], f["port_name"]) for f in host.audit()["findings"]] == [("lost_flows", vm.port.device)]


@pytest.mark.parametrize(
    ("mutation", "signs"),
    [
        (WRONG_SHAPES["a live port's entry flow"], ["robbed of  event=DELETED", "cut off"]),
        (DEAF_TO_LIBVIRT, ["robbed of its row"]),
    ],
    ids=["a wrong shape", "a stopped VM's row"],
)
def test_the_harm_of_a_faulty_watcher_is_found(host, mutation, signs):
    command = Command(host)
    with host.mutated(*mutation):
        host.sh(f"cd {PLUGINS}; python3 -B -m plugins.module_utils._command.program {PATH}")

    play = Play(host, command, Kind("29"), seed=1).run(96)

    assert [sign for sign in signs if not any(sign in fault.what for fault in play.harm)] == [], str(play)
