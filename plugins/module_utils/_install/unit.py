"""The watcher's systemd unit: it may write its state and its metrics, and talk to local sockets."""

import os
import re
import shutil
from typing import Optional
from urllib.parse import urlsplit

from .._settings.groups import InstallSettings
from .._system.systemd import word
from .._witnesses.libvirt import LIBVIRT_SOCKETS

NAME = "neutron-ovs-watch.service"
COMMAND = "/usr/local/bin/neutron-ovs"

_TEXT = """[Unit]
Description=Watch Open vSwitch for what an unplugged port leaves behind (fleetops.neutron_ovs)
After=openvswitch-switch.service openvswitch.service

[Service]
ExecStart={command} watch{mode}
Restart=always
RestartSec=5
# Only the watcher is told to stop, and it lets a change reach its check.
KillMode=mixed
TimeoutStopSec=180
MemoryMax=1G
CPUQuota=100%
TasksMax=64
Nice=5
NoNewPrivileges=yes
CapabilityBoundingSet={capabilities}
ProtectSystem=strict
ReadWritePaths={writable}
ProtectHome=read-only
PrivateTmp=yes
ProtectControlGroups=yes
ProtectKernelModules=yes
ProtectKernelTunables=yes
RestrictAddressFamilies=AF_UNIX AF_NETLINK{network}
RestrictRealtime=yes
LockPersonality=yes
SystemCallArchitectures=native

[Install]
WantedBy=multi-user.target
"""


def _enters_containers(settings: InstallSettings) -> bool:
    has_contained_libvirt = not shutil.which("virsh") and any(map(os.path.exists, LIBVIRT_SOCKETS))
    has_prefix = bool(settings.ovs_command_prefix or settings.libvirt_command_prefix)
    return has_prefix or has_contained_libvirt or not shutil.which("ovs-ofctl")


def text(settings: InstallSettings) -> bytes:
    folders = [os.path.abspath(path) for path in (settings.state_dir, settings.textfile_dir) if path]
    capabilities = ["CAP_DAC_OVERRIDE"]  # Open vSwitch's sockets may belong to a user of its own.
    capabilities += ["CAP_SYS_ADMIN", "CAP_SYS_CHROOT", "CAP_SYS_PTRACE"] if _enters_containers(settings) else []
    return _TEXT.format(
        command=COMMAND,
        mode=" --clean" if settings.watcher == "clean" else "",
        capabilities=" ".join(capabilities),
        writable=" ".join(word(folder).replace("$$", "$") for folder in folders),
        network=" AF_INET AF_INET6" if urlsplit(settings.libvirt_uri).netloc else "",
    ).encode()


def mode_of(content: Optional[bytes]) -> str:
    """The setting `watcher` that a unit file was written for. It is stored nowhere else."""
    if not content:
        return "none"
    return "clean" if re.search(rb"(?m)^ExecStart=.* --clean\b", content) else "report"
