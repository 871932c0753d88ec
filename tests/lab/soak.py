"""`python -m lab.soak SEED EVENTS [module|watcher]`: trials of successive seeds, in the lab of `features`."""

import math
import sys
import traceback
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor, as_completed

from .cloud import Neutron
from .computes import compute
from .shell import REPO
from .trial import Run, Trial, WatchedRun

STEIN, NATIVE, HYBRID = (14, "openvswitch"), (29, "openvswitch"), (29, "iptables_hybrid")
# A seed's host, in turn. An event costs 14.0.0's server three times what it costs 29.0.0's.
HOSTS = [HYBRID, STEIN, NATIVE, HYBRID, NATIVE, NATIVE, HYBRID, NATIVE]
CLEANERS = {"module": Run, "watcher": WatchedRun}
EVENTS_PER_SEED = 250
FEWEST_SEEDS, MOST_SEEDS = 3, 40  # The lab has VLANs for no more.
HOSTS_AT_ONCE = 4
LOGS = REPO / "tests/output"
EVIDENCE = """
    cat /var/log/neutron/*.log /var/log/openvswitch/ovs-vswitchd.log
    ovs-vsctl show; ip -s link; ovs-appctl dpctl/show -s; ovs-appctl fdb/show br-int; ovs-ofctl dump-flows br-int"""


def progress(run):
    print(run.host.name, len(run.event_times), "events", flush=True)
    (LOGS / f"{run.host.name}.log").write_text("\n".join(run.history))


def soak(seed, events, cleaner):
    release, firewall = kind = HOSTS[seed % len(HOSTS)]
    settings = {"seed": seed, "prefix": "qvo" if kind == HYBRID else "tap", "trunks": kind == STEIN}
    with compute(f"novs-soak{seed}", release, firewall) as host:
        trial = Trial(Neutron(release), host, None, events, progress, cleaner, **settings)
        if trial.harm or trial.cleaned.error:
            (LOGS / f"{host.name}.host.log").write_text(host.sh(EVIDENCE, check=False))
            (LOGS / f"{host.name}.wiretap.log").write_text(str(trial.cleaned.wiretap))
    progress(trial.cleaned)
    if trial.harm:
        with compute(f"novs-control{seed}", release, firewall) as control:
            trial.play_control(control, max(fault.event for fault in trial.harm) + 1, progress)
    print(f"\nSeed {seed}, Neutron {release}, {firewall}: {trial}", flush=True)
    return kind, trial


def main(first_seed, events, cleaner="module"):
    LOGS.mkdir(exist_ok=True)
    count = min(MOST_SEEDS, max(FEWEST_SEEDS, int(events) // EVENTS_PER_SEED))
    seeds = range(int(first_seed), int(first_seed) + count)
    totals, failed = defaultdict(Counter), False
    with ThreadPoolExecutor(HOSTS_AT_ONCE) as pool:
        for future in as_completed(
            pool.submit(soak, seed, math.ceil(int(events) / count), CLEANERS[cleaner]) for seed in seeds
        ):
            try:
                kind, trial = future.result()
                totals[kind].update(trial.counts, seeds=1, harm=len(trial.harm), agents_own=len(trial.agents_own))
                trial.require_no_harm()
            except Exception:
                traceback.print_exc()
                failed = True
    for (release, firewall), counts in sorted(totals.items()):
        print(f"In all, Neutron {release}, {firewall}: {dict(sorted(counts.items()))}")
    return failed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
