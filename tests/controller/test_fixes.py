"""The fixes on the published source of every series of Neutron."""

import ast
import contextlib
import os
import re
import subprocess
import sys
import time
import zipfile
from collections import defaultdict
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._agent import locate
from lab import old_fixes, tools
from lab.firewall_source import FIREWALL_FILE, Firewall
from lab.host import AGENT_FILE
from lab.modules import run_module
from lab.shell import REPO

NEEDS = {
    **dict.fromkeys(["12.0.0", "12.1.1", "13.0.5", "13.0.7", "14.0.0", "14.4.2", "15.3.4", "16.4.2"], "lp1992109"),
    **dict.fromkeys(["17.4.1", "18.6.0", "19.7.0", "20.5.0", "21.2.1"]),
    **dict.fromkeys(["22.2.1", "23.5.0", "24.2.2", "25.2.3", "26.0.6", "27.0.4", "28.0.0"]),
    **dict.fromkeys(["28.0.1", "28.0.2", "29.0.0"], "lost_removal"),
}
FOR_ALL = ["skipped_port", "vacated_number", "second_row"]
# The first and the last release that needs each.
OF_MEMBERS = {"unplugged_member": ((26,), (99,)), "removed_prefix": ((12,), (99,)), "lp1907491": ((12, 1), (14, 99))}


def order(release):
    return tuple(map(int, release.split(".")))


@pytest.fixture(autouse=True)
def no_running_agent(monkeypatch):
    """This machine's processes and containers may be a lab's, and are not these tests' to look at."""
    monkeypatch.setattr(locate, "_find", lambda chosen: (locate.Place(chosen.timeout), None))


class Install:
    def __init__(self, release, folder):
        with zipfile.ZipFile(tools.neutron_wheel(release)) as wheel:
            wheel.extractall(folder, [AGENT_FILE, FIREWALL_FILE, "neutron/agent/common/ovs_lib.py"])
        self.file = folder / AGENT_FILE
        self.options = {"site_packages": folder, "state_dir": folder / "state"}

    def patch(self, **arguments):
        return run_module("neutron_agent_patch", **self.options, **arguments)

    def method(self, name):
        [node] = [node for node in ast.walk(ast.parse(self.file.read_text())) if getattr(node, "name", "") == name]
        node.decorator_list = []
        scope = {
            "ovs_lib": SimpleNamespace(INVALID_OFPORT=-1, UNASSIGNED_OFPORT=[]),
            "LOG": MagicMock(),
            "time": time,
            "signal": MagicMock(),
            "polling": MagicMock(),
            "ovsdb_monitor": MagicMock(),
            "PortInfo": lambda **given: defaultdict(set, given),
        }
        exec(compile(ast.Module([node], []), name, "exec"), scope)
        return scope[name]

    def moves(self):
        return self.method("_get_ofport_moves")({"lost": -1, "moved": 8}, {"lost": 5, "moved": 6})

    def ports_known_after_a_skip(self):
        agent, ports = MagicMock(iter_num=1), {"current": {"skipped"}, "updated": {"skipped"}}
        count = len(
            re.search(
                r"(?s)\((skipped_devices, .*?)\) = ", self.file.read_text().partition("def process_network_ports")[2]
            )[1].split(",")
        )
        agent.treat_devices_added_or_updated.return_value = (["skipped"], *(set() for _ in range(count - 1)))
        agent._bind_devices.return_value = set()
        self.method("process_network_ports")(agent, ports, False)
        return ports["current"]

    def start(self):
        """An agent with this release's firewall, and a function that has it see the switch's numbers."""
        firewall = Firewall(self.options["site_packages"])
        agent = MagicMock(prevent_arp_spoofing=False, vifname_to_ofport_map={})
        agent.sg_agent.firewall, agent.sg_agent.remove_devices_filter = firewall.driver, firewall.remove
        self.method("daemon_loop")(agent)

        def poll(**numbers):
            agent.int_br.get_vif_port_to_ofport_map.return_value = numbers
            self.method("update_stale_ofport_rules")(agent)

        return firewall, poll

    def deleted_before_and_after_an_heir_is_wired(self, filtered=True):
        firewall, _poll = self.start()
        firewall.wire("first", 5, filtered)
        firewall.wire("heir", 5)
        before = list(firewall.deleted)
        firewall.remove(["first"])
        return 5 in before, 5 in firewall.deleted[len(before) :]

    def run_keeper_of_1_1_0(self):
        arguments = [old_fixes.KEEPER, self.options["state_dir"], "unused", self.options["site_packages"]]
        subprocess.run([sys.executable, "-I", *arguments], check=True)

    def fix_as_1_1_0(self):
        record = self.options["state_dir"] / "agent/fixes.json"
        record.parent.mkdir(parents=True)
        record.write_text(old_fixes.RECORD)
        self.run_keeper_of_1_1_0()
        assert self.has_harmful_form()

    def has_harmful_form(self):
        return old_fixes.HARMFUL_MARKER in self.file.read_text()

    def events_at_minus_one(self, other_row=None):
        agent = MagicMock(ancillary_brs=[], check_changed_vlans=set)
        agent.int_br.get_vif_port_by_id.return_value = other_row and SimpleNamespace(ofport=7, port_name=other_row)
        agent.int_br.portid_from_external_ids = lambda ids: ids["iface-id"]
        events = {
            kind: [{"name": kind, "ofport": -1, "external_ids": {"attached-mac": "m", "iface-id": kind}}]
            for kind in ("added", "removed")
        }
        ports, _ancillary, waiting = self.method("process_ports_events")(
            agent, {**events, "modified": []}, set(), set(), set(), {}, {}
        )
        return ports["added"], ports["removed"], waiting


