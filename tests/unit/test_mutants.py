"""The table of `python -m mutants` keeps up with the source."""

from mutants.table import REPO, mutate, read_rules, read_sources

RULES = read_rules()


def test_each_rules_text_is_in_the_source_exactly_once():
    sources = read_sources()

    for rule in RULES:
        path, mutated = mutate(rule, sources)
        assert mutated != sources[path], rule.name


def test_each_rule_names_a_test_file_that_exists():
    assert {rule.test_file for rule in RULES} <= {path.name for path in REPO.glob("tests/unit/*.py")}
