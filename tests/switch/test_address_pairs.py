"""A dead row whose port shared an address pair with a live one, under a real agent that acts on its removal."""

import contextlib

import pytest

from lab.domains import description
from lab.serverless.life import NEIGHBOUR, NETWORK, Life, vm

PAIR = NETWORK.address(4, 5), "00:00:5e:00:01:07"
IN_PLAIN_SIGHT = "_audit/verdicts.py", "if row and row.mac and look.snapshot.flows.has_firewall", "if False"


@pytest.mark.slow
@pytest.mark.parametrize("is_hidden", [False, True])
def test_the_live_port_keeps_the_pair_only_if_the_row_is_hidden_from_the_agent(serverless, is_hidden):
    life, host = Life(serverless, "29"), serverless
    life.run_with("auto")  # The stock agent misses the removal of a row at -1.
    # A libvirt that knows none of the host's VMs would not be believed about a dead row.
    host.sh("virsh define /dev/stdin", stdin=description("neighbour", NEIGHBOUR.id, NEIGHBOUR.mac, NEIGHBOUR.device))
    leaving, staying = (vm(number)._replace(pairs=(PAIR,)) for number in (11, 12))
    for port in (leaving, staying):
        life.do(life.plug, port)
    life.do(life.stop, leaving)
    life.do(life.update, staying)
    steering = host.flows(f"dl_dst={PAIR[1]}")
    assert steering

    with contextlib.nullcontext() if is_hidden else host.mutated(*IN_PLAIN_SIGHT):
        result = host.clean(min_row_age=0, fails=None)
    life.settle()

    assert leaving.device not in host.rows()
    assert (host.flows(f"dl_dst={PAIR[1]}") == steering and not result["rewired"]) == is_hidden
