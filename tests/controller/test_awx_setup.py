"""What can be checked of AWX's objects without an AWX. tests/awx has the rest."""

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._awx.setup_settings import SHARED
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._awx.templates import (
    NIGHT,
    RESYNC,
    RESYNC_TEMPLATES,
    TEMPLATES,
)
from lab.shell import REPO, run


def test_no_rollout_is_sliced_and_no_sliced_job_takes_a_limit():
    sliced = [template for template in TEMPLATES if template.sliced]

    assert {template.playbook for template in sliced} == {"audit", "cleanup"}
    assert not any(template.by_hand for template in sliced)


def test_templates_name_playbooks_and_variables_that_exist():
    for template in [*TEMPLATES, *RESYNC_TEMPLATES]:
        assert (REPO / f"playbooks/{template.playbook}.yml").exists()
        assert {*template.extra_vars, *(question["variable"] for question in template.survey)} <= SHARED.keys()


@pytest.mark.parametrize("playbook", ["cleanup", "resync"])
def test_the_night_changes_hosts_only_after_an_approval_and_only_what_was_approved(playbook):
    templates, nodes = {each.name: each for each in [*TEMPLATES, *RESYNC_TEMPLATES]}, [*NIGHT, *RESYNC]
    [changing] = [node for node in nodes if not node.approves and templates[node.template].playbook == playbook]
    [before] = [node for node in nodes if changing.identifier in node.followers.values()]

    assert (bool(before.approves), before.followers) == (True, {"success": changing.identifier})
    assert templates[changing.template].extra_vars == {"neutron_ovs_approved_from": "artifacts"}


def test_ansible_builder_accepts_the_execution_environment(tmp_path):
    run("ansible-builder", "create", "--file", REPO / "extras/awx/execution-environment.yml", "--context", tmp_path)

    assert "openstacksdk" in (tmp_path / "_build/requirements.txt").read_text()
