"""On the real agent of each release, each fix that it gets by default: its fault without it, and none with it."""

import contextlib
import os

import pytest

from lab.host import AGENT_UNIT
from lab.serverless.cloud import OPEN_PORT
from lab.serverless.host import HOLD, LOG, serverless_host
from lab.serverless.life import Life, churn, vm
from lab.serverless.releases import image_of, series_of
from lab.shell import wait_for

pytestmark = pytest.mark.slow
# `make test-all` has time for these. docs/agent.md names the others.
RELEASES = os.environ.get("RELEASES", "14.0.0 16.4.2 20.5.0 22.2.1 24.2.2 26.0.6 28.0.0 28.0.2 29.0.0").split()
EVENTS = 30


def leaks_a_stopped_port(life):
    leaks = []
    for port in (vm(11), vm(21, group="")):
        number = life.do(life.plug, port)
        life.do(life.stop, port)
        life.do(life.unplug, port)
        leaks += life.host.flows_of(number, port.mac)
    return bool(leaks)


def leaks_a_port_that_is_updated_as_it_goes(life):
    """The agent has read its events and is about to look the updated port up, when the row goes."""
    port, host = vm(12, group=""), life.host
    number = life.do(life.plug, port)
    host.sh(f"touch {HOLD}")
    life.update(port)
    wait_for("the agent to take the update", lambda: host.succeeds(f"test -s {HOLD}"))
    life.unplug(port)
    host.sh(f"sleep 1; rm {HOLD}")
    life.settle()
    return bool(host.flows_of(number, port.mac))


def cuts_off_the_heir_of_a_number(life):
    """From 17 to 21, only if the agent has not seen the last owner at -1 before it meets the heir."""
    harms = []
    for first, heir, is_seen in ((vm(13), vm(14), True), (vm(23), vm(24), False), (vm(33, group=""), vm(34), False)):
        number = life.do(life.plug, first)
        with contextlib.nullcontext() if is_seen else life.slow_agent():
            life.stop(first)
            if is_seen:
                life.settle()
            life.plug(heir, number)
        life.settle()
        life.do(life.unplug, first)
        assert life.host.ofport(heir.device) == number
        harms.append(not life.admits(heir) or life.admits(heir, OPEN_PORT + 1))
    return any(harms)


def cuts_off_a_port_with_its_dead_row(life):
    port, name = vm(15), "vhusecond"
    life.do(life.plug, port)
    life.do(life.stop, port)
    life.do(life.plug, port, name=name)
    life.do(life.unplug, port)
    return not life.admits(port, name=name) or life.admits(port, OPEN_PORT + 1, name=name)


def shuts_out_a_member_with_another_groups_prefix(life):
    server, member = vm(16, "servers"), "10.7.0.5"
    for group, members, address in (("servers", "clients", member), ("others", "lan", "10.7.0.0/24")):
        life.allow_members(group, members)
        life.set_members(members, address, "10.99.0.1")
    for port in (server, vm(17, "others")):
        life.do(life.plug, port)
    assert life.admits(server, source=member)
    life.set_members("lan", "10.99.0.1")
    return not life.admits(server, source=member)


def admits_a_former_member(life):
    server, member = vm(18, "database"), "10.8.0.5"
    life.allow_members("database", "apps")
    life.set_members("apps", "10.8.0.4")
    life.do(life.plug, server)
    life.set_members("apps", "10.8.0.4", member)
    assert life.admits(server, source=member)
    life.set_members("apps", "10.8.0.4")
    return life.admits(server, source=member)


# `unplugged_member` mends the agent's cache of the server, and so is shown with one, in test_drift.py.
FAULTS = {
    "lp1992109": leaks_a_stopped_port,
    "lost_removal": leaks_a_stopped_port,
    "skipped_port": leaks_a_port_that_is_updated_as_it_goes,
    "vacated_number": cuts_off_the_heir_of_a_number,
    "second_row": cuts_off_a_port_with_its_dead_row,
    "removed_prefix": shuts_out_a_member_with_another_groups_prefix,
    "lp1907491": admits_a_former_member,
}


@pytest.fixture(scope="module", params=RELEASES)
def life(request):
    with serverless_host(image_of(request.param)) as host:
        yield Life(host, request.param)


def by_default(life):
    life.host.module("neutron_agent_patch", state="absent")
    return [name for name, fix in life.host.agent()["fixes"].items() if fix["state"] == "missing"]


def test_each_fault_shows_without_its_fix_and_none_with_all(life):
    fixes, shown = by_default(life), {}
    for name in (each for each in FAULTS if each in fixes):
        life.run_with(*shown)  # Not the later ones: skipped_port would hide the leak of lp1992109.
        shown[name] = FAULTS[name](life)

    life.run_with("auto")

    left = [fault.__name__ for fault in dict.fromkeys(FAULTS.values()) if fault(life)]
    print(f"{life.host.release}: {shown}")
    assert (shown, left) == (dict.fromkeys(shown, True), [])
    assert len(shown) > 1


def test_churn_leaves_nothing_stale_and_nothing_more_open_than_with_the_stock_agent(life):
    seed = series_of(life.host.release)
    life.run_with()
    open_by_stock, _ports = churn(life, seed, EVENTS)
    life.run_with("auto")

    too_open, ports = churn(life, seed, EVENTS)

    print(f"{life.host.release}: too open at {len(too_open)} moments, and at {len(open_by_stock)} with the stock agent")
    assert too_open - open_by_stock == set()
    assert [each for each in too_open if "after" in each] == []
    assert [port.number for port in ports if life.admits(port) == (port.groups == ("closed",))] == []
    assert life.host.audit(min_row_age=0)["findings"] == []


def test_the_preflight_knows_which_agent_cannot_restart_without_tunnels(life):
    host = life.host
    host.configure(agent__tunnel_types="")
    is_a_risk = "no_tunnels" in [each["code"] for each in host.agent(preflight=True)["risks"]]

    host.sh(f"systemctl stop {AGENT_UNIT}; rm {LOG}; systemctl start {AGENT_UNIT}")

    end = wait_for("its start", lambda: host.sh(f"grep -o 'thread died\\|initialized successfully' {LOG}", check=False))
    assert is_a_risk == ("died" in end) == (host.release == "28.0.0")