@pytest.mark.parametrize("release", NEEDS)
def test_a_release_gets_what_it_needs_and_is_given_back_byte_for_byte(release, tmp_path):
    install, needed = Install(release, tmp_path), NEEDS[release]
    original = install.file.read_bytes()
    fixed_upstream = int(release.split(".")[0]) >= 22
    assert install.moves() == (["moved"] if fixed_upstream else ["lost", "moved"])
    assert install.events_at_minus_one()[1] == (set() if needed == "lost_removal" else {"removed"})

    assert install.ports_known_after_a_skip() == set()
    assert install.deleted_before_and_after_an_heir_is_wired() == (False, True)

    of_members = [name for name, (first, last) in OF_MEMBERS.items() if first <= order(release) <= last]
    assert install.patch()["pending_fixes"] == [*filter(None, [needed]), *FOR_ALL, *of_members]
    assert install.ports_known_after_a_skip() == {"skipped"}
    assert install.deleted_before_and_after_an_heir_is_wired() == (True, False)
    assert install.deleted_before_and_after_an_heir_is_wired(filtered=False) == (True, False)
    assert install.patch(fixes=["lp1992109", "lost_removal"])["changed"] == (not needed and not fixed_upstream)

    assert install.moves() == ["moved"]
    assert install.events_at_minus_one()[1] == {"removed"}
    assert needed != "lost_removal" or install.events_at_minus_one() == (set(), {"removed"}, {"added"})
    assert not install.patch()["changed"]
    install.patch(state="absent")
    assert install.file.read_bytes() == original


@pytest.fixture(params=NEEDS)
def fixed(request, tmp_path):
    install = Install(request.param, tmp_path)
    install.patch()
    return install


def test_a_port_that_loses_its_number_or_is_hidden_by_a_dead_row_keeps_its_filter(fixed):
    firewall, poll = fixed.start()
    firewall.wire("vm", 5)
    poll(vm=5)

    poll(vm=-1)

    assert (firewall.deleted, list(firewall.driver.ports)) == ([], ["vm"])


def test_a_port_without_port_security_leaves_nothing_under_its_old_number(fixed):
    firewall, _poll = fixed.start()

    for number in (5, 5, 6):
        firewall.wire("vm", number, filtered=False)

    assert firewall.deleted == [5]


