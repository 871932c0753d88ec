"""Takes out each safety rule of rules.toml in turn, in a copy of the tree, and names the unit test that then fails."""

import argparse
import importlib.util
import os
import shutil
import sys
import tempfile
from pathlib import Path

import ansible.module_utils.basic  # noqa: F401 - Loaded once here, and not in each fork.

from .table import REPO, Misfit, mutate, read_rules, read_sources
from .trial import run_tests

UNIT_TESTS = "tests/unit"
_NOT_COPIED = shutil.ignore_patterns(".git", ".venv", ".*cache", ".hypothesis", "__pycache__", "dist")


def _write(path, text):
    path.write_text(text)
    # Python would take the old bytecode for a file of the same size that was written in the same second.
    Path(importlib.util.cache_from_source(path)).unlink(missing_ok=True)


def _try(rule, tree, sources):
    """The outcome in a word, and its detail."""
    try:
        path, mutated = mutate(rule, sources)
    except Misfit as misfit:
        return "MISFIT", str(misfit)
    _write(tree / path, mutated)
    result = run_tests(tree, f"{UNIT_TESTS}/{rule.test_file}", rule.name)
    if not any(result):
        result = run_tests(tree, UNIT_TESTS, rule.name)
    _write(tree / path, sources[path])
    if result.problem:
        return "BROKEN", result.problem
    return (
        ("caught", result.failed_test.removeprefix(f"{UNIT_TESTS}/"))
        if result.failed_test
        else ("SURVIVED", f"in {path}")
    )


def _chosen_rules():
    parser = argparse.ArgumentParser(prog="python -m mutants", description=__doc__)
    parser.add_argument("names", nargs="*", help="only the rules that have one of these in their name or test file")
    names, rules = parser.parse_args().names, read_rules()
    named = {
        name: [rule for rule in rules if name.lower() in f"{rule.name} {rule.test_file}".lower()] for name in names
    }
    for name in (name for name in names if not named[name]):
        parser.error(f"no rule in tests/mutants/rules.toml has {name!r} in its name")
    return [rule for rule in rules if not names or any(rule in found for found in named.values())]


def main():
    rules, sources, missed = _chosen_rules(), read_sources(), 0
    with tempfile.TemporaryDirectory(prefix="mutants-") as folder:
        tree = Path(shutil.copytree(REPO, Path(folder, "tree"), symlinks=True, ignore=_NOT_COPIED))
        sys.pycache_prefix = os.path.join(folder, "bytecode")
        print("Running the unit tests with every rule in place.", flush=True)
        untouched = run_tests(tree, UNIT_TESTS)
        if any(untouched):
            sys.exit(f"The unit tests fail as they are ({''.join(untouched)}). Mend that first: make unit")
        for rule in rules:
            outcome, detail = _try(rule, tree, sources)
            missed += outcome != "caught"
            print(f"{outcome:8} {rule.name}: {detail}", flush=True)
    print(f"The unit tests caught the loss of {len(rules) - missed} of {len(rules)} rules.")
    if missed:
        sys.exit("Write a test for each rule that SURVIVED. Correct each MISFIT or BROKEN one in rules.toml.")


if __name__ == "__main__":
    main()
