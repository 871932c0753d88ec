"""What can be checked of AWX's objects without an AWX. tests/awx has the rest."""

from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._awx.setup_settings import SHARED
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._awx.templates import NIGHT, TEMPLATES
from lab.shell import REPO, run


def test_no_rollout_is_sliced_and_no_sliced_job_takes_a_limit():
    sliced = [template for template in TEMPLATES if template.sliced]

    assert {template.playbook for template in sliced} == {"audit", "cleanup"}
    assert not any(template.by_hand for template in sliced)


def test_templates_name_playbooks_and_variables_that_exist():
    for template in TEMPLATES:
        assert (REPO / f"playbooks/{template.playbook}.yml").exists()
        assert {*template.extra_vars, *(question["variable"] for question in template.survey)} <= SHARED.keys()


def test_the_night_cleans_up_only_after_an_approval_and_only_what_was_approved():
    templates = {template.name: template for template in TEMPLATES}
    [place] = [n for n, node in enumerate(NIGHT) if node.template and templates[node.template].playbook == "cleanup"]

    assert NIGHT[place - 1] == ("approval", "", "success")
    assert templates[NIGHT[place].template].extra_vars == {"neutron_ovs_approved_from": "artifacts"}


def test_ansible_builder_accepts_the_execution_environment(tmp_path):
    run("ansible-builder", "create", "--file", REPO / "extras/awx/execution-environment.yml", "--context", tmp_path)

    assert "openstacksdk" in (tmp_path / "_build/requirements.txt").read_text()
