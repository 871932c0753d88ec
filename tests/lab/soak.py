"""`python -m lab.soak SEED EVENTS`: long trials on three kinds of host, under the controller of `features`."""

import sys
import traceback
from concurrent.futures import ThreadPoolExecutor, as_completed

from .cloud import Neutron
from .computes import compute
from .shell import REPO
from .trial import Trial

HOSTS = [(14, "openvswitch"), (29, "openvswitch"), (29, "iptables_hybrid")]
LOGS = REPO / "tests/output"


def progress(run):
    print(run.host.name, len(run.event_times), "events", flush=True)
    (LOGS / f"{run.host.name}.log").write_text("\n".join(run.history))


def soak(index, seed, events):
    release, firewall = HOSTS[index]
    with (
        compute(f"novs-soak{index}", release, firewall) as host,
        compute(f"novs-control{index}", release, firewall) as control,
    ):
        settings = {
            "seed": seed + index,
            "prefix": "tap" if firewall == "openvswitch" else "qvo",
            "trunks": release == 14,
        }
        trial = Trial(Neutron(release), host, control, events // len(HOSTS), progress, **settings)
    print(f"\nNeutron {release}, {firewall}: {trial}", flush=True)
    trial.require_no_harm()


def main(seed, events):
    LOGS.mkdir(exist_ok=True)
    failed = False
    with ThreadPoolExecutor() as pool:
        for future in as_completed(pool.submit(soak, index, seed, events) for index in range(len(HOSTS))):
            if future.exception():
                traceback.print_exception(future.exception())
                failed = True
    return failed


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
