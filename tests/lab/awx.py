"""A live AWX in a container. AWX_SOURCE and DAB_SOURCE name local checkouts to use in place of clones."""

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
import urllib.error
import urllib.request
from pathlib import Path

from . import execution_environment, images
from .host import address_of, container
from .shell import run, say, wait_for
from .tools import CACHE

IMAGE = "neutron-ovs-lab:awx"
SOURCES = {"awx": ("ansible/awx", "24.6.1"), "dab": ("ansible/django-ansible-base", "2024.7.1")}
ENDED = ("successful", "failed", "error", "canceled")


def source(name):
    repository, tag = SOURCES[name]
    folder = Path(os.environ.get(f"{name.upper()}_SOURCE") or CACHE / f"{name}-{tag}")
    if not folder.exists() and f"{name.upper()}_SOURCE" not in os.environ:
        run("git", "clone", "--depth=1", "--branch", tag, f"https://github.com/{repository}", folder)
    return folder


def build():
    say(f"Building {IMAGE} (about 10 minutes, once)")
    with tempfile.TemporaryDirectory() as context:
        shutil.copytree(Path(__file__).with_name("awx_image"), context, dirs_exist_ok=True)
        for name in SOURCES:
            shutil.copytree(source(name), Path(context, name), symlinks=True, ignore=shutil.ignore_patterns(".git"))
        images.build_from(context, IMAGE)


class Awx:
    def __init__(self, host, url, authorization):
        self.host, self.url, self.authorization = host, url, authorization

    def call(self, path, body=None, method=None):
        headers = {"Authorization": self.authorization, "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"{self.url}/api/v2/{path}", data, headers, method=method)
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=120) as answer:
                text = answer.read().decode()
        except urllib.error.HTTPError as error:
            raise RuntimeError(f"{path}: {error.code} {error.read()[:2000]}") from error
        return json.loads(text) if text and "json" in answer.headers["Content-Type"] else text

    def all(self, path):
        return self.call(f"{path}{'&' if '?' in path else '?'}page_size=200")["results"]

    def named(self, kind, name, organization="Default"):
        found = [each for each in self.all(f"{kind}/?organization__name={organization}") if each["name"] == name]
        assert len(found) == 1, f"{len(found)} {kind} are named {name}"
        return found[0]

    def ended(self, kind, number):
        def probe():
            job = self.call(f"{kind}/{number}/")
            return job if job["status"] in ENDED and job.get("event_processing_finished", True) else None

        return wait_for(f"{kind} {number}", probe, timeout=600, interval=2)

    def launch(self, name, **prompts):
        """Returns the job of one of the collection's templates, once it has ended."""
        template = self.named("job_templates", f"Neutron OVS: {name}")["id"]
        return self.ended("jobs", self.call(f"job_templates/{template}/launch/", prompts)["id"])

    def output(self, job):
        return self.call(f"jobs/{job}/stdout/?format=txt")

    def notices(self):
        """The bodies of the webhooks since the last call."""
        wait_for("the notifications", lambda: not self.all("notifications/?status=pending"), interval=1)
        lines = self.host.sh("touch /tmp/webhooks; cat /tmp/webhooks; rm /tmp/webhooks").splitlines()
        return [json.loads(line) for line in lines]

    def is_ready(self):
        with contextlib.suppress(OSError, RuntimeError):
            return self.call("ping/")["instances"][0]["capacity"] > 0
        return False


def _unpack_execution_environment(host):
    with container(f"{host.name}-ee", execution_environment.build(), "--network=none", command=["sleep", "900"]) as own:
        export = subprocess.Popen(["docker", "export", own.name], stdout=subprocess.PIPE)
        with export:
            subprocess.run(host.command("sh", "-c", "mkdir /ee; tar -C /ee -x"), stdin=export.stdout, check=True)
        host.write(
            "/ee/environment", "\n".join(json.loads(run("docker", "inspect", own.name).stdout)[0]["Config"]["Env"])
        )


@contextlib.contextmanager
def running(network):
    build()
    with container(f"novs-awx-{os.getpid()}", IMAGE, f"--network={network}") as host:
        _unpack_execution_environment(host)
        url = f"http://{address_of(host.name, network)}:8013"
        awx = Awx(host, url, f"Bearer {host.sh('cat /etc/tower/token').strip()}")
        wait_for("AWX", awx.is_ready, timeout=300, interval=2)
        yield awx
