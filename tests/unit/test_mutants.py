"""The table of `python -m mutants` keeps up with the source."""

from mutants.table import mutate, read_rules, read_sources

RULES = read_rules()


def test_each_rules_text_is_in_the_source_exactly_once():
    sources = read_sources()

    for rule in RULES:
        path, mutated = mutate(rule, sources)
        assert mutated != sources[path], rule.name
