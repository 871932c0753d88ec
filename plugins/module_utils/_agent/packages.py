"""The packaging systems that an agent comes from: debs, rpms and wheels."""

import abc
import csv
import glob
import os
import shutil
from typing import List, Sequence

from .._base.errors import Failure
from .._system.runner import Runner
from .locate import Agent

_OF_THE_WHEEL = ("neutron", "neutron-[0-9]*-info")
_ENVIRONMENT = {"DEBIAN_FRONTEND": "noninteractive", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
# The rollout restarts the agent itself, and checks it. So for a package's scripts, and for nothing else on the host,
# systemctl does nothing. SYSTEMD_OFFLINE would be ignored by systemd before 237.
_WITHOUT_SYSTEMCTL = """
mount --make-rslave /
for systemctl in /bin/systemctl /usr/bin/systemctl; do [ ! -e $systemctl ] || mount --bind "$0" $systemctl; done
exec "$@"
"""


def files_in(folder: str) -> List[str]:
    return sorted(glob.glob(os.path.join(glob.escape(folder), "*")))


class Packages(abc.ABC):
    """One packaging system. `keep` and `put_back` default to fetching and installing the present version."""

    def __init__(self, agent: Agent, runner: Runner) -> None:
        self.agent = agent
        self.runner = runner

    @abc.abstractmethod
    def installed(self) -> str: ...

    @abc.abstractmethod
    def fetch(self, version: str, folder: str) -> None: ...

    @abc.abstractmethod
    def install(self, files: Sequence[str]) -> None: ...

    def _run_scripts(self, argv: Sequence[str]) -> None:
        self.runner.run(["unshare", "--mount", "sh", "-ec", _WITHOUT_SYSTEMCTL, "/bin/true", *argv])

    def keep(self, folder: str, given: Sequence[str]) -> None:
        self.obtain(self.installed(), given, folder)

    def put_back(self, folder: str) -> None:
        self.install(files_in(folder))

    def obtain(self, version: str, given: Sequence[str], folder: str) -> None:
        for path in given:
            shutil.copy(path, folder)
        if not given:
            self.fetch(version, folder)


class Debs(Packages):
    def _query(self, template: str, *names: str) -> str:
        return self.runner.run(["dpkg-query", "--show", "--showformat", template, *names])

    def _owner(self) -> str:
        return self.runner.run(["dpkg-query", "--search", self.agent.source_file]).partition(":")[0]

    def installed(self) -> str:
        return self._query("${Version}", self._owner())

    def fetch(self, version: str, folder: str) -> None:
        # The packages of one source depend on each other's exact version.
        source = self._query("${source:Package}", self._owner())
        rows = (line.split() for line in self._query("${db:Status-Abbrev} ${source:Package} ${Package}\n").splitlines())
        names = [f"{row[2]}={version}" for row in rows if row[0][1:] == "i" and row[1] == source]
        self.runner._replace(directory=folder).run(["apt-get", "download", "--", *names])

    def install(self, files: Sequence[str]) -> None:
        self._run_scripts(["dpkg", "--force-confold", "--install", *files])


class Rpms(Packages):
    def _owner(self, template: str) -> str:
        return self.runner.run(["rpm", "--query", "--queryformat", template, "--file", self.agent.source_file])

    def installed(self) -> str:
        return self._owner("%{VERSION}-%{RELEASE}")

    def fetch(self, version: str, folder: str) -> None:
        source = self._owner("%{SOURCERPM}")
        listing = self.runner.run(["rpm", "--query", "--all", "--queryformat", "%{SOURCERPM} %{NAME}\n"])
        names = [f"{line.split()[1]}-{version}" for line in listing.splitlines() if line.split()[0] == source]
        download = ["dnf", "download"] if shutil.which("dnf") else ["yumdownloader"]
        self.runner.run([*download, "--destdir", folder, *names])

    def install(self, files: Sequence[str]) -> None:
        self._run_scripts(["rpm", "--upgrade", "--oldpackage", "--replacepkgs", *files])


class Wheels(Packages):
    """The way back is a copy of the installed files: a venv's wheels are often in no index."""

    def _pip(self, *arguments: str) -> None:
        self.runner.run([self.agent.python, "-m", "pip", *arguments])

    def _matching(self, *patterns: str) -> List[str]:
        return [path for pattern in patterns for path in self.agent.place.glob(self.agent.site_packages, pattern)]

    def installed(self) -> str:
        return self.agent.version or ""

    def fetch(self, version: str, folder: str) -> None:
        self._pip("download", "--no-deps", "--only-binary=:all:", "--dest", folder, f"neutron=={version}")

    def install(self, files: Sequence[str]) -> None:
        self._pip("install", "--no-deps", "--no-index", "--force-reinstall", *files)

    def keep(self, folder: str, given: Sequence[str]) -> None:
        listing = "".join(map(self.agent.place.text, self._matching("neutron-[0-9]*-info/RECORD")))
        outside = (row[0] for row in csv.reader(listing.splitlines()) if row and row[0].startswith(".."))
        scripts = (os.path.normpath(os.path.join(self.agent.site_packages, path)) for path in outside)
        self._tar("--create", folder, *self._matching(*_OF_THE_WHEEL), *filter(os.path.lexists, scripts))

    def put_back(self, folder: str) -> None:
        self.runner.run(["rm", "-rf", "--", *self._matching(*_OF_THE_WHEEL)])
        self._tar("--extract", folder)

    def _tar(self, verb: str, folder: str, *paths: str) -> None:
        self.runner.run(["tar", verb, "--absolute-names", "--file", os.path.join(folder, "installed.tar"), *paths])


def packaging(agent: Agent, timeout: float) -> Packages:
    runner = Runner(timeout, environment=_ENVIRONMENT)
    if agent.layout == "venv":
        return Wheels(agent, runner)
    if agent.layout == "package":
        for system, query in ((Debs, ["dpkg-query", "--search"]), (Rpms, ["rpm", "--query", "--file"])):
            if runner.ask([*query, agent.source_file]):
                return system(agent, runner)
    raise Failure(
        f"This agent (layout {agent.layout}) was not installed on the host from a deb, an rpm or a wheel. "
        "Put your build into its image, or unset neutron_ovs_package_version to have the source edited."
    )
