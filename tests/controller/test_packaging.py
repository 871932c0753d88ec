import json
import shutil
import tarfile

import pytest

from lab import tools
from lab.playbooks import own_environment
from lab.recordings import FOLDER
from lab.repository import committed_copy
from lab.shell import REPO, run


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    return committed_copy(tmp_path_factory.mktemp("git") / "ansible_collections/fleetops/neutron_ovs")


@pytest.fixture(scope="module")
def tarball(clone, tmp_path_factory):
    folder = tmp_path_factory.mktemp("build")
    run("ansible-galaxy", "collection", "build", clone, "--output-path", folder)
    return next(folder.iterdir())


@pytest.mark.parametrize("source", ["tarball", "git"])
def test_the_installed_collection_runs_by_its_full_names(source, clone, tarball, tmp_path):
    options = {
        "cwd": tmp_path,
        "env": {**own_environment(), "ANSIBLE_COLLECTIONS_PATH": str(tmp_path / "installed"), "PYTHONPATH": ""},
    }
    run(
        "ansible-galaxy",
        "collection",
        "install",
        "--no-deps",
        tarball if source == "tarball" else f"git+file://{clone}",
        **options,
    )
    installed = tmp_path / "installed/ansible_collections/fleetops/neutron_ovs"
    assert all((installed / path).is_file() for path in ("docs/reasons.md", "examples/kolla-ansible/multinode"))
    reports = tmp_path / "reports"
    shutil.copytree(FOLDER / "stein-healthy", reports / "unpacked")
    with tarfile.open(reports / "packed.tar.xz", "w:xz") as archive:
        archive.add(FOLDER / "stein-native-leaked", "sosreport/sos_commands/openvswitch")
    (reports / "broken.tar.xz").write_text("not an archive")

    names = [f"fleetops.neutron_ovs.{path.stem}" for path in REPO.glob("playbooks/*.yml")]
    run("ansible-playbook", "--syntax-check", "-i", "host,", *names, **options)
    done = run(
        "ansible-playbook",
        "fleetops.neutron_ovs.audit_sosreports",
        "-e",
        "neutron_ovs_sosreports=reports",
        check=False,
        **options,
    )

    assert done.returncode == 2, done.stdout + done.stderr
    report = json.loads((tmp_path / "neutron-ovs-report/audit_sosreports.json").read_text())
    assert [(host["name"], host["status"]) for host in report["hosts"]] == [
        ("broken.tar.xz", "failed"),
        ("packed.tar.xz", "findings"),
        ("unpacked", "clean"),
    ]


@pytest.mark.slow
def test_galaxy_importer_finds_no_fault_once_the_address_is_filled_in(tmp_path):
    metadata = committed_copy(tmp_path / "source") / "galaxy.yml"
    metadata.write_text(metadata.read_text().replace('repository: ""', "repository: https://git.example.org/own"))
    run("ansible-galaxy", "collection", "build", metadata.parent, "--output-path", tmp_path)
    [tarball] = tmp_path.glob("*.tar.gz")
    folder = tools.venv_with("galaxy-importer")
    environment = {
        **own_environment(),
        "PATH": f"{folder}:/usr/bin:/bin",
        "PYTHONPATH": "",
        "ANSIBLE_HOME": str(tmp_path),
    }
    del environment["ANSIBLE_COLLECTIONS_PATH"]

    done = run(folder / "python", "-m", "galaxy_importer.main", tarball, cwd=tmp_path, env=environment)

    assert "Importer processing completed successfully" in done.stdout
    warnings = {line for line in (done.stdout + done.stderr).splitlines() if line.startswith(("WARNING", "ERROR"))}
    # Its lint cannot find the collection's own playbooks by their full names, which examples/nightly.yml uses.
    assert warnings <= {
        f"WARNING: ERROR    Failed to find fleetops.neutron_ovs.{name} playbook." for name in ("audit", "cleanup")
    }
