"""What the documentation promises is what the code takes."""

import importlib
import json

import pytest
import yaml

import generate
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._findings.finding import Reason
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._module.options import argument_spec
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._run import roles
from lab.modules import COLLECTION, run_module
from lab.shell import REPO, run

MODULES = sorted(path.stem for path in (REPO / "plugins/modules").glob("*.py"))
ROLES = sorted((REPO / "roles").iterdir())


@pytest.fixture(scope="module")
def documented():
    return json.loads(run("ansible-doc", "--json", *(f"fleetops.neutron_ovs.{name}" for name in MODULES)).stdout)


def essentials(options):
    return {
        name: [spec.get(key) for key in ("type", "default", "choices", "elements", "required")]
        for name, spec in options.items()
    }


@pytest.mark.parametrize("name", MODULES)
def test_ansible_doc_shows_the_options_that_the_module_takes(documented, name):
    group, shown = roles.MODULES.get(name), documented[f"fleetops.neutron_ovs.{name}"]
    taken = argument_spec(group) if group else importlib.import_module(f"{COLLECTION}.plugins.action.{name}").OPTIONS

    assert essentials(shown["doc"]["options"]) == essentials(taken)
    assert yaml.safe_load(shown["examples"])
    assert shown["return"]


def test_the_roles_and_the_manual_have_the_declared_settings():
    assert [path for path, text in generate.generated().items() if path.read_text() != text] == [], "run make generate"
    assert sorted(roles.ROLES) == [role.name for role in ROLES]


def test_every_name_of_release_1_0_0_is_still_there_with_its_type_and_default(documented):
    released = json.loads((REPO / "tests/data/released/1.0.0.json").read_text())

    for name, options in released["modules"].items():
        shown = documented[f"fleetops.neutron_ovs.{name}"]
        for option, (*typed, choices, elements, required) in options["options"].items():
            now = essentials(shown["doc"]["options"])[option]
            now[0] = typed[0] if now[0] == "raw" else now[0]  # That takes every type.
            assert [*now[:2], *now[3:]] == [*typed, elements, required], option
            assert set(now[2] or ()) >= set(choices or ()), option
        assert shown["return"].keys() >= set(options["returns"]), name
    for name, defaults in released["roles"].items():
        assert yaml.safe_load((REPO / "roles" / name / "defaults/main.yml").read_text()).items() >= defaults.items()
    assert {path.name for path in REPO.glob("playbooks/*.yml")} >= set(released["playbooks"])
    assert reason_codes() >= set(released["reasons"])


def reason_codes():
    paths = (path.relative_to(REPO).with_suffix("") for path in REPO.glob("plugins/module_utils/**/*.py"))
    modules = (importlib.import_module(".".join([COLLECTION, *path.parts])) for path in paths)
    return {member.code for module in modules for member in vars(module).values() if isinstance(member, Reason)}


def test_every_reason_is_in_the_manual():
    manual = (REPO / "docs/verdicts.md").read_text()

    assert [code for code in reason_codes() if f"`{code}`" not in manual] == []


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"settle_seconds": -1}, "settle_seconds"),
        ({"only": [""]}, "only"),
        ({"run_id": "../etc"}, "run_id"),
        ({"max_ports": -1}, "max_ports"),
    ],
)
def test_bad_options_are_named(tmp_path, arguments, named):
    # Should a check be missing, the run must not reach a switch on this machine.
    assert named in run_module("ovs_stale", fails=True, ovs_run_dir=tmp_path, state_dir=tmp_path, **arguments)["msg"]
