"""What the documentation promises is what the code takes."""

import importlib
import json
import re

import pytest
import yaml

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._kinds.reasons import REASONS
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
    kind = "action" if (REPO / f"plugins/action/{name}.py").exists() else "modules"
    shown = documented[f"fleetops.neutron_ovs.{name}"]

    assert essentials(shown["doc"]["options"]) == essentials(
        importlib.import_module(f"{COLLECTION}.plugins.{kind}.{name}").OPTIONS
    )
    assert yaml.safe_load(shown["examples"])
    assert shown["return"]


@pytest.mark.parametrize("role", ROLES, ids=lambda role: role.name)
def test_every_variable_of_a_role_is_specified_and_in_the_manual(role):
    defaults = (role / "defaults/main.yml").read_text()
    specified = yaml.safe_load((role / "meta/argument_specs.yml").read_text())["argument_specs"]["main"]["options"]

    assert yaml.safe_load(defaults).keys() == specified.keys()
    for variable in re.findall(r"neutron_ovs_\w+", defaults):
        assert f"`{variable}`" in (REPO / "docs/variables.md").read_text()


def test_every_reason_is_in_the_manual():
    manual = (REPO / "docs/verdicts.md").read_text()

    assert [code for code in REASONS if f"`{code}`" not in manual] == []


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
