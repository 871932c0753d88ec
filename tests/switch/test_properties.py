"""Seeded properties that need a real switch."""

import random

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._model.flow import parse_flow
from lab.bridges import SHARED_FLOWS, Port
from lab.modules import run_module
from lab.recordings import NAMES, Recording

FORMATS = [
    f"-O OpenFlow1{version} {options}" for version in (0, 3, 5) for options in ("--no-names", "--names --no-stats")
]


@pytest.mark.parametrize("seed", range(5))
def test_remove_then_restore_is_the_identity_and_every_format_agrees(switch, seed, tmp_path):
    chance = random.Random(seed)
    ports = [
        Port(n, f"fa:16:3e:00:00:0{chance.randrange(8)}", chance.randint(1, 3))
        for n in chance.sample(range(10, 60), 10)
    ]
    dead, live = ports[:5], ports[5:]
    for number in (1, 2, 3):
        switch.add_port(f"uplink{number}", number)
    for port in live:
        switch.add_port(
            port.name,
            port.number,
            f"external_ids:iface-id={port.id} external_ids:attached-mac={port.mac}",
            tag=port.tag,
        )
    chance.shuffle(ports)
    switch.add_flows(
        SHARED_FLOWS + [flow for port in ports for flow in port.flows(leaked=port in dead and chance.random() < 0.7)]
    )
    before, audit = switch.flows(), switch.audit()

    for name in ("show", "list interface"):
        (tmp_path / f"ovs-vsctl_-t_5_{name.replace(' ', '_')}").write_text(switch.vsctl(*name.split()))
    for options in FORMATS:
        (tmp_path / "ovs-ofctl_dump-flows_br-int").write_text(switch.sh(f"ovs-ofctl {options} dump-flows br-int"))
        assert run_module("ovs_sosreport_info", path=tmp_path)["findings"] == audit["findings"], options
    result = switch.clean()
    assert len(before - switch.flows()) == audit["summary"]["stale_flows"] > 0
    switch.restore(result["run_id"])
    assert switch.flows() == before


def test_ovs_ofctl_reads_our_text_of_a_flow_as_it_reads_the_original(switch):
    lines = [
        line
        for name in NAMES
        for line in Recording(name).read("ovs-ofctl_dump-flows_br-int").splitlines()
        if "actions=" in line
    ]

    def parsed(flows):
        return switch.sh("cat > /tmp/flows; ovs-ofctl parse-flows /tmp/flows", stdin="\n".join(flows))

    assert parsed(parse_flow(line).text for line in lines) == parsed(lines)