def test_the_agent_goes_by_the_live_one_of_a_ports_rows(fixed):
    agent, live = MagicMock(), SimpleNamespace(ofport=5)
    agent.int_br.get_ports_attributes.return_value = [{"ofport": 5}, {"ofport": -1}, {"ofport": []}]
    agent.int_br.get_vif_port_by_id.return_value = SimpleNamespace(ofport=-1)
    agent.int_br.get_vifs_by_ids.return_value = {"vm": live}

    fixed.method("daemon_loop")(agent)

    assert agent.int_br.get_ports_attributes("Interface")[-1] == {"ofport": 5}  # The last of a port's rows wins.
    assert agent.int_br.get_vif_port_by_id("vm") is live


@pytest.mark.parametrize("release", ["12.0.0", "13.0.5"])
def test_a_port_that_is_down_can_have_its_row_replaced(release, tmp_path):
    install = Install(release, tmp_path)
    install.patch()
    firewall, poll = install.start()
    firewall.wire("vm", 5)
    poll(vm=5)
    firewall.untagged.add("vm")  # The agent gives no tag to the new row of a port that is down.

    poll(vm=6)
    firewall.wire("vm", 6)

    assert firewall.driver.sg_port_map.ports["vm"].ofport == 6


def test_the_removal_of_a_dead_row_spares_a_port_with_a_live_one_unless_that_is_a_trunks(fixed):
    assert fixed.events_at_minus_one(other_row="vhu1")[1] == set()
    assert fixed.events_at_minus_one(other_row="tpi-1")[1] == {"removed"}


@pytest.mark.parametrize("release", ["14.0.0", "21.2.1", "29.0.0"])
@pytest.mark.parametrize("state", ["present", "absent"])
def test_the_form_of_1_1_0_is_reported_and_goes_and_its_keeper_does_not_put_it_back(release, state, tmp_path):
    install, fresh = Install(release, tmp_path / "old"), Install(release, tmp_path / "fresh")
    original = install.file.read_bytes()
    fresh.patch(state=state)
    install.fix_as_1_1_0()
    info = run_module("neutron_agent_info", **install.options, ovs_run_dir=tmp_path, ovs_command_prefix=["false"])
    assert (info["state"], info["fixes"]["vacated_number"]["state"]) == ("missing", "missing")
    assert "Run patch_agent" in info["notes"][0]
    exports = [run_module("neutron_agent_export", **each.options)["files"] for each in (install, fresh)]
    assert exports[0] == exports[1]

    assert install.patch(state=state)["changed"]

    assert install.file.read_bytes() == fresh.file.read_bytes()
    install.file.write_bytes(original)  # An upgrade.
    install.run_keeper_of_1_1_0()
    assert not install.has_harmful_form()


@pytest.fixture
def stein(tmp_path):
    return Install("14.0.0", tmp_path)


def edit(install, old, new):
    assert old in install.file.read_text()
    install.file.write_text(install.file.read_text().replace(old, new))
    return install.file.read_bytes()


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("port_moves.append(name)", "port_moves += [name]", "not code that the fix"),
        ("def main(", "def main((", "does not compile"),
    ],
)
def test_strange_source_is_refused_untouched(stein, old, new, complaint):
    before = edit(stein, old, new)

    assert complaint in stein.patch(fails=True)["msg"]
    assert stein.file.read_bytes() == before


def test_a_vendors_backport_is_recognised_and_never_taken_out(stein):
    line = "            if ofport != current_ofport:\n"
    before = edit(
        stein, line, "            if current_ofport == ovs_lib.INVALID_OFPORT:\n                continue\n" + line
    )

    assert not stein.patch(fixes=["lp1992109"])["changed"]
    assert not stein.patch(state="absent")["changed"]
    assert stein.file.read_bytes() == before


def test_a_later_fix_that_does_not_fit_stops_no_other_unless_it_is_named(stein):
    edit(stein, "port_info['current'] - skipped_devices)", "port_info['current'] - skipped_devices - self.ours)")

    assert "not code that the fix" in stein.patch(fixes=["skipped_port"], fails=True)["msg"]
    assert stein.patch()["pending_fixes"] == [
        "lp1992109",
        "vacated_number",
        "second_row",
        "removed_prefix",
        "lp1907491",
    ]


