"""The import rule of module_utils, and that the engine knows no kind and no witness by name."""

import ast

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._core.shapes import SHAPES
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._kinds.registry import KINDS
from lab.shell import REPO

ROOT = REPO / "plugins/module_utils"
MAY_IMPORT = {
    "_core": set(),
    "_host": {"_core"},
    "_witnesses": {"_core", "_host", "_agent"},
    "_history": {"_core", "_host"},
    "_kinds": {"_core"},
    "_agent": {"_core", "_host"},
    "_engine": {"_core", "_host", "_witnesses", "_kinds", "_agent"},
    "_front": {"_core", "_host", "_witnesses", "_kinds", "_agent", "_engine", "_history"},
    "_command": {"_core", "_host", "_witnesses", "_agent", "_engine", "_front"},
}
WITHOUT_IO = {
    "abc",
    "bisect",
    "collections",
    "contextlib",
    "datetime",
    "difflib",
    "functools",
    "ipaddress",
    "itertools",
    "json",
    "math",
    "re",
    "shlex",
    "time",
    "typing",
}


def nodes(folder):
    return [node for path in (ROOT / folder).glob("*.py") for node in ast.walk(ast.parse(path.read_text()))]


def imports(folder, level):
    found = nodes(folder)
    plain = [alias.name for node in found if isinstance(node, ast.Import) and not level for alias in node.names]
    return {*plain, *(node.module for node in found if isinstance(node, ast.ImportFrom) and node.level == level)}


def test_all_code_is_in_one_of_the_folders():
    assert {path.relative_to(ROOT).parts[0] for path in ROOT.glob("**/*.py")} == MAY_IMPORT.keys()


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_a_folder_imports_only_from_those_below_it(folder):
    assert {name.partition(".")[0] for name in imports(folder, 2)} <= MAY_IMPORT[folder]
    assert folder == "_front" or not any(name.startswith("ansible") for name in imports(folder, 0))


@pytest.mark.parametrize("folder", ["_core", "_kinds"])
def test_the_core_and_the_kinds_do_no_io(folder):
    assert imports(folder, 0) <= WITHOUT_IO
    assert "open" not in {node.id for node in nodes(folder) if isinstance(node, ast.Name)}


def test_each_kind_is_one_registered_file_and_the_engine_names_none():
    names = {kind.name for kind, _judge in KINDS}
    compared = [
        each for node in nodes("_engine") + nodes("_front") if isinstance(node, ast.Compare) for each in ast.walk(node)
    ]

    assert {path.stem for path in (ROOT / "_kinds").glob("*.py")} == {*names, "registry"}
    assert {name for name in imports("_engine", 2) if name.startswith("_kinds")} == {"_kinds.registry"}
    assert not {each.value for each in compared if isinstance(each, ast.Constant)} & (names - {"qos"})  # Also a column.


def test_every_shape_has_a_guard():
    assert [shape for shape in SHAPES if not shape.guards] == []
