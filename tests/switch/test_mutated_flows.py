"""No fault slips through: after each change to a real agent's host, the audit says what real packets say."""

import contextlib
import os
import re
from collections import Counter

import pytest

from lab.host import AGENT_UNIT
from lab.serverless.mutations import mutations
from lab.serverless.traffic import Traffic

SEED = int(os.environ.get("SEED", "1"))
# The audit names a flow that sends a port's MAC to another port, even while a flow above it hides the harm.
HIDDEN_BUT_WRONG = {"steered_to_other_port", "steered_to_dead_port"}
# Frames for a router come this way only when br-int floods them, and the audit does not always see that.
KNOWN_MISS = re.compile(r"br-ex table=1,priority=2,dl_vlan=\d+,dl_dst=\S+ actions=NORMAL")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("release", "count", "in_batches"),
    [("29", 40, False), ("14", 30, True), ("14", None, False), ("29", None, False), ("29", 300, True)],
)
def test_the_audit_agrees_with_real_packets(serverless, release, count, in_batches, request):
    host = serverless.lay_out_everything(release)
    host.settle()
    traffic = Traffic(host)
    if in_batches:  # As on a bridge with many ports.
        stack = contextlib.ExitStack()
        request.addfinalizer(stack.close)
        stack.enter_context(host.mutated("_paths/batches.py", "MANY_PORTS, CLONES = 300,", "MANY_PORTS, CLONES = 0,"))
    host.sh(f"systemctl stop {AGENT_UNIT}")  # It would mend some of the changes.

    def alarms():
        return host.alarms().keys() - {"agent_not_connected", "agent_not_running"}

    assert (traffic.losses(), alarms()) == (set(), set())
    counts, disagreements = Counter(), []

    for mutation in mutations(host, SEED)[:count]:
        is_only_record = mutation.is_subports_vlan or (release == "14" and mutation.deletes_an_ipv6_address)
        if mutation.is_rule or mutation.is_remote_entry or is_only_record:
            counts["not tried, since only Neutron knows what is right"] += 1
            continue
        host.sh(mutation.do)
        codes, losses = alarms(), traffic.losses()
        is_parked = mutation.name.endswith("tag=4095") and "down_or_unbound" in host.audit()["held_reasons"]
        host.sh(mutation.undo)
        if bool(codes) == bool(losses):
            counts["harm, and an alarm" if losses else "no harm, and no alarm"] += 1
        elif is_parked:  # Only Neutron can tell that from a port that is down on purpose.
            counts["on VLAN 4095, and reported with no alarm"] += 1
        elif losses and KNOWN_MISS.fullmatch(mutation.name):
            counts["harm that is known to be missed"] += 1
        elif codes and codes <= HIDDEN_BUT_WRONG:
            counts["no harm yet, and an alarm for a MAC that is steered elsewhere"] += 1
        else:
            disagreements.append((mutation.name, sorted(codes), sorted(losses)[:3]))

    print(f"\nNeutron {release}, seed {SEED}: {dict(counts)}", *disagreements, sep="\n")
    assert disagreements == []
    assert min(counts["harm, and an alarm"], counts["no harm, and no alarm"]) > 3
    assert (traffic.losses(), alarms()) == (set(), set())
