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
    names = {pid: read(pid, "comm").strip() for pid in pids()}
    databases = (read(pid, "cmdline") for pid, name in names.items() if name == "ovsdb-server")
    return "ovs-vswitchd" in names.values() or any("conf.db" in each for each in databases)  # OVN has others.
