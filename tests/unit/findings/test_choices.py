"""only, spare, accepted, kinds and approvals narrow a run, and never fail open."""

import json
import time

import pytest
from ansible.errors import AnsibleLookupError

from ansible_collections.fleetops.neutron_ovs.plugins.lookup import approval
from lab.simulated.host import BUNDLE, codes
from lab.simulated.vms import Vm

ONE, OTHER = Vm.numbered(11), Vm.numbered(12)


@pytest.fixture
def leaky(host):
    host.leak_flows(ONE)
    host.leak_flows(OTHER)
    return host


def accepting(name, until="2999-01-01"):
    return {"accepted": [{"name": name, "why": "a ticket", "until": until}]}


def test_only_removes_nothing_else(leaky):
    assert leaky.cleanup(only=[ONE.mac.upper()])["removed"]["macs"] == [ONE.mac]


def test_only_with_a_name_that_matches_nothing_removes_nothing(leaky):
    result = leaky.cleanup(only=["fa:16:3e:99:99:99"])

    assert (result["changed"], result["unmatched"]) == (False, ["fa:16:3e:99:99:99"])


@pytest.mark.parametrize("name", [ONE.mac, ONE.name, ONE.id, ONE.instance])
def test_spare_keeps_the_flows_and_the_row_by_any_name(leaky, name):
    leaky.leak_row(ONE)

    removed = leaky.cleanup(spare=[name], min_row_age=0)["removed"]

    assert (removed["macs"], removed["rows"]) == ([OTHER.mac], 0)


def test_spare_knows_a_vm_by_what_other_hosts_say_of_it(leaky):
    result = leaky.cleanup(spare=["web-1"], known_vms=[{"mac": ONE.mac, "labels": ["web-1"]}])

    assert result["removed"]["macs"] == [OTHER.mac]


@pytest.mark.parametrize("name", [ONE.name, ONE.id, "192.0.2.200", "web-1", ONE.mac[:-1], "flows:11"])
def test_a_spare_that_could_mean_something_stale_refuses_the_run(leaky, name):
    result = leaky.cleanup(fails=True, spare=[name])

    assert (result["changed"], result["stop_run"]) == (False, True)


def test_an_acceptance_that_could_mean_something_stale_refuses_the_run(leaky):
    assert not leaky.cleanup(fails=True, **accepting(ONE.name))["changed"]


def test_an_id_spares_its_flows_also_when_another_vms_have_joined_them(host):
    host.leak_flows(ONE)
    ids = host.audit()["subjects"]["stale_ids"]
    host.leak_flows(ONE._replace(mac=OTHER.mac))

    assert codes(host.cleanup(spare=ids)) == ["spared"]


def test_the_choices_hold_for_every_look_of_a_run(leaky):
    leaky.fail_at(BUNDLE, "OFPFMFC_OVERLAP")

    assert leaky.cleanup(spare=[ONE.mac])["removed"]["macs"] == [OTHER.mac]


def test_an_accepted_finding_is_reported_needs_no_action_and_stays(leaky):
    result = leaky.cleanup(**accepting(ONE.mac))

    assert result["removed"]["macs"] == [OTHER.mac]
    assert [(each["verdict"], each["needs_action"]) for each in result["findings"]] == [
        ("stale", True),
        ("held", False),
    ]


@pytest.mark.parametrize("change", [{"until": "for ever"}, {"why": ""}, {"untill": "2999-01-01"}])
def test_an_acceptance_needs_a_cause_and_a_last_day(leaky, change):
    [entry] = accepting(ONE.mac)["accepted"]

    assert "accepted" in leaky.cleanup(fails=True, accepted=[{**entry, **change}])["msg"]


def test_an_acceptance_that_has_ended_hides_nothing(leaky):
    result = leaky.audit(**accepting(ONE.mac, "2000-01-01"))

    assert result["needs_action"] == 2
    assert "ended on 2000-01-01" in " ".join(result["notes"])


def test_the_name_of_one_vm_does_not_accept_a_fault_of_its_whole_bridge(host):
    host.switch.flows["br-ex"].delete()

    assert host.audit(**accepting(host.resident.mac))["needs_action"] == 1


