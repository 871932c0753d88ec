"""The namespaces of the routers and DHCP servers that Neutron has on this host. They are only read."""

import contextlib
import os
import re
from concurrent.futures import ThreadPoolExecutor
from typing import Dict, List, Mapping, Optional, Sequence

from .._base.errors import Failure
from .._findings.look import Evidence
from .._model.parts import NAMESPACES
from .._model.snapshot import Snapshot
from .._routers.faults import Services
from .._routers.namespace import Daemon, Namespace
from .._settings.groups import WitnessSettings
from .._system import processes, systemd
from .._system.containers import Container, find_container
from .._system.runner import Runner
from . import neutron

L3_CONTAINER, L3_UNIT = "neutron_l3_agent", "neutron-l3-agent"
_PROGRAMS = ("dnsmasq", "haproxy", "keepalived")
_AT_ONCE, _IN_ONE_SHELL = 2, 50
_END = "\x1e"
READS_ONE = r"""
readlink /proc/self/ns/net
printf '%s\n' link address rule 'route show table all' 'neighbour show nud permanent' | ip -oneline -batch -
grep -sH . /proc/sys/net/ipv4/ip_forward /proc/sys/net/ipv4/conf/fg-*/proxy_arp || true
case $0 in qrouter-* | snat-*) iptables-save -t nat ;; esac
"""
# One that goes while it is read counts as gone.
_READS_EACH = r"""
for name; do
    text=$(ip netns exec "$name" sh -ec "$0" "$name") || { [ -e "/var/run/netns/$name" ] && exit 1; text=; }
    printf '%s\036' "$text"
done
"""


def _read(runner: Runner, names: Sequence[str]) -> Dict[str, Namespace]:
    """By the kernel's name for each."""

    def some(start: int) -> List[str]:
        return runner.run(["sh", "-c", _READS_EACH, READS_ONE, *names[start : start + _IN_ONE_SHELL]]).split(_END)[:-1]

    with ThreadPoolExecutor(_AT_ONCE) as readers:
        texts = (text for own in readers.map(some, range(0, len(names), _IN_ONE_SHELL)) for text in own)
        return {text.partition("\n")[0]: Namespace(name, text) for name, text in zip(names, texts) if text}


def _hosts_file(pid: int) -> Optional[str]:
    """Through the process's own root, since it may be in a container."""
    path = re.search(r"--dhcp-hostsfile=(/[^\0]+)", processes.read(pid, "cmdline"))
    is_there = path and os.path.isfile(f"/proc/{pid}/root{path.group(1)}")
    return processes.read(pid, f"root{path.group(1)}") if path and is_there else None


def _add_daemons(namespaces: Mapping[str, Namespace]) -> None:
    for pid in processes.pids():
        program, state = re.findall(r"\((.*)\) (.)|$", processes.read(pid, "stat"))[0]
        with contextlib.suppress(OSError, KeyError):
            if program in _PROGRAMS and state != "Z":
                daemon = Daemon(pid, state in "Tt", _hosts_file(pid) if program == "dnsmasq" else None)
                namespaces[os.readlink(f"/proc/{pid}/ns/net")].daemons[program].append(daemon)


def _restart(runner: Runner, container: Optional[Container]) -> List[str]:
    if container is None:
        return ["systemctl", "restart", L3_UNIT]
    unit = systemd.first_loaded(runner, (f"kolla-{L3_CONTAINER}-container.service", f"tripleo_{L3_CONTAINER}.service"))
    return ["systemctl", "restart", unit] if unit else [container.engine, "restart", L3_CONTAINER]


def ask(settings: WitnessSettings, snapshot: Snapshot) -> Evidence:
    evidence, intent = Evidence(), neutron.intent(settings, snapshot).intent
    routers, servers = (intent.routers, intent.dhcp_servers) if intent else ((), ())
    names = sorted({*(name for each in routers for name in each.namespaces), *(each.namespace for each in servers)})
    if names:
        runner = Runner(settings.timeout)
        try:
            # With the agent's own tools, since iptables has two separate stores.
            container = find_container(runner, [L3_CONTAINER]) if routers else None
            found = _read(
                runner._replace(prefix=container.prefix("-u", "root")) if container and container.running else runner,
                names,
            )
            _add_daemons(found)
            evidence.services = Services({each.name: each for each in found.values()}, _restart(runner, container))
        except Failure as error:
            evidence.unseen = {NAMESPACES: f"their namespaces cannot be read ({error})"}
    return evidence
