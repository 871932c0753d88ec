"""What the recordings were made from, played again on real agents and drivers."""

import pytest

from lab.scenes import SCENES, played


@pytest.mark.parametrize("name", SCENES)
def test_exactly_the_flows_of_the_ports_that_left_go_and_come_back(name):
    with played(name) as (host, stale):
        before = host.flows()

        result = host.clean()

        assert before - host.flows() == stale
        host.restore(result["run_id"])
        assert host.flows() == before
