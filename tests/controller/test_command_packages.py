"""The three ways to get the command, on the oldest Python and on this one."""

import sys

import pytest

from lab import tools
from lab.command import built, locally
from lab.recordings import FOLDER
from lab.repository import committed_copy
from lab.shell import run

LEAKED = FOLDER / "stein-native-leaked"


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    return committed_copy(tmp_path_factory.mktemp("checkout"))


def test_the_one_file_runs_on_python_36_and_tells_27_what_it_needs():
    old = run(tools.python("2.7"), built(), "audit", check=False)

    assert locally("audit", LEAKED, python=tools.python("3.6")) == locally("audit", LEAKED)
    assert (old.returncode, "needs Python 3.6" in old.stdout) == (3, True)


@pytest.mark.parametrize(("source", "version"), [("wheel", None), ("git", "3.6")])
def test_pip_installs_it(checkout, tmp_path, source, version):
    run(tools.python(version) if version else sys.executable, "-m", "venv", tmp_path / "venv")
    pip, wanted = tmp_path / "venv/bin/pip", f"git+file://{checkout}"
    if source == "wheel":
        run(pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, checkout)
        [wanted] = tmp_path.glob("*.whl")

    run(pip, "install", wanted)
    done = run(tmp_path / "venv/bin/neutron-ovs", "audit", LEAKED, check=False, env={}, cwd="/")

    assert (done.returncode, done.stdout) == locally("audit", LEAKED), done.stderr
