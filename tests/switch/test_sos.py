"""The real sos on a real switch: its report gives what the live audit gives."""

import os
import re

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._sosreport import conf_db, vsctl_text
from lab.modules import run_module
from lab.shell import REPO
from lab.sosreports import NETWORK, collect, stage
from lab.switch import switch_host

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def host():
    with switch_host(f"novs-sos-{os.getpid()}") as running:
        yield stage(running)


def verdicts(result):
    """Only a live audit can see that no agent runs here."""
    return {(each["id"], each["reason"], each["flow_count"]) for each in result["findings"] if each["kind"] != "agent"}


def test_a_report_gives_the_live_audits_findings(host, tmp_path):
    host.sh("ovs-ofctl del-flows br-int in_port=1,dl_vlan=210; ovs-ofctl del-flows br-ex in_port=2,dl_vlan=1")
    live = host.audit()

    recorded = run_module("ovs_sosreport_info", path=collect(host, tmp_path))

    assert verdicts(recorded) == verdicts(live)
    assert {each["kind"] for each in recorded["findings"]} == {"flows", "missing_flows"}
    assert any(NETWORK in each["reason"] for each in recorded["findings"])
    assert recorded["not_checked"] == []


def test_the_manuals_commands_collect_all_but_the_qos_rows(host, tmp_path):
    [commands] = re.findall(r"(?s)bash -xc .*?2>&1", (REPO / "docs/sosreports.md").read_text())
    (tmp_path / "paste").write_text(host.sh(f"cd /tmp; {commands}; cat pasted.txt"))

    pasted = run_module("ovs_sosreport_info", path=tmp_path / "paste")

    assert verdicts(pasted) == verdicts(host.audit())
    assert (pasted["unchecked_kinds"], len(pasted["not_checked"])) == (["misbound", "qos"], 1)


@pytest.mark.parametrize("before", ["true", "ovs-appctl -t ovsdb-server ovsdb-server/compact"])
def test_conf_db_reads_as_the_server_has_it(host, before):
    host.sh(before)
    stored = conf_db.read(host.sh("cat /etc/openvswitch/conf.db")).tables
    served = vsctl_text.tables([host.sh("ovsdb-client -f list dump")])

    def values(text):
        return vsctl_text.mapping(text) or sorted(vsctl_text.members(text))

    assert len(stored["Port"]) == 6
    for table in ("Open_vSwitch", "Bridge", "Port", "Interface"):
        assert stored[table].keys() == served[table].keys()
        for uuid, record in stored[table].items():
            assert {name: values(text) for name, text in record.items()} == {
                name: values(served[table][uuid][name]) for name in record
            }


def test_a_patch_port_without_its_peer_shows_in_a_paste_of_one_bridge(host, tmp_path):
    host.vsctl("del-br", "br-ex")
    (tmp_path / "paste").write_text(host.sh("ovs-vsctl show | tail -n +2; ovs-ofctl --names dump-flows br-int"))

    assert "patch_without_peer" in run_module("ovs_sosreport_info", path=tmp_path / "paste")["held_reasons"]
