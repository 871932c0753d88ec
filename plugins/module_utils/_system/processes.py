"""What /proc says about this host's processes. A process may end at any moment: that reads as empty."""

import os
from typing import Iterator


def pids() -> Iterator[int]:
    return (int(name) for name in os.listdir("/proc") if name.isdigit())


def read(pid: int, name: str) -> str:
    try:
        with open(f"/proc/{pid}/{name}", "rb") as source:
            return source.read().decode("utf-8", "replace")
    except OSError:
        return ""


def qemu_is_running() -> bool:
    return any(read(pid, "comm").startswith(("qemu-system", "qemu-kvm")) for pid in pids())


def ovs_is_running() -> bool:
    for pid in pids():
        name = read(pid, "comm").strip()
        # OVN's central databases are ovsdb-servers too.
        if name == "ovs-vswitchd" or (name == "ovsdb-server" and "conf.db" in read(pid, "cmdline")):
            return True
    return False
