"""`python -m lab.soak SEED EVENTS`: a long churn on four hosts, under the controller of the scenario `features`."""

import sys
import traceback
from concurrent.futures import ThreadPoolExecutor, as_completed

from .churn import Churn
from .cloud import Neutron
from .host import container
from .images import NODE
from .shell import run

SEED, EVENTS = map(int, sys.argv[1:])
HOSTS = [(14, "openvswitch"), (29, "openvswitch"), (29, "openvswitch"), (29, "iptables_hybrid")]


def soak(index):
    (release, firewall), name = HOSTS[index], f"novs-soak{index}"
    settings = [f"--env={each}" for each in ("LAB_ROLE=compute", f"LAB_RELEASE={release}", f"LAB_FIREWALL={firewall}")]
    with container(name, NODE, "--network=novs-management", f"--hostname={name}", *settings) as host:
        run("docker", "network", "connect", "novs-provider", name)
        network = Neutron(release).network("198.18.0.0/16")
        churn = Churn(network, host, SEED + index, "tap" if firewall == "openvswitch" else "qvo")
        counts = churn.run(EVENTS // len(HOSTS), lambda counts: print(name, counts["events"], "events", flush=True))
    print(f"{name}, Neutron {release}, {firewall}: no live port was harmed. {dict(sorted(counts.items()))}")


with ThreadPoolExecutor() as pool:
    errors = [future.exception() for future in as_completed(pool.submit(soak, index) for index in range(len(HOSTS)))]
for error in filter(None, errors):
    traceback.print_exception(error)
sys.exit(any(errors))
