"""The soak's judge excuses a port that the outcome check mended only if the agent had broken it before."""

from collections import defaultdict

import pytest

from lab.serverless.cloud import Port
from lab.soak.blame import Blame, Fault
from lab.soak.guests import NETWORKS, PAIR, Stay
from lab.wiretap import Deletion, Sent, Wiretap

FIRST, SECOND, LEAVING = (Stay(f"vm{n}", Port(NETWORKS[0], n, pairs=(PAIR,)), 0, ofport=n) for n in (11, 12, 13))
BROKEN_AT, MENDED_AT = 103, 106
NOTICED = [Fault(stay, "without its address pair", 100, 110) for stay in (FIRST, SECOND)]


def blame_of(*sent):
    """The agent deletes the pair's steering as one holder leaves, and again as it rewires the first of the others."""
    wiretap = Wiretap(host=None)
    wiretap.deletions = [Deletion(at, f"dl_dst={PAIR[1]}", (), 1) for at in (BROKEN_AT, MENDED_AT + 1)]
    wiretap.unwirings = [(BROKEN_AT, LEAVING.port.id), (MENDED_AT + 1, FIRST.port.id)]
    wiretap.sent = [*sent, Sent(MENDED_AT, MENDED_AT + 0.1, "new-row", FIRST.port.id)]
    return Blame(wiretap, [FIRST, SECOND, LEAVING], defaultdict(list))


def test_the_mending_of_one_port_is_not_the_cause_of_the_others_fault():
    blame = blame_of()

    assert blame.is_harm(NOTICED[1])
    assert not any(blame.is_harm(blame.before_the_mending(fault, NOTICED)) for fault in NOTICED)


@pytest.mark.parametrize("fault", NOTICED, ids=["first", "second"])
def test_a_fault_that_a_removal_prompted_stays_harm_although_it_was_mended(fault):
    blame = blame_of(Sent(BROKEN_AT - 1, BROKEN_AT - 0.9, "removal", LEAVING.port.id))

    assert blame.is_harm(blame.before_the_mending(fault, NOTICED))
