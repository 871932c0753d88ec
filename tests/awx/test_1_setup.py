"""The set-up, on an AWX that has none of its objects yet. The tests build on each other."""

import json

from lab import tools

LOST = "fa:16:3e:fc:fb:0c"


def test_a_rehearsal_previews_a_new_name(awx, set_up):
    output, _changes = set_up("--check")

    assert "Would create the job template Neutron OVS: audit" in output
    assert not awx.all("job_templates/")


def test_a_second_setup_changes_nothing(awx, set_up):
    assert set_up(registry_credential="Registry")[1] > 0
    output, changes = set_up(registry_credential="Registry")

    assert changes == 0, output
    assert "encrypted" not in output
    assert set_up("--check", registry_credential="Registry")[1] == 0
    assert len(awx.all("schedules/?name=Neutron+OVS:+nightly")) == 1


def test_the_image_has_a_registry_login_and_is_pulled_anew(awx):
    environment = awx.named("execution_environments", "Neutron OVS")

    assert (environment["credential"], environment["pull"]) == (awx.named("credentials", "Registry")["id"], "always")


def test_a_new_commit_is_used_after_a_setup(awx, set_up):
    git = "git -C /srv/project -c user.name=test -c user.email=test@example.org"
    commit = awx.host.sh(f"{git} commit -q --allow-empty -m next; {git} rev-parse HEAD").strip()

    set_up()

    assert awx.named("projects", "Neutron OVS")["scm_revision"] == commit


def test_a_second_organization_gets_objects_of_its_own_and_never_loses_its_spare_list(awx, set_up):
    program = tools.venv_with("ansible-core==2.16.*") / "ansible-playbook"
    west = {"organization": "West", "program": program, "extra_vars": None}
    typed = f'neutron_ovs_awx_extra_vars:\n  neutron_ovs_spare: ["{LOST}"]\n'
    typed += '  neutron_ovs_note: %s"job {{ awx_job_id }}"'

    assert "Put !unsafe before" in set_up(**west, typed=typed % "", fails=True)[0]
    set_up(**west, typed=typed % "!unsafe ")
    assert "which this set-up would drop" in set_up(**west, fails=True)[0]

    template = awx.named("job_templates", "Neutron OVS: clean up", "West")
    assert json.loads(template["extra_vars"]) == {
        "neutron_ovs_spare": [LOST],
        "neutron_ovs_note": "job {{ awx_job_id }}",
    }
    for organization in ("Default", "West"):
        own = awx.named("job_templates", "Neutron OVS: audit", organization)
        assert own["inventory"] == awx.named("inventories", "Hypervisors", organization)["id"]
        assert own["summary_fields"]["credentials"][0]["id"] == awx.named("credentials", "SSH", organization)["id"]