@pytest.mark.parametrize("choice", [{"spare": [ONE.mac]}, accepting(ONE.mac), {"approved": []}])
def test_a_port_that_is_spared_accepted_or_not_approved_is_not_rewired(host, choice):
    host.boot(ONE, wired=False)

    assert not host.cleanup(rewire=True, **choice)["changed"]


@pytest.mark.parametrize("setting", ["only", "spare", "approved", "kinds", "max_ports", "min_row_age", "state_dir"])
def test_a_setting_that_protects_is_refused_when_it_is_null(leaky, setting):
    assert setting in leaky.cleanup(fails=True, **{setting: None})["msg"]
    assert leaky.flows_of(ONE)


def test_only_what_the_approved_audit_had_is_removed(host):
    host.leak_flows(ONE)
    approved = host.audit()["subjects"]["stale_ids"]
    host.leak_flows(OTHER)

    assert host.cleanup(approved=approved)["removed"]["macs"] == [ONE.mac]


def test_an_approval_does_not_pass_to_the_next_port_that_dies_on_that_number(host):
    host.leak_flows(ONE)
    approved = host.audit()["subjects"]["stale_ids"]
    host.leak_flows(ONE._replace(mac=OTHER.mac))

    assert codes(host.cleanup(approved=approved)) == ["not_approved"]


@pytest.fixture
def approve(leaky, tmp_path):
    """Gives the options of a clean-up, from the report of an audit as the lookups read it."""

    def options(hours_ago=0, name="compute1", version=1, **of_host):
        audit = leaky.audit()
        entry = {"name": name, "fleet": "east", "database": audit["bridge"]["database"], **audit["subjects"], **of_host}
        made = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(leaky.clock.time() - 3600 * hours_ago))
        path = tmp_path / "audit.json"
        path.write_text(json.dumps({"version": version, "id": "an-audit", "generated_at": made, "hosts": [entry]}))
        [read] = approval.LookupModule().run([str(path)], {"inventory_hostname": "compute1"})
        return {"fleet": "east", "approved": read["ids"], "approval": read["description"]}

    return options


def test_this_fleets_fresh_approval_passes_in_silence(leaky, approve):
    result = leaky.cleanup(strict_approval=True, **approve())

    assert result["removed"]["macs"] == [ONE.mac, OTHER.mac]
    assert "approval" not in " ".join(result["notes"])


@pytest.mark.parametrize("check", [False, True])
@pytest.mark.parametrize(
    ("audit", "words"),
    [({"fleet": "west"}, "the fleet west"), ({"fleet": ""}, "no name"), ({"database": "x"}, "another Open vSwitch")],
    ids=["another fleet's", "an unnamed fleet's", "another database's"],
)
def test_an_approval_for_another_fleet_or_database_is_refused(leaky, approve, audit, words, check):
    result = leaky.cleanup(fails=True, check=check, **approve(**audit))

    assert words in result["msg"]
    assert (result["changed"], result["stop_run"]) == (False, True)


def test_another_hosts_findings_approve_nothing_here(leaky, approve):
    assert not leaky.cleanup(**approve(name="compute2"))["changed"]


def test_a_newer_releases_audit_is_no_approval(approve):
    with pytest.raises(AnsibleLookupError, match="newer release"):
        approve(version=99)


@pytest.mark.parametrize(("audit", "words"), [({"hours_ago": 25}, "25 hours old"), ({"fleet": None}, "which fleet")])
def test_an_old_or_unlabelled_approval_warns_and_strict_approval_refuses_it(leaky, approve, audit, words):
    options = approve(**audit)

    assert words in leaky.cleanup(fails=True, strict_approval=True, **options)["msg"]
    assert leaky.flows_of(ONE)
    assert words in " ".join(leaky.cleanup(**options)["notes"])


def test_an_approval_that_was_used_before_warns_and_strict_approval_refuses_it(leaky, approve):
    options = approve()
    leaky.cleanup(run_id="first", **options)
    leaky.leak_flows(ONE)

    assert "used before, by run first" in leaky.cleanup(fails=True, strict_approval=True, **options)["msg"]
    assert "used before" in " ".join(leaky.cleanup(**options)["notes"])
