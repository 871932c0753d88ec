"""What some tests need beside .venv. Each is fetched once into .cache."""

import shutil
import sys

from .engine import apt_lock, as_root, require
from .images import SOURCE
from .shell import REPO, run

CACHE = REPO / ".cache"


def _conda(name, *specs):
    prefix = CACHE / name
    if not (prefix / "ready").exists():
        run(sys.executable, SOURCE / "conda_install.py", prefix, *specs)
        (prefix / "ready").touch()
    return prefix


def python(version):
    return _conda(f"python{version}", f"python {version}.*" + ("" if version == "2.7" else " *_cp*")) / "bin/python"


def venv_with(requirement, interpreter=sys.executable):
    """The bin folder of a venv for a program whose pins clash with those of .venv."""
    folder = CACHE / "".join(filter(str.isalnum, requirement))
    if not (folder / "ready").exists():
        run(interpreter, "-m", "venv", "--clear", folder)
        run(folder / "bin/pip", "install", "--no-compile", requirement, "jmespath")
        (folder / "ready").touch()
    return folder / "bin"


def ansible_playbook(end):
    """Of the oldest or the newest ansible-core that the collection supports, or the usual one in .venv."""
    if end == "usual":
        return "ansible-playbook"
    version, requirement = {"oldest": ("3.11", "ansible-core==2.15.*"), "newest": ("3.13", "ansible-core>=2.22")}[end]
    return venv_with(requirement, python(version)) / "ansible-playbook"


def neutron_wheel(release):
    folder = CACHE / "neutron" / release
    if not list(folder.glob("*.whl")):
        options = ["--no-deps", "--ignore-requires-python", "--only-binary=:all:", "--dest", folder]
        run(sys.executable, "-m", "pip", "download", *options, f"neutron=={release}")
    return next(folder.glob("*.whl"))


def promtool():
    """Unpacked and not installed: Debian's package would start a Prometheus server."""
    folder = CACHE / "prometheus"
    if not shutil.which("promtool") and not (folder / "usr/bin/promtool").exists():
        folder.mkdir(parents=True, exist_ok=True)
        with apt_lock():
            run(*as_root("apt-get", "update"), check=False)
            run("apt-get", "download", "prometheus", cwd=folder)
        run("dpkg-deb", "--extract", next(folder.glob("*.deb")), folder)
    return shutil.which("promtool") or folder / "usr/bin/promtool"


def chromium():
    require("chromium", "chromium")
    return shutil.which("chromium")
