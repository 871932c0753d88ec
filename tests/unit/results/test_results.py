"""The modules' return values read back as typed results, and what those say of a host."""

import shlex

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._base.json_form import from_json, to_json
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._findings import cures
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._results.audit import AuditResult
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._results.changes import (
    CleanupResult,
    RunList,
    UndoResult,
)


def test_each_result_reads_back_whole(host):
    host.leak_flows(11)
    returned = {AuditResult: host.audit(), CleanupResult: host.cleanup(), UndoResult: host.restore()}

    for result_type, values in {**returned, RunList: host.restore("")}.items():
        again = {"changed": False, **to_json(from_json(result_type, values))}

        assert again == {key: value for key, value in values.items() if key != "invocation"}


def test_a_finding_has_its_cure_as_data_and_points_to_the_manual(host):
    host.leak_flows(11)

    [finding] = host.audit()["findings"]

    assert finding["cure_data"] == {"action": "cleanup", "settings": {"only": finding["id"]}}
    assert finding["cure"].endswith(f"cleanup --limit HOST -e neutron_ovs_only={finding['id']}")
    assert finding["help"] == "docs/reasons.md#dead_ofport"


@pytest.mark.parametrize("name", ["a b", "$(false); 'x", "{id}"])
def test_a_name_in_a_cure_stays_one_word(name):
    assert shlex.split(cures.DELETE_PORT.filled(name=name).text) == ["ovs-vsctl", "--", "del-port", name]


@pytest.mark.parametrize("has_last_look", [True, False])
def test_a_cleanup_leaves_what_it_did_not_remove(host, has_last_look):
    host.leak_flows(11)
    host.leak_flows(12)
    taken, other = host.audit()["subjects"]["stale_ids"]
    result = from_json(CleanupResult, host.cleanup(approved=[taken]))

    left = (result if has_last_look else result._replace(after=None)).left()

    assert [finding.id for finding in left.findings] == left.subjects.action_ids == [other]
    assert left.tally.needs_action == 1


def test_a_rehearsal_leaves_everything_and_so_does_what_was_put_back(host):
    host.leak_flows(11)
    result = from_json(CleanupResult, host.cleanup(check=True))

    assert result.left().subjects.stale_ids == []
    assert result.left(rehearsed=True).subjects.stale_ids == result.removed.ids
    assert result.left(put_back=result.removed.ids).subjects.stale_ids == result.removed.ids
