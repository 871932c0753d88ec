"""A clean-up is never wider than what was asked, shown or approved."""

import pytest

from lab.bridges import Port

FIRST, SECOND = Port(14, "fa:16:3e:00:00:01", 1), Port(14, "fa:16:3e:00:00:02", 1)


def accepted(name):
    return [{"name": name, "why": "a ticket is open", "until": "2999-01-01"}]


@pytest.mark.parametrize("setting", ["approved", "only"])
def test_an_id_does_not_cover_a_second_vm_that_has_leaked_on_the_same_number_since(switch, setting):
    shown = switch.with_agents_flows(FIRST.flows(leaked=True)).audit()["subjects"]["stale_ids"]
    switch.add_flows(SECOND.flows(leaked=True))
    before = switch.flows()

    switch.clean(**{setting: shown})

    assert switch.flows() == before
    assert switch.clean(**{setting: switch.audit()["subjects"]["stale_ids"]})["after"]["status"] == "clean"


def test_an_id_goes_on_protecting_its_flows_when_a_second_vms_join_them(switch):
    [shown] = switch.with_agents_flows(SECOND.flows(leaked=True)).audit()["subjects"]["stale_ids"]
    switch.add_flows(FIRST.flows(leaked=True))

    assert switch.clean(spare=[shown])["held_reasons"] == {"spared": 1}
    assert switch.clean(accepted=accepted(shown))["held_reasons"] == {"accepted": 1}


@pytest.mark.parametrize("name", [FIRST.name, FIRST.id, "192.0.2.9", "web-1"])
def test_an_accepted_name_that_may_be_a_stale_ports_stops_the_clean_up(switch, name):
    before = switch.with_agents_flows(FIRST.flows(leaked=True)).flows()

    assert f"accepted names {name}" in switch.clean(accepted=accepted(name), fails=True)["msg"]

    known = [{"mac": FIRST.mac, "port_id": FIRST.id, "ips": ["192.0.2.9"], "labels": ["web-1"]}]
    assert switch.clean(accepted=accepted(name), known_vms=known)["held_reasons"] == {"accepted": 1}
    assert switch.flows() == before


def test_another_hosts_accepted_card_stops_nothing(switch):
    result = switch.with_agents_flows(FIRST.flows(leaked=True)).clean(accepted=accepted("eth9"))

    assert result["after"]["status"] == "clean"
    assert not any("known only by their MAC" in note for note in result["notes"])
