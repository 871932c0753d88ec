"""The image of extras/awx. Its own base is in a registry, so it is built on the lab's."""

import functools
import tempfile
from pathlib import Path

from . import images
from .shell import REPO, run, say

BASE, IMAGE = "neutron-ovs-lab:ee-base", "neutron-ovs-lab:ee"
# Debian's own Python takes no packages from pip.
_BASE = """
ARG BASE
FROM ${BASE}
COPY ca-bundle.crt /etc/lab-ca-bundle.crt
ENV DEBIAN_FRONTEND=noninteractive LANG=C.UTF-8 PIP_CERT=/etc/lab-ca-bundle.crt PATH=/opt/python/bin:$PATH
RUN apt-get update -qq && apt-get install -qq -y --no-install-recommends python3-venv lsb-release >/dev/null \\
 && python3 -m venv /opt/python && ln -s /opt/python/bin/dumb-init /usr/local/bin/
"""
_ON_DEBIAN = {"EE_BASE_IMAGE": BASE, "PKGMGR": "/usr/bin/apt-get", "PYCMD": "/opt/python/bin/python"}


@functools.cache
def build():
    say(f"Building {IMAGE} (about 3 minutes, once)")
    with tempfile.TemporaryDirectory() as context:
        Path(context, "Dockerfile").write_text(_BASE)
        images.build_from(context, BASE)
    with tempfile.TemporaryDirectory() as context:
        definition = REPO / "extras/awx/execution-environment.yml"
        run("ansible-builder", "create", "--file", definition, "--context", context, "--output-filename", "Dockerfile")
        arguments = (f"--build-arg={name}={value}" for name, value in _ON_DEBIAN.items())
        run("docker", "build", "--force-rm", "--network=host", *arguments, "-t", IMAGE, context)
    return IMAGE
