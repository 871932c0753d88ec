"""What the documentation promises is what the code takes."""

import importlib
import json
import re

import pytest
import yaml

import generate
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._awx import setup_settings
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._run import roles
from lab.modules import COLLECTION, run_module
from lab.shell import REPO, run

MODULES = sorted(path.stem for path in (REPO / "plugins/modules").glob("*.py"))
ROLES = sorted((REPO / "roles").iterdir())
# What each release's README, docs/ and READMEs of roles named. They named no filter and no lookup.
RELEASED = {path.stem: json.loads(path.read_text()) for path in sorted(REPO.glob("tests/data/released/*.json"))}
PUBLIC_MODULES = sorted({name for release in RELEASED.values() for name in release["modules"]})
INTERNAL = re.compile(r"short_description: Internal\. .+\ndescription: Not for your own playbooks\. ")


@pytest.fixture(scope="module")
def documented():
    return json.loads(run("ansible-doc", "--json", *(f"fleetops.neutron_ovs.{name}" for name in MODULES)).stdout)


def options_of_action(name):
    return importlib.import_module(f"{COLLECTION}.plugins.action.{name}").ActionModule.OPTIONS


def essentials(options):
    return {
        name: [spec.get(key) for key in ("type", "default", "choices", "elements", "required")]
        for name, spec in options.items()
    }


@pytest.mark.parametrize("name", sorted({*PUBLIC_MODULES, *roles.MODULES}))
def test_ansible_doc_shows_the_options_that_the_module_takes(documented, name):
    group, shown = roles.MODULES.get(name), documented[f"fleetops.neutron_ovs.{name}"]
    taken = group.spec() if group else options_of_action(name)

    assert essentials(shown["doc"]["options"]) == essentials(taken)


@pytest.mark.parametrize("name", PUBLIC_MODULES)
def test_a_public_module_has_examples_and_return_values(documented, name):
    shown = documented[f"fleetops.neutron_ovs.{name}"]

    assert yaml.safe_load(shown["examples"])
    assert shown["return"]


def test_every_other_plugin_says_that_it_is_internal():
    plugins = [path for kind in ("modules", "filter", "lookup") for path in (REPO / "plugins" / kind).glob("*.py")]

    unmarked = [path.stem for path in plugins if not INTERNAL.search(path.read_text())]

    assert sorted(unmarked) == PUBLIC_MODULES


def test_the_roles_and_the_manual_have_the_declared_settings():
    assert [path for path, text in generate.generated().items() if path.read_text() != text] == [], "run make generate"
    assert sorted(roles.ROLES) == [role.name for role in ROLES]


@pytest.mark.parametrize("release", RELEASED)
def test_every_name_that_a_releases_manual_showed_is_still_there_with_its_type_and_default(documented, release):
    released = RELEASED[release]
    of_awx = {setup_settings.AWX + name for name in setup_settings.SetupSettings.declared()}
    in_playbooks = {name for path in REPO.glob("playbooks/*.yml") for name in re.findall(r"\w+", path.read_text())}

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
    assert {*roles.VARIABLES, *of_awx, *in_playbooks} >= set(released["variables"])
    assert generate.reasons().keys() >= set(released["reasons"])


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
