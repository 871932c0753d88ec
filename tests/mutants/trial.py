"""Runs the unit tests of a copy of the tree, up to their first failure."""

import multiprocessing
import os
import re
import sys
from typing import NamedTuple

import pytest

from .table import REPO

LIMIT_SECONDS = 900
# These fail when any text changes, which says nothing about a rule.
_LEFT_OUT = "--ignore=tests/unit/test_mutants.py"
_BROKEN_CODE = re.compile(r"\b(?:Import|ModuleNotFound|Syntax|Indentation|Name|UnboundLocal)Error\b")


class Result(NamedTuple):
    failed_test: str = ""
    problem: str = ""  # Why the run shows nothing.


def _words(text):
    return {word[:6] for word in re.findall("[a-z]{3,}", text.lower())}


class _Watch:
    """A plugin of pytest. It starts with the tests whose names are most like the rule's."""

    def __init__(self, rule_name):
        self.result = Result()
        self._words = _words(rule_name)

    def pytest_collection_modifyitems(self, items):
        items.sort(key=lambda item: -len(self._words & _words(item.name)))

    def pytest_runtest_logreport(self, report):
        if report.failed:
            broken = _BROKEN_CODE.search(report.longreprtext)
            self.result = Result(problem=f"{broken[0]} in {report.nodeid}") if broken else Result(report.nodeid)


def _in_child(tree, tests, rule_name, answer):
    os.chdir(tree)
    sys.path[:] = [
        entry for entry in sys.path if entry not in (str(REPO / "tests"), str(REPO / "playbooks/collections"))
    ]
    os.environ["PYTHONPATH"] = f"{tree}/tests:{tree}/playbooks/collections"
    os.environ["ANSIBLE_COLLECTIONS_PATH"] = f"{tree}/playbooks/collections"
    sys.dont_write_bytecode = False  # Only the mutated file need be compiled again.
    with open(os.devnull, "w") as nowhere:
        for stream in (1, 2):
            os.dup2(nowhere.fileno(), stream)
    watch = _Watch(rule_name)
    options = ["--exitfirst", "--tb=short", "-p", "no:cacheprovider", f"--basetemp={tree}/.tmp", _LEFT_OUT]
    status = pytest.main([*options, tests], [watch])
    has_run = any(watch.result) or status == pytest.ExitCode.OK
    answer.send(watch.result if has_run else Result(problem=f"pytest could not load {tests}"))


def run_tests(tree, tests, rule_name=""):
    """In a fork, which has pytest loaded already and the product not yet."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=_in_child, args=(tree, tests, rule_name, sender))
    child.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(LIMIT_SECONDS) else Result(problem="the tests do not end")
    except EOFError:
        return Result(problem="pytest crashed")
    finally:
        child.kill()
        child.join()
