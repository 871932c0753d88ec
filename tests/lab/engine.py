"""Use the Docker engine that runs on this machine, or install and start one."""

import contextlib
import fcntl
import os
import shutil
import subprocess
import time

from .shell import REPO, run, say, wait_for

# The lab's networks are internal, so the engine need not touch this machine's firewall.
DOCKERD = ["dockerd", "--iptables=false", "--ip-forward=false", "--ip-masq=false", "--bridge=none"]
PID_FILES = {"dockerd": "/run/docker.pid", "containerd": "/run/docker/containerd/containerd.pid"}


def as_root(*argv):
    return [*([] if os.geteuid() == 0 else ["sudo"]), *map(str, argv)]


@contextlib.contextmanager
def apt_lock():
    """The image is built beside the first tests, and apt fails where it could wait."""
    (REPO / ".cache").mkdir(exist_ok=True)
    with (REPO / ".cache/apt.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def require(command, package):
    if shutil.which(command, path=os.environ["PATH"] + ":/usr/sbin"):
        return
    if not shutil.which("apt-get"):
        raise SystemExit(f"The lab needs `{command}`. Install the package {package}, then run this again.")
    say(f"Installing {package}")
    with apt_lock():
        run(*as_root("apt-get", "update"), check=False)  # One broken third-party source must not stop us.
        install = ["apt-get", "install", "-y", "--no-install-recommends", package]
        run(*as_root("env", "DEBIAN_FRONTEND=noninteractive", *install))


def answers():
    if not shutil.which("docker"):
        return False
    info = run("docker", "info", check=False)
    if "permission denied" in info.stdout + info.stderr and info.returncode:
        raise SystemExit("You may not use Docker's socket. Join the group `docker`, or run this with sudo.")
    return info.returncode == 0


def ensure_running():
    if answers():
        return
    require("dockerd", "docker.io")
    require("docker", "docker-cli")  # A package of its own from Debian 13 on.
    if answers():
        return
    say("Starting the Docker engine")
    if os.path.isdir("/run/systemd/system"):
        run(*as_root("systemctl", "start", "docker"))
        wait_for("the Docker engine (see `journalctl -u docker`)", answers)
    else:
        start_without_systemd()


def start_without_systemd():
    log = REPO / ".cache" / "dockerd.log"
    log.parent.mkdir(exist_ok=True)
    daemon = None

    def started():
        nonlocal daemon
        if daemon is None or daemon.poll() is not None:  # It gives up while an earlier engine is still ending.
            for name, path in PID_FILES.items():
                drop_if_stale(path, name)
            with log.open("w") as output:
                daemon = subprocess.Popen(
                    as_root(*DOCKERD), stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
                )
        time.sleep(1)
        return answers()

    try:
        wait_for("the Docker engine", started)
    except TimeoutError as error:
        raise SystemExit(f"{error}. Its log, {log}, ends:\n{log.read_text()[-2000:]}") from None


def drop_if_stale(pid_file, daemon):
    """A killed engine leaves its pid files, and the next one takes any process with such a number for its twin."""
    run(*as_root("sh", "-c", 'grep -qs "$2" "/proc/$(cat "$1")/cmdline" || rm -f "$1"', "sh", pid_file, daemon))
