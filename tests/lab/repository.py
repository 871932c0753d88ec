"""The work tree as someone else would get it."""

import os
import shutil
import subprocess

from .shell import REPO, run

RELEASES = {"1.1.0": "2fa772e"}


def committed_copy(target):
    """A git repository of the files here that git does not ignore, edits included."""
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=REPO).stdout.split("\0"):
        if name and os.path.lexists(REPO / name):
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPO / name, target / name, follow_symlinks=False)
    git = [
        "git",
        "-C",
        target,
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.org",
        "-c",
        "commit.gpgsign=false",
    ]
    for command in (["init"], ["add", "--all"], ["commit", "--message=copy"]):
        run(*git, *command)
    return target


def released(version, folder):
    """Returns a path of collections that has that release, from the repository's history."""
    target = folder / version / "ansible_collections/fleetops/neutron_ovs"
    target.mkdir(parents=True)
    archive = subprocess.run(["git", "archive", RELEASES[version]], cwd=REPO, capture_output=True, check=True).stdout
    subprocess.run(["tar", "-x", "--exclude=playbooks/collections"], cwd=target, input=archive, check=True)
    return folder / version