def test_the_form_of_1_1_0_goes_even_where_the_present_one_does_not_fit(stein):
    edit(stein, "Agent initialized successfully, now running", "Running")
    stein.fix_as_1_1_0()

    stein.patch()

    assert "vacated_number" not in stein.file.read_text()


def test_the_form_of_1_1_0_is_refused_untouched_if_it_was_edited(stein):
    stein.fix_as_1_1_0()
    before = edit(stein, "current.get(device))])", "current.get(device), 0)])")

    assert "have been edited" in stein.patch(fails=True)["msg"]
    assert stein.file.read_bytes() == before


@pytest.mark.parametrize("release", ["14.0.0", "21.2.1", "29.0.0"])
def test_the_exported_diffs_apply_alone_and_together_and_equal_the_edit(release, tmp_path):
    install = Install(release, tmp_path)
    exported = run_module("neutron_agent_export", **install.options)["files"]
    install.patch()
    patched = install.file.read_bytes()
    assert run_module("neutron_agent_export", **install.options)["files"] == exported
    install.patch(state="absent")

    for options in (["--check"], []):
        for _name, diff in sorted(exported.items()):
            subprocess.run(["git", "apply", *options], input=diff.encode(), cwd=tmp_path, check=True)

    assert install.file.read_bytes() == patched


def test_the_original_is_kept_and_attributes_survive(stein):
    original = stein.file.read_bytes()
    stein.file.chmod(0o640)
    os.setxattr(stein.file, "user.label", b"kept")  # An SELinux label is such an attribute.

    with open(stein.patch()["backup_file"], "rb") as backup:
        assert backup.read() == original

    assert (stein.file.stat().st_mode & 0o777, os.getxattr(stein.file, "user.label")) == (0o640, b"kept")


@pytest.mark.parametrize("state", ["present", "absent"])
def test_a_kill_at_any_write_leaves_a_whole_file_and_the_next_run_converges(stein, state):
    original = stein.file.read_bytes()
    stein.patch()
    versions = {"absent": original, "present": stein.file.read_bytes()}
    for survived in range(100):
        stein.patch(state="absent" if state == "present" else "present")
        child = os.fork()
        if child == 0:
            calls = iter(range(survived))
            sys.setprofile(lambda _frame, event, function, calls=calls: (
                event == "c_call" and function in (os.fsync, os.replace) and next(calls, None) is None and os._exit(9)
            ))  # fmt: skip
            with contextlib.suppress(BaseException):
                stein.patch(state=state)
            os._exit(0)
        killed = os.waitpid(child, 0)[1]

        assert stein.file.read_bytes() in versions.values()
        stein.patch(state=state)
        assert stein.file.read_bytes() == versions[state]
        if not killed:
            break
    assert survived >= 9


def test_the_bug_report_has_the_exported_diff(tmp_path):
    [diff] = run_module("neutron_agent_export", **Install("29.0.0", tmp_path).options, fixes=["lost_removal"])[
        "files"
    ].values()

    assert diff in (REPO / "docs/upstream.md").read_text()


def methods_of(release, path, *names):
    with zipfile.ZipFile(tools.neutron_wheel(release)) as wheel:
        nodes = {getattr(node, "name", ""): node for node in ast.walk(ast.parse(wheel.read(path)))}
    return [ast.dump(nodes[name]) for name in names]


@pytest.mark.parametrize("release", [each for each in NEEDS if (26,) <= order(each) < (29,)])
def test_unplugged_member_meets_the_code_of_the_release_on_which_it_is_shown(release):
    relied_on = [
        (AGENT_FILE, "treat_devices_removed"),
        ("neutron/agent/resource_cache.py", "get_resource_by_id", "record_resource_remove", "record_resource_delete"),
        ("neutron/api/rpc/handlers/securitygroups_rpc.py", "_handle_sg_member_delete", "_select_ips_for_remote_group"),
        ("neutron/agent/securitygroups_rpc.py", "security_groups_member_updated"),
    ]

    assert [methods_of(release, *each) for each in relied_on] == [methods_of("29.0.0", *each) for each in relied_on]
