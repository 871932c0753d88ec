"""No AWX runs here. Each awx.awx module is replaced by one that has its real argument spec and only takes notes."""

import importlib
import json
import re
from unittest import mock

import pytest

from lab.playbooks import own_environment
from lab.shell import REPO, run

PLAYBOOK = REPO / "playbooks/awx_setup.yml"
RECORDER = """#!/usr/bin/python
import json
from ansible.module_utils.basic import AnsibleModule
module = AnsibleModule({spec!r})
print(json.dumps([{name!r}, module.params]), file=open({notes!r}, "a"), flush=True)
module.exit_json()
"""
SETTINGS = {
    "image": "ee:1",
    "scm_url": "file:///repo",
    "inventory": "Cloud",
    "credentials": ["SSH"],
    "slices": 4,
    "notifications": ["Pager"],
}


def real_spec(name):
    module = importlib.import_module(f"ansible_collections.awx.awx.plugins.modules.{name}")
    with mock.patch.object(module, "ControllerAPIModule", side_effect=SystemExit) as made, pytest.raises(SystemExit):
        module.main()
    return made.call_args.kwargs["argument_spec"]


@pytest.fixture(scope="module")
def created(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awx")
    modules, notes = folder / "ansible_collections/awx/awx/plugins/modules", folder / "notes"
    modules.mkdir(parents=True)
    for name in re.findall(r"awx\.awx\.(\w+):", (REPO / "playbooks/tasks/awx_objects.yml").read_text()):
        (modules / f"{name}.py").write_text(RECORDER.format(spec=real_spec(name), name=name, notes=str(notes)))
    variables = json.dumps({f"neutron_ovs_awx_{name}": value for name, value in SETTINGS.items()})
    run(
        "ansible-playbook",
        PLAYBOOK,
        "-e",
        variables,
        env={**own_environment(), "ANSIBLE_COLLECTIONS_PATH": str(folder)},
    )
    calls = [json.loads(line) for line in notes.read_text().splitlines()]
    return lambda kind: [arguments for name, arguments in calls if name == kind]


def test_only_audits_cleanups_and_their_undo_are_sliced(created):
    sliced = {template["playbook"] for template in created("job_template") if template["job_slice_count"] > 1}

    assert sliced == {f"playbooks/{name}.yml" for name in ("audit", "cleanup", "restore")}


def test_templates_name_playbooks_and_variables_that_exist(created):
    known = "".join(path.read_text() for path in REPO.glob("roles/*/defaults/main.yml"))
    assert len(created("job_template")) == 7
    for template in created("job_template"):
        questions = template["survey_spec"]["spec"] if template["survey_enabled"] else []
        assert (REPO / template["playbook"]).exists()
        assert all({"type", "question_name", "variable", "required"} <= question.keys() for question in questions)
        assert all(f"{name} " in known for name in [*template["extra_vars"], *(each["variable"] for each in questions)])


def test_the_scheduled_workflow_cleans_up_only_after_an_approval(created):
    [workflow], [schedule] = created("workflow_job_template"), created("schedule")
    templates = {template["name"]: template for template in created("job_template")}
    nodes = {node["identifier"]: node for node in workflow["workflow_nodes"]}
    cleanup = templates[nodes["cleanup"]["unified_job_template"]["name"]]

    assert schedule["unified_job_template"] == workflow["name"]
    assert [name for name, node in nodes.items() if "'cleanup'" in str(node.get("related"))] == ["approval"]
    assert nodes["approval"]["related"] == {"success_nodes": [{"identifier": "cleanup"}]}
    assert cleanup["extra_vars"] == {"neutron_ovs_approved_from": "artifacts"}


def test_ansible_builder_accepts_the_execution_environment(tmp_path):
    run("ansible-builder", "create", "--file", REPO / "extras/awx/execution-environment.yml", "--context", tmp_path)

    assert "openstacksdk" in (tmp_path / "_build/requirements.txt").read_text()
