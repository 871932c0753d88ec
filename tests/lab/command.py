"""The command neutron-ovs, here and on a lab host."""

import contextlib
import functools
import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from .host import STATE_DIR
from .remote_shell import run_in
from .shell import REPO, run, wait_for

PATH = "/opt/lab-neutron-ovs"
LOG = "/tmp/watcher.log"
QUICK = ("--settle-seconds", "0", "--rescue-seconds", "0")


class Said(NamedTuple):
    status: int
    text: str

    @property
    def json(self):
        return json.loads(self.text)

    def after(self, label):
        return next(line.partition(label)[2].strip() for line in self.text.splitlines() if label in line)


@functools.cache
def _folder():
    return tempfile.TemporaryDirectory()


@functools.cache
def built():
    target = Path(_folder().name, "neutron-ovs")
    run(sys.executable, "-B", "-m", "plugins.module_utils._command.program", target, cwd=REPO)
    return target


def locally(*words, python=sys.executable, **options):
    done = run(python, "-I", built(), *words, check=False, **options)
    assert not done.stderr, done.stderr
    return Said(done.returncode, done.stdout)


class Command:
    def __init__(self, host):
        self.host = host
        with built().open("rb") as program:
            subprocess.run(host.command("sh", "-c", f"cat >{PATH}; chmod 755 {PATH}"), stdin=program, check=True)

    def __call__(self, *words):
        return self.pasted(shlex.join([PATH, *words]))

    def pasted(self, line):
        status, output, errors = run_in(self.host, line, "")
        assert not errors, errors
        return Said(status, output)

    @contextlib.contextmanager
    def watching(self, *flags):
        """Gives the watcher once it has taken its first look."""
        looks = watcher_state(self.host).get("looks", 0)
        words = shlex.join([PATH, "watch", "--json", *flags])
        watcher = Watcher(self.host, self.host.sh(f"setsid {words} </dev/null >{LOG} 2>&1 & echo $!").strip())
        try:
            watcher.wait_for("look", lambda state: state.get("looks", 0) > looks)
            yield watcher
        finally:
            watcher.stop()


def watcher_state(host):
    return json.loads(host.sh(f"cat {STATE_DIR}/watcher-br-int.json", check=False) or "{}").get("watcher", {})


class Watcher:
    def __init__(self, host, pid):
        self.host, self.pid = host, pid

    @property
    def state(self):
        return watcher_state(self.host)

    @property
    def events(self):
        return [json.loads(line) for line in self.host.sh(f"cat {LOG}").splitlines()]

    @property
    def said(self):
        return "\n".join(event["text"] for event in self.events)

    def wait_for(self, what, holds, timeout=40):
        try:
            wait_for(f"the watcher to {what}", lambda: holds(self.state), timeout)
        except TimeoutError as error:
            error.add_note(f"{self.state}\n{self.host.sh(f'cut -c1-600 {LOG}', check=False)[-3000:]}")
            raise

    def stop(self, signal="TERM"):
        if self.pid:
            self.host.sh(f"kill -{signal} {self.pid}", check=False)
            wait_for("the watcher to end", lambda: not self.host.succeeds(f"grep -q . /proc/{self.pid}/cmdline"))
        self.pid = None
