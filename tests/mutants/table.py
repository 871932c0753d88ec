"""Reads rules.toml, and finds each rule's text in the product, in whichever file it is."""

import tomllib
from pathlib import Path
from typing import NamedTuple

REPO = Path(__file__).resolve().parents[2]


class Rule(NamedTuple):
    name: str
    test_file: str  # The one that is likeliest to catch its loss.
    text: str
    without: str  # What takes the text's place.


class Misfit(Exception):
    """A rule's mutation cannot be made in the source as it is now."""


def read_rules():
    table = tomllib.loads(Path(__file__).with_name("rules.toml").read_text())
    files = {path.stem: str(path.relative_to(REPO / "tests/unit")) for path in REPO.glob("tests/unit/**/test_*.py")}
    return [Rule(name, files[tests], *edit) for tests, rules in table.items() for name, edit in rules.items()]


def read_sources():
    return {path.relative_to(REPO): path.read_text() for path in sorted(REPO.glob("plugins/**/*.py"))}


def mutate(rule, sources):
    """The file that has the rule, and that file's text without it."""
    places = [path for path, text in sources.items() for _ in range(text.count(rule.text))]
    if len(places) != 1:
        raise Misfit(
            f"the text of {rule.name!r} is in the source {len(places)} times, and must be there once: {rule.text!r}"
        )
    return places[0], sources[places[0]].replace(rule.text, rule.without)
