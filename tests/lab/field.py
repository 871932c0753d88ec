"""Small hosts with one fault each, and edits that make other forms of the same fault."""

import re
import shutil

from .modules import run_module
from .shell import REPO

FIELD = REPO / "tests/data/field"


class Case:
    def __init__(self, name, folder, among=FIELD):
        self.path = shutil.copytree(among / name, folder / name)

    def without(self, *patterns):
        for pattern in patterns:
            paths = list(self.path.rglob(pattern))
            assert paths, f"there is no {pattern}"
            for path in paths:
                path.unlink()
        return self

    def edit(self, files, pattern, replacement=""):
        paths = [path for path in self.path.rglob(files) if path.is_file() and re.search(pattern, path.read_text())]
        assert paths, f"no {files} has {pattern}"
        for path in paths:
            path.write_text(re.sub(pattern, replacement, path.read_text()))
        return self

    def without_flows(self, bridge, pattern):
        return self.edit(f"*dump-flows_{bridge}", rf"(?m)^.*{pattern}.*\n")

    def without_row(self, name):
        self.edit("*_show", rf"(?m)^ +Port {name}\n(?: {{12,}}.*\n)*")
        return self.edit("ovs[d-]*", rf"(?m)^_uuid.*\n(?:.+\n)*name +: {name}\n(?:.+\n)*")

    def audit(self, **arguments):
        return run_module("ovs_sosreport_info", path=self.path, **arguments)

    def alarms(self):
        return {f["reason_code"]: f for f in self.audit()["findings"] if f["needs_action"]}

    def why(self, vm, **arguments):
        return run_module("ovs_why_info", path=self.path, vm=vm, **arguments)
