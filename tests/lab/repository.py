"""The work tree as someone else would get it."""

import os
import shutil

from .shell import REPO, run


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
