"""Values and names as people mistype them."""

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.filter.growing_batches import growing_batches
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._base.errors import BadSetting
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._settings.groups import CleanupSettings
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._report.registered import VARIABLES
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._run.roles import ROLES
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._run.spelling import meant
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._run.variables import Reader

MAC = "fa:16:3e:00:00:01"


@pytest.mark.parametrize(
    ("name", "given", "read"),
    [
        ("spare", f"{MAC}, tap1", [MAC, "tap1"]),
        ("spare", [], []),
        ("kinds", "flows", ["flows"]),
        ("rewire", "no", False),
        ("rewire", "True", True),
        ("max_ports", "7", 7),
        ("run_id", 4711, "4711"),
        ("ovs_command_prefix", "docker exec -i ovs", ["docker", "exec", "-i", "ovs"]),
        ("ovs_command_prefix", [""], []),
        ("ovs_run_dir", None, ""),
        ("approved", [], []),
    ],
)
def test_a_value_is_read_as_it_was_meant(name, given, read):
    assert getattr(CleanupSettings({name: given}), name) == read


@pytest.mark.parametrize(
    ("name", "given", "advice"),
    [
        ("spare", f"['{MAC}', 'tap1']", f'{{"spare": ["{MAC}", "tap1"]}}'),
        ("spare", f"[{MAC}]", f'{{"spare": ["{MAC}"]}}'),
        ("spare", [f"['{MAC}']"], f'{{"spare": ["{MAC}"]}}'),
        ("spare", f"{MAC};tap1", f'["{MAC}", "tap1"]'),
        ("spare", f"{MAC}\ntap1", f'["{MAC}", "tap1"]'),
        ("spare", f'"{MAC}"', f'["{MAC}"]'),
        ("spare", [[MAC]], "takes one value"),
        ("spare", {MAC: True}, "takes one value"),
        ("spare", [41234567890], "quoted"),
        ("only", f"{MAC},", "empty entry"),
        ("only", " ", "is empty"),
        ("only", None, "is empty"),
        ("kinds", "rows", "Did you mean row?"),
        ("ovs_command_prefix", "['docker', 'exec']", '["docker", "exec"]'),
        ("min_row_age", "1h", "no unit"),
        ("min_row_age", "", "is empty"),
        ("settle_seconds", "nan", "must be a number"),
        ("max_ports", 1.5, "whole number"),
        ("rewire", "ture", "true or false"),
        ("state_dir", "", "is empty"),
    ],
)
def test_a_wrong_value_is_refused_with_the_right_spelling(name, given, advice):
    with pytest.raises(BadSetting) as refusal:
        CleanupSettings({name: given})

    assert str(refusal.value).startswith(name)
    assert advice in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "right"),
    [
        ("neutron_ovs_onyl", "neutron_ovs_only"),
        ("neutron_ovs_spares", "neutron_ovs_spare"),
        ("neutron_ovs_approved", "neutron_ovs_approved_from"),
        ("neutron_ovs_aproved_from", "neutron_ovs_approved_from"),
        ("neutron_ovs_approval", "neutron_ovs_approved_from"),
        ("neutron_ovs_only_mac", "neutron_ovs_only"),
        ("neutron_ovs_spare_ports", "neutron_ovs_spare"),
        ("neutron_ovs_host", "neutron_ovs_hosts"),
        ("neutron_ovs_maxports", "neutron_ovs_max_ports"),
        ("neutron_ovs_command_prefix", "neutron_ovs_ovs_command_prefix"),
        ("neutron_ovs_aip", "neutron_ovs_api"),
        ("NEUTRON_OVS_ONLY", "neutron_ovs_only"),
        ("neutron-ovs-only", "neutron_ovs_only"),
        ("neutron_osv_only", "neutron_ovs_only"),
        ("nuetron_ovs_spare", "neutron_ovs_spare"),
        ("neutron_only", "neutron_ovs_only"),
        ("neutron_ovn_spare", "neutron_ovs_spare"),
        ("stale_cleanup_onyl", "stale_cleanup_only"),
        ("stale_clean_up_only", "stale_cleanup_only"),
    ],
)
def test_a_near_miss_is_given_its_right_name(name, right):
    assert meant(name) == right


def test_our_own_names_and_other_tools_pass():
    ours = [name for role in ROLES.values() for each in role.variables.values() for name in (each.name, each.shared)]
    registered = [
        *VARIABLES,
        "agent_patch_due",
        "vm_path_fleet",
        "vm_path_found",
        "vm_path_result",
        "vm_path_answer",
        "agent_export_result",
        "agent_patch_group",
        "agent_patch_rollout",
        "fleet_report_result",
    ]
    theirs = [
        *("neutron_ovs_socket_path", "neutron_ovs_service_name", "neutron_ovs_distro_packages", "neutron_ovs_dvr"),
        *("neutron_ovs_dpdk_required_packages", "neutron_ovs_bridge_mappings", "neutron_ovs_result_audit__a_1"),
        *("neutron_ovs_report", "neutron_ovs_packages", "neutron_ovs_restarted"),
        *("neutron_ovn_timeout", "neutron_service", "neutron_hosts", "neutron_api", "ovs_bridge", "neutron_dns_hosts"),
    ]

    assert [name for name in [*ours, *registered, *theirs] if meant(name)] == []


@pytest.mark.parametrize(
    ("largest", "sizes"), [(100, [1, 2, 4, 3]), ("3", [1, 2, 3, 3, 1]), ("20%", [1, 2, 2, 2, 2, 1]), (0, [1, 2, 4, 3])]
)
def test_batches_start_with_the_most_pressing_host_and_double(largest, sizes):
    plan = growing_batches([[f"h{number}", {7: "2", 4: 1}.get(number, 0)] for number in range(10)], largest)

    assert (plan["hosts"][:3], plan["sizes"]) == (["h7", "h4", "h0"], sizes)


SECRETS = [
    {"auth": {"password": "s3cr3t"}},
    [{"auth": {"token": "s3cr3t"}}],
    {"name": {"s3cr3t": 1}, "why": "w", "until": "2030-01-01"},
    '{"auth": {"username": "admin", "password": "s3cr3t"}}',
    "{'application_credential_secret': 's3cr3t'}",
    '[{"password":"s3cr3t"}]',
    "auth:\n  password: s3cr3t",
    "https://admin:s3cr3t,x@keystone.example.org",
    "to=ops password=s3cr3t",
]


@pytest.mark.parametrize("secret", SECRETS, ids=str)
def test_no_setting_shows_or_passes_on_a_secret_that_was_meant_for_another(secret):
    variables = {each.shared: each.setting for role in ROLES.values() for each in role.variables.values()}
    for name, setting in ((name, setting) for name, setting in variables.items() if name):
        try:
            value = setting.read(secret, name)
        except BadSetting as refusal:
            assert "s3cr3t" not in str(refusal), name
        else:
            assert name in ("neutron_ovs_cloud", "neutron_ovs_webhook"), name
            assert setting.is_secret(value), name


@pytest.mark.parametrize("note", ["CHG-1: rotate the password of nova", "https://tickets.example.org/?id=7", "a@b:c"])
def test_a_note_that_holds_no_secret_passes(note):
    assert CleanupSettings({"note": note}).note == note


@pytest.mark.parametrize(("value", "is_given"), [("omitted", False), ([], True), ([MAC], True)])
def test_an_omitted_variable_does_not_tell_install_to_change_its_setting(value, is_given):
    variables = {"omit": "omitted", "neutron_ovs_spare": value}

    assert Reader(variables, variables.get).is_given(ROLES["host_command"].variables["spare"]) == is_given
