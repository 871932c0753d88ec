"""The import rule of module_utils, and that the engine knows no kind and no witness by name."""

import ast
import re

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._kinds.registry import KINDS
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._model.shapes import SHAPES
from lab.shell import REPO

ROOT = REPO / "plugins/module_utils"
# A folder imports only from those before it.
PURE = ["_base", "_settings", "_model", "_guards", "_paths", "_firewall", "_routers", "_findings", "_results", "_kinds"]
SOURCES = ["_system", "_switch", "_sosreport", "_state", "_history", "_agent", "_witnesses"]
JOBS = ["_audit", "_cleanup", "_why", "_watcher"]
FOLDERS = [*PURE, *SOURCES, *JOBS, "_command", "_install", "_module"]
CONTROLLER_FOLDERS = ["_run", "_neutron_api", "_report", "_awx"]
ALSO_PLAIN_WORDS = {
    "agent",
    "dhcp",
    "flows",
    "qos",
    "router",
    "row",
    "uplink",
}  # Steps of a VM's path, keys and a column.
WITHOUT_IO = {
    "abc",
    "bisect",
    "collections",
    "contextlib",
    "datetime",
    "difflib",
    "functools",
    "gc",
    "ipaddress",
    "itertools",
    "json",
    "math",
    "posixpath",
    "re",
    "shlex",
    "time",
    "typing",
    "xml.etree",
    "zlib",
}


def nodes(folder):
    return [node for path in (ROOT / folder).glob("*.py") for node in ast.walk(ast.parse(path.read_text()))]


def imports(folder, level):
    found = nodes(folder)
    plain = [alias.name for node in found if isinstance(node, ast.Import) and not level for alias in node.names]
    return {*plain, *(node.module for node in found if isinstance(node, ast.ImportFrom) and node.level == level)}


def test_all_code_is_in_one_of_the_folders():
    assert {path.relative_to(ROOT).parts[0] for path in ROOT.glob("**/*.py")} == set(FOLDERS)


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_imports_only_from_those_below_it(folder):
    assert {name.partition(".")[0] for name in imports(folder, 2)} <= set(FOLDERS[: FOLDERS.index(folder)])
    assert folder == "_module" or not any(name.startswith("ansible") for name in imports(folder, 0))


@pytest.mark.parametrize("folder", PURE)
def test_the_pure_folders_do_no_io(folder):
    assert imports(folder, 0) <= WITHOUT_IO
    assert "open" not in {node.id for node in nodes(folder) if isinstance(node, ast.Name)}


def test_each_kind_is_one_registered_file_and_the_engine_names_none():
    names = {kind.name for kind, _judge in KINDS}
    engine = ["_findings", *JOBS]
    texts = {node.value for folder in engine for node in nodes(folder) if isinstance(node, ast.Constant)}
    ids = {text for text in texts if isinstance(text, str) and re.fullmatch(r"\w+:\w*", text)}

    assert {path.stem for path in (ROOT / "_kinds").glob("*.py")} == {*names, "registry"}
    assert {name for job in JOBS for name in imports(job, 2) if name.startswith("_kinds")} == {"_kinds.registry"}
    assert not texts & (names - ALSO_PLAIN_WORDS)
    assert not {text.partition(":")[0] for text in ids} & names
    comparisons = (node for folder in engine for node in nodes(folder) if isinstance(node, ast.Compare))
    compared = {each.value for node in comparisons for each in ast.walk(node) if isinstance(each, ast.Constant)}
    assert not compared & (names - {"qos"})
    assert not [path for path in (ROOT / "_findings").glob("*.py") if '"qos"' in path.read_text()]


def test_no_removable_kind_reads_what_is_added_to_a_look_while_it_is_judged():
    added = re.compile(r"\.(paths|untraced|port_flags|comparison|firewalls)\b")
    reading = [kind for kind, _judge in KINDS if added.search((ROOT / f"_kinds/{kind.name}.py").read_text())]

    assert {kind.removable for kind in reading} == {False}


def test_every_shape_has_a_guard():
    assert [shape for shape in SHAPES if not shape.guards] == []


@pytest.mark.parametrize("folder", CONTROLLER_FOLDERS)
def test_a_folder_of_the_controller_imports_only_from_those_below_it(folder):
    imported = {name.partition(".")[0] for name in imports(f"../plugin_utils/{folder}", 2) if name}

    assert imported.isdisjoint(CONTROLLER_FOLDERS[CONTROLLER_FOLDERS.index(folder) :])
