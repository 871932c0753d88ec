"""Build the lab's images without a registry. Docker's layer cache makes a second build quick."""

import functools
import os
import shutil
import ssl
import subprocess
import tempfile
from pathlib import Path

from .engine import apt_lock, as_root, require
from .shell import run, say

NODE = "neutron-ovs-lab:node"
SOURCE = Path(__file__).parent / "image"


def exists(image):
    return run("docker", "image", "inspect", image, check=False).returncode == 0


def debian_mirror():
    """The mirror in this machine's apt sources; without one, debootstrap uses its own default."""
    if not shutil.which("apt-get"):
        return []
    with apt_lock():
        sources = run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian", check=False)
    return sources.stdout.split()[:1]


def base(suite, packages=("systemd", "systemd-sysv")):
    image = f"neutron-ovs-lab-base:{suite}"
    if not exists(image):
        require("debootstrap", "debootstrap")
        say(f"Bootstrapping Debian {suite} (about 2 minutes, once)")
        root = tempfile.mkdtemp()
        try:
            os.chmod(root, 0o755)
            include = "--include=" + ",".join(packages)
            run(*as_root("debootstrap", "--variant=minbase", include, suite, root, *debian_mirror()))
            with subprocess.Popen(as_root("tar", "-C", root, "-c", "."), stdout=subprocess.PIPE) as tar:
                subprocess.run(["docker", "import", "-", image], stdin=tar.stdout, check=True)
        finally:
            run(*as_root("rm", "-rf", "--one-file-system", root))
    return image


def build_from(context, image, *options):
    bundle = ssl.get_default_verify_paths().cafile or "/etc/ssl/certs/ca-certificates.crt"
    shutil.copyfile(bundle, Path(context, "ca-bundle.crt"))
    docker = ["docker", "build", "--force-rm", "--network", "host", "--build-arg", f"BASE={base('bookworm')}"]
    subprocess.run([*docker, *options, "-t", image, context], check=True)


@functools.cache
def build(stage):
    """A stage of the Dockerfile. Returns the image's name."""
    image = f"neutron-ovs-lab:{stage}"
    say(f"Building {image} (up to 8 minutes, once)")
    with tempfile.TemporaryDirectory() as context:
        shutil.copytree(SOURCE, context, dirs_exist_ok=True)
        build_from(context, image, "--target", stage)
    return image


def build_switch(suite):
    """Only Open vSwitch, of another Debian release."""
    image = f"neutron-ovs-lab:{suite}"
    install = "apt-get update && apt-get install -y --no-install-recommends openvswitch-switch python3 iproute2"
    run(
        "docker",
        "build",
        "--force-rm",
        "--network=host",
        "-t",
        image,
        "-",
        stdin=f"FROM {base(suite, ['procps'])}\nRUN {install}\n",
    )
    return image
