"""A report of today's sos, which has conf.db and no dump of the database, whole and with parts missing."""

import json
import re

import pytest

from lab.field import Case
from lab.simulated.host import gaps
from lab.sosreports import DEPARTED_MAC, NETWORK, RECORDED, TAP

CONF_DB = "var/lib/openvswitch/conf.db"


@pytest.fixture
def report(tmp_path):
    return Case(RECORDED.name, tmp_path, RECORDED.parent).without_flows("br-int", "in_port=9")


@pytest.fixture
def cut_off(report):
    """Only the Port table shows that the VM's network should have these flows."""
    return report.without_flows("br-int", "priority=3,in_port=1").without_flows("br-ex", "priority=4")


def records(report):
    return re.findall("OVSDB.*\n.*\n", (report.path / CONF_DB).read_text())


def store(report, kept, path=CONF_DB):
    (report.path / path).parent.mkdir(parents=True, exist_ok=True)
    (report.path / path).write_text("".join(kept))


def until(report, words):
    """The log as it was before the first transaction with these words."""
    schema, *log = records(report)
    return [schema, *log[: next(index for index, record in enumerate(log) if words in record)]]


def with_transaction(report, change):
    store(report, [*records(report), f"OVSDB JSON 1 0\n{json.dumps({**change, '_is_diff': True})}\n"])


def names_the_network(report):
    return any(f"lets in network {NETWORK}" in finding["reason"] for finding in report.audit()["findings"])


def says_networks_were_not_checked(report):
    return any("per-network flows of local VLAN 1" in gap for gap in report.audit()["not_checked"])


def test_everything_is_checked(tmp_path):
    result = Case(RECORDED.name, tmp_path, RECORDED.parent).audit()

    assert (result["subjects"]["macs"], result["needs_action"], gaps(result)) == ([DEPARTED_MAC], 1, [])


@pytest.mark.parametrize(
    "path", [CONF_DB, "etc/openvswitch/conf.db", "conf.db", "var/lib/docker/volumes/openvswitch_db/_data/conf.db"]
)
def test_a_network_that_lost_all_its_flows_is_found(cut_off, path):
    kept = records(cut_off)
    store(cut_off.without("conf.db"), kept, path)

    assert names_the_network(cut_off)


def test_a_torn_record_or_rewritten_addresses_lose_nothing_before_them(cut_off):
    store(cut_off.edit("*", "fa:16:3e", "53:4f:53"), [*records(cut_off), 'OVSDB JSON 90 0\n{"Port":{"'])

    assert names_the_network(cut_off)


def test_the_file_of_another_installation_is_passed_over(cut_off):
    root = next(cut_off.path.rglob("*5_show")).read_text()[:36]
    other = [record.replace(root, root[::-1]).replace(NETWORK, "other") for record in records(cut_off)]
    store(cut_off, other, "etc/openvswitch/conf.db")

    assert names_the_network(cut_off)


@pytest.mark.parametrize(
    "kept",
    [lambda _report: [], lambda report: records(report)[5:], lambda report: until(report, NETWORK)],
    ids=["empty", "only its end", "older"],
)
def test_without_a_conf_db_that_fits_the_result_says_so(report, kept):
    store(report, kept(report))

    assert report.audit()["findings"] == []
    assert says_networks_were_not_checked(report)


def test_a_newer_conf_db_blames_no_port(report):
    changes = [json.loads(record.partition("\n")[2]) for record in records(report) if NETWORK in record]
    with_transaction(report, {"Port": {uuid: {"tag": 4095} for uuid in changes[0]["Port"]}})

    assert report.audit()["findings"] == []
    assert says_networks_were_not_checked(report)


def test_conf_db_stands_in_for_the_listings(cut_off):
    assert names_the_network(cut_off.without("ovs-vsctl*"))
    assert cut_off.alarms().keys() == {"flows_missing"}
    assert "only in conf.db" in cut_off.without("*_show_*", "*ports-desc*").audit(fails=True)["msg"]


def test_an_older_conf_db_does_not_unplug_a_vm(report):
    store(report.without("ovs-vsctl*"), until(report, TAP))

    assert report.audit()["held_reasons"] == {"incomplete_report": 1}


def test_without_rows_no_vm_is_called_unplugged(report):
    result = report.without("conf.db", "*5_show").audit()

    assert result["held_reasons"] == {"incomplete_report": 1}
    assert any("running VMs match" in gap and "`ovs-vsctl show`" in gap for gap in result["not_checked"])


@pytest.mark.parametrize("lost", [r"(?s) 1 .*", r"(?s)ning.*", r"(?s)\n---.*"])
def test_a_cut_list_of_domains_is_named(tmp_path, lost):
    result = Case("unplugged-vm", tmp_path).edit("virsh*", lost).audit()

    assert any("`virsh list --all`" in gap for gap in result["not_checked"])


@pytest.mark.parametrize(
    ("lines", "needs_action"),
    [('Controller "tcp:127.0.0.1:6633"\n', 1), ('Controller "tcp:127.0.0.1:6633"\nis_connected: true\n', 0)],
)
def test_a_controller_that_is_not_connected(report, lines, needs_action):
    assert report.edit("*5_show", "(?<=Bridge br-int\n)", lines).audit()["needs_action"] == needs_action
