"""A wrong setting stops the run before any change, and says how to write it."""

import json
import uuid

import pytest

from lab.host import Host
from lab.playbooks import playbook

LOST_MAC = "fa:16:3e:fc:fb:0c"
MISTAKES = {
    f"neutron_ovs_spare=['{LOST_MAC}']": f'{{"neutron_ovs_spare": ["{LOST_MAC}"]}}',
    "neutron_ovs_approved_from=": "neutron_ovs_approved_from is empty",
    f"neutron_ovs_onyl={LOST_MAC}": "Did you mean neutron_ovs_only?",
    f"neutron_ovs_spare={uuid.UUID(int=7)}": "Give the VM's MAC",
}
MORE_MISTAKES = {
    "stale_cleanup_approved_from=": "stale_cleanup_approved_from is empty",
    '{"neutron_ovs_approved_from": null}': "neutron_ovs_approved_from is empty",
    '{"neutron_ovs_spare": "{{ not_defined }}"}': "not_defined",
    f"stale_cleanup_sapre={LOST_MAC}": "Did you mean stale_cleanup_spare?",
    "neutron_ovs_kinds=flow": "Did you mean flows?",
    "neutron_ovs_accept_risks=unreachble": "Did you mean unreachable?",
}


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [*MISTAKES.items(), *(pytest.param(*each, marks=pytest.mark.slow) for each in MORE_MISTAKES.items())],
)
def test_a_mistake_stops_a_cleanup(switch, leaked, mistake, advice):
    before = switch.state()

    run = playbook("cleanup", [switch], "-e", mistake, fails=True)

    assert switch.state() == before
    assert advice in " ".join([run.report["stopped"] or "", *run.host(switch)["errors"]])


def test_a_misspelt_choice_fails_even_where_it_would_not_matter(switch):
    run = playbook("patch_agent", [switch], fails=True, restart="allways")

    assert "neutron_ovs_restart cannot be 'allways'. Did you mean always?" in run.report["stopped"]


def test_a_mistake_in_one_hosts_variables_leaves_every_host_as_it_is(switch, leaked):
    run = playbook("cleanup", [switch, Host("other", neutron_ovs_sprae=LOST_MAC)], fails=True)

    assert run.host(switch)["status"] == "not_audited"
    assert switch.audit()["summary"]["stale_flows"] == 75


def test_a_spare_that_a_later_host_cannot_resolve_leaves_the_first_as_it_is(switch, leaked):
    unresolved = Host("later", ansible_host=switch.name, neutron_ovs_spare=str(uuid.uuid4()))

    run = playbook("cleanup", [switch, unresolved], fails=True)

    assert "Give the VM's MAC" in run.host(unresolved)["errors"][0]
    assert switch.audit()["summary"]["stale_flows"] == 75


def test_openstack_ansibles_variables_pass_and_a_list_may_have_commas(switch, leaked):
    theirs = {
        "socket_path": "/run/openvswitch",
        "service_name": "openvswitch-switch",
        "distro_packages": "{{ _absent }}",
    }

    run = playbook("cleanup", [switch], "-e", "neutron_ovs_spare=FA16.3EFC.FB0C,fa-16-3e-c5-b3-7f", **theirs)

    assert run.host(switch)["held_reasons"] == {"spared": 2}


@pytest.mark.parametrize(
    "arguments",
    [
        {"spare": f"['{LOST_MAC}']"},
        {"spare": f"{LOST_MAC} fa:16:3e:c5:b3:7f"},
        {"spare": [LOST_MAC[:-1]]},
        {"spare": ["192.0.2.7"]},
        {"spare": ["tap01234567-89"]},
        {"spare": ["flows:21"]},
        {"spare": ["flow:21:fa163efcfb0c"]},
        {"spare": ""},
        {"only": ""},
        {"approved": None},
        {"approved": ""},
    ],
    ids=json.dumps,
)
def test_the_module_refuses_them_too(switch, leaked, arguments):
    assert next(iter(arguments)) in switch.clean(fails=True, **arguments)["msg"]
    assert switch.audit()["summary"]["stale_flows"] == 75


def test_a_spare_that_is_resolved_or_cannot_matter_is_no_obstacle(switch, leaked):
    instance = str(uuid.uuid4())
    port = {"id": "p", "mac": LOST_MAC, "instance_id": instance, "project_id": "", "host": "", "expected_here": False}
    look = switch.audit()
    answers = {
        "as_of": look["observed_at"],
        "asked_port_ids": [],
        "asked_macs": look["subjects"]["macs"],
        "ports": [port],
    }

    assert switch.clean(check=True, spare=[instance], neutron=answers)["held_reasons"] == {"spared": 1}
    assert switch.clean(check=True, spare=[str(uuid.uuid4())], neutron=answers)["removed"]["flows"] == 75
    assert switch.clean(spare=["tapbdfb4535-24", "fa:16:3e:00:00:99"])["removed"]["flows"] == 75
    assert not switch.clean(spare=[instance])["changed"]


@pytest.mark.parametrize("name", ["audit", "cleanup"])
@pytest.mark.slow
def test_a_run_that_a_roles_own_variable_narrows_leaves_the_metrics(switch, leaked, name):
    switch.write("/srv/textfile/neutron_ovs.prom", "as it was")

    playbook(name, [switch], "-e", f"stale_{name}_only=fa:16:3e:00:00:99", textfile_dir="/srv/textfile")

    assert switch.sh("cat /srv/textfile/neutron_ovs.prom") == "as it was"
