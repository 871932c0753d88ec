"""`ansible-test sanity`, with no host but the package index."""

import shutil
import sys
import types

import pytest
from ansible_test._internal.python_requirements import get_venv_packages

from lab.playbooks import own_environment
from lab.repository import committed_copy
from lab.shell import REPO, run
from lab.tools import CACHE


@pytest.fixture(scope="module")
def sanity(tmp_path_factory):
    folder, version = tmp_path_factory.mktemp("sanity"), "{}.{}".format(*sys.version_info)
    environment = {**own_environment(), "ANSIBLE_COLLECTIONS_PATH": str(folder), "PYTHONPATH": ""}
    run("ansible-galaxy", "collection", "install", "--offline", committed_copy(folder / "source"), env=environment)
    installed = folder / "ansible_collections/fleetops/neutron_ovs"
    (installed / "tests").mkdir()
    shutil.copy(REPO / "tests/config.yml", installed / "tests")
    # ansible-test downloads a script to get pip into its venvs, unless its cache has one. Python brings its own pip.
    pip = get_venv_packages(types.SimpleNamespace(version=version))["pip"].replace(".", "_")
    script = CACHE / f"sanity/.ansible/test/cache/get_pip_{pip}.py"
    script.parent.mkdir(parents=True, exist_ok=True)
    script.write_text("import ensurepip\nensurepip.bootstrap()\n")

    def with_options(*options):
        home = {**environment, "HOME": str(CACHE / "sanity")}
        command = ["ansible-test", "sanity", "--local", f"--python={version}", *options]
        done = run(*command, cwd=installed, env=home, check=False)
        lines = (done.stdout + done.stderr).splitlines()
        assert not done.returncode, "\n".join(line for line in lines if line.startswith(("ERROR", "FATAL")))
        return done.stdout

    return with_options


def test_the_collection_passes(sanity):
    assert 'Running sanity test "validate-modules"' in sanity("--skip-test=pylint")


@pytest.mark.slow
def test_it_passes_pylint(sanity):
    assert 'Running sanity test "pylint"' in sanity("--test=pylint")
