"""`python -m lab.soak SEED EVENTS`: a long churn on the lab of the scenario `features`, half on each host."""

import sys
from concurrent.futures import ThreadPoolExecutor

from .churn import Churn
from .cloud import Neutron
from .host import Host

SEED, EVENTS = map(int, sys.argv[1:])
HOSTS = {
    "native firewall, 14.0.0": ("novs-compute1", 14, "tap"),
    "hybrid firewall, 29.0.0": ("novs-compute2", 29, "qvo"),
}


def soak(title):
    name, release, prefix = HOSTS[title]
    churn = Churn(Neutron(release).network("198.18.0.0/16"), Host(name), SEED, prefix)
    return churn.run(EVENTS // len(HOSTS), lambda counts: print(f"{title}: {counts['events']} events", flush=True))


with ThreadPoolExecutor() as pool:
    for title, counts in zip(HOSTS, pool.map(soak, HOSTS), strict=True):
        print(f"{title}: no live port was harmed. {dict(sorted(counts.items()))}")
