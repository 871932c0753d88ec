"""`python -m lab.soak SEED EVENTS`: plays of successive seeds, each on a host of its own."""

import math
import sys
import traceback
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor, as_completed

from ..command import Command
from ..serverless.host import LOG, serverless_host
from ..shell import REPO
from .play import Kind, Play

# A seed's host, in turn.
KINDS = [
    Kind("14"),
    Kind("29"),
    Kind("29", "iptables_hybrid", has_direct_egress=True),
    Kind("14"),
    Kind("29", has_direct_egress=True),
    Kind("21"),
]
EVENTS_PER_SEED = 1700
HOSTS_AT_ONCE = 3
LOGS = REPO / "tests/output"


def play(seed, events):
    kind = KINDS[seed % len(KINDS)]
    with serverless_host() as host:
        own = Play(host, Command(host), kind, seed)
        try:
            own.run(events)
        finally:
            (LOGS / f"soak-{seed}.log").write_text("\n".join(own.history))
        if own.harm or own.false_alarms or own.missed:
            (LOGS / f"soak-{seed}.wiretap.log").write_text(str(own.wiretap))
            (LOGS / f"soak-{seed}.agent.log").write_text(host.sh(f"grep -v ' DEBUG ' {LOG}"))
    print(f"Seed {seed}, Neutron {kind}: {own}", flush=True)
    return kind, own.counts


def main(first_seed, events):
    LOGS.mkdir(exist_ok=True)
    count = math.ceil(events / EVENTS_PER_SEED)
    totals, unfinished = defaultdict(Counter), 0
    with ProcessPoolExecutor(HOSTS_AT_ONCE) as pool:
        plays = [pool.submit(play, first_seed + index, math.ceil(events / count)) for index in range(count)]
        for future in as_completed(plays):
            try:
                kind, counts = future.result()
            except Exception:
                traceback.print_exc()
                unfinished += 1
                continue
            for name in (f"Neutron {kind}", "all hosts"):
                totals[name].update(counts, seeds=1)
    for name, counts in sorted(totals.items()):
        print(f"In all, {name}: {dict(sorted(counts.items()))}")
    harm = totals["all hosts"]["harm"]
    print(f"{totals['all hosts']['events']:,} events. Harm: {harm}. Plays that did not end: {unfinished}.")
    return bool(harm or unfinished)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
