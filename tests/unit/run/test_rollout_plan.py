from datetime import datetime

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._agent import decisions
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._base.errors import BadSetting
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._results.agent import (
    AgentDescription,
    AgentDetails,
    DueHost,
    FixStatus,
    Preflight,
    Risk,
    RolloutResult,
)
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._settings.groups import AgentRolloutSettings
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._run.groups import RolloutSettings
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._run.rollout import Progress, deadline, gate
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._run.rollout import plan as rollout_plan


def host(name, layout="venv", release="14.0.0", has_routers=False, restart=True, has_ports=True):
    return DueHost(layout, release, has_ports, has_routers, restart, name=name)


def test_canaries_then_growing_batches_then_routers_singly():
    hosts = [host("net1", has_routers=True), host("net2", has_routers=True), host("quiet", release="9", restart=False)]
    hosts += [host(f"compute{number}") for number in range(30)] + [
        host("kolla", "container"),
        host("new", release="29"),
    ]

    plan = rollout_plan(hosts, 10)

    assert plan.canaries == plan.hosts[:3] == ["compute0", "kolla", "new"]
    assert plan.sizes == [1, 1, 1, 2, 4, 8, 10, 5, 1, 1, 1]
    assert plan.hosts[-3:] == ["net1", "net2", "quiet"]
    assert sorted(plan.hosts) == sorted(each.name for each in hosts)


def test_a_host_without_ports_is_not_the_canary():
    assert rollout_plan([host("empty", has_ports=False), host("busy")], 10).canaries == ["busy"]


def test_a_batch_stays_within_one_rack_and_an_interrupted_host_goes_first():
    hosts = [host(f"{rack}{number}")._replace(failure_domain=rack) for number in range(5) for rack in "ab"]
    hosts[-1] = hosts[-1]._replace(interrupted=True)

    plan = rollout_plan(hosts, 4)

    assert plan.hosts == ["b4", "a0", "a1", "a2", "a3", "a4", "b0", "b1", "b2", "b3"]
    assert plan.sizes == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("turns", "budget", "stopped"),
    [
        ({"canary": {"outcome": "restarted"}}, 0, False),
        ({"canary": {"outcome": "unchanged"}}, 9, True),
        ({"canary": {"outcome": "rolled_back", "msg": "x"}}, 9, True),
        ({"a": {"outcome": "unchanged"}, "b": {"outcome": "changed"}}, 0, False),
        ({"a": {"unreachable": True}}, 0, True),
        ({"a": {"outcome": "restarted", "msg": "the unit cannot be written"}}, 0, True),
        ({"a": {}}, 1, False),
        ({"a": {}, "b": {"outcome": "skipped", "msg": "x"}}, 1, True),
    ],
)
def test_the_gate(turns, budget, stopped):
    results = {name: RolloutResult(**turn) for name, turn in turns.items()}

    assert gate(results, Progress(canaries=["canary"]), budget).stopped == stopped


NOW = datetime.fromisoformat("2027-01-31T23:00+00:00").timestamp()


@pytest.mark.parametrize(
    ("text", "minutes"),
    [
        ("90m", 90),
        ("1h 30m", 90),
        ("4:30Z", 330),
        ("22:50 UTC", -10),
        ("04:30+01:00", 270),
        ("2027-02-01 01:00+00:00", 120),
    ],
)
def test_the_end_of_a_change_window(text, minutes):
    assert deadline(text, NOW) == NOW + 60 * minutes


@pytest.mark.parametrize("value", [1350, "2027-02-01", "25:00", "tomorrow", ""])
def test_an_end_that_is_unclear_is_refused(value):
    with pytest.raises(BadSetting, match="not_after"):
        RolloutSettings({"not_after": value})


AGENT = AgentDescription(details=AgentDetails(service="unit"), preflight=Preflight([Risk("rabbitmq", "No broker.")]))


@pytest.mark.parametrize(
    ("restart", "needed", "remembers", "restarts"),
    [
        ("needed", False, True, False),
        ("needed", True, False, True),
        ("remembering", False, True, True),
        ("remembering", False, False, False),
        ("always", False, False, True),
    ],
)
def test_who_restarts(restart, needed, remembers, restarts):
    agent = AgentDescription(details=AgentDetails(remembers_leaks=remembers))

    assert (
        decisions.restarts(agent, decisions.Need(False, needed), AgentRolloutSettings({"restart": restart})) == restarts
    )


def test_a_refusal_names_its_override():
    accepting = AgentRolloutSettings({"accept_risks": "rabbitmq"})

    assert decisions.refusal(AGENT, AgentRolloutSettings()).endswith("neutron_ovs_accept_risks=rabbitmq.")
    assert decisions.refusal(AGENT, accepting) is None
    assert "neutron_ovs_service" in decisions.refusal(AGENT._replace(details=AgentDetails()), accepting)


def test_a_restart_must_bring_up_the_code_that_was_changed():
    after = AgentDescription(
        fixes={"fix": FixStatus("running", running=True)}, details=AgentDetails(site_packages="/a")
    )

    assert decisions.complaint(after, "/a", ["fix"], present=True) is None
    assert "undid the edit" in decisions.complaint(after, "/a", ["fix"], present=False)
    assert "now runs from /a" in decisions.complaint(after, "/b", [], present=True)
