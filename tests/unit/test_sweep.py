"""A restart waits for the predecessor's flows to go, on the bridges and in the tables that the agent sweeps."""

import pytest

BRIDGES = "[ovs]\nbridge_mappings = physnet: br-ex\n[agent]\ntunnel_types = vxlan\n"


def restart_leaving(host, bridge, table, settings=BRIDGES, **options):
    host.agent.config_file.write_text(host.agent.config_file.read_text() + settings)
    host.switch.flows[bridge].add(f"table={table},priority=77 actions=drop")  # This agent leaves cookie 0 alone.
    return host.restart_agent(**options)


@pytest.mark.parametrize(("bridge", "table"), [("br-int", 82), ("br-ex", 0), ("br-tun", 20)])
def test_an_old_flow_that_stays_fails_the_restart(host, bridge, table):
    assert f"predecessor's flows (1 on {bridge})" in restart_leaving(host, bridge, table, fails=True)["msg"]


@pytest.mark.parametrize(
    ("bridge", "table", "settings"), [("br-int", 94, BRIDGES), ("br-ex", 0, ""), ("br-tun", 20, "")]
)
def test_one_that_the_agent_never_sweeps_does_not(host, bridge, table, settings):
    assert restart_leaving(host, bridge, table, settings)["ports_checked"]
