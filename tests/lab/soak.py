"""`python -m lab.soak SEED EVENTS [module|watcher]`: trials on three kinds of host, in the lab of `features`."""

import contextlib
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor, as_completed

from .cloud import Neutron
from .computes import compute
from .shell import REPO
from .trial import Run, Trial, WatchedRun

HOSTS = [(14, "openvswitch"), (29, "openvswitch"), (29, "iptables_hybrid")]
CLEANERS = {"module": Run, "watcher": WatchedRun}
LOGS = REPO / "tests/output"


def progress(run):
    print(run.host.name, len(run.event_times), "events", flush=True)
    (LOGS / f"{run.host.name}.log").write_text("\n".join(run.history))


def soak(index, seed, events, cleaner):
    release, firewall = HOSTS[index]
    needs_control = firewall == "openvswitch"  # Only that firewall cuts VMs off by itself.
    with (
        compute(f"novs-soak{index}", release, firewall) as host,
        compute(f"novs-control{index}", release, firewall) if needs_control else contextlib.nullcontext() as control,
    ):
        settings = {
            "seed": seed + index,
            "prefix": "tap" if firewall == "openvswitch" else "qvo",
            "trunks": release == 14,
        }
        trial = Trial(Neutron(release), host, control, events // len(HOSTS), progress, cleaner, **settings)
    print(f"\nNeutron {release}, {firewall}: {trial}", flush=True)
    trial.require_no_harm()


def main(seed, events, cleaner="module"):
    LOGS.mkdir(exist_ok=True)
    failed = False
    with ThreadPoolExecutor() as pool:
        for future in as_completed(
            pool.submit(soak, index, int(seed), int(events), CLEANERS[cleaner]) for index in range(len(HOSTS))
        ):
            if future.exception():
                traceback.print_exception(future.exception())
                failed = True
    return failed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
