import io
import re
import shutil
import tarfile

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._settings.groups import SosreportSettings
from lab.modules import run_module
from lab.recordings import FOLDER, NAMES, Recording, bare, survey_sosreport

OF13, OF10 = "ovs-ofctl_-O_OpenFlow13_dump-flows_br-int", "ovs-ofctl_dump-flows_br-int"
ERROR = "ovs-ofctl: br-int: failed to connect to socket (Broken pipe)\n"


def audit(path, **arguments):
    return run_module("ovs_sosreport_info", path=path, **arguments)


def verdicts(path):
    return [(f["id"], f["reason_code"], f["tables"]) for f in audit(path)["findings"]]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FOLDER / "stein-ofport-reused", tmp_path / "sosreport-a/sos_commands/openvswitch")


@pytest.mark.parametrize("name", NAMES)
def test_a_recording_gives_the_stale_flows_that_it_gives_on_a_switch(name):
    recording = Recording(name)

    findings = survey_sosreport(SosreportSettings({"path": FOLDER / name}))[0].findings

    assert {
        bare(flow.text) for finding in findings for flow in finding.flows
    } == recording.stale | recording.misdirected
    assert all(finding.is_stale for finding in findings)


def rewrite(folder, pattern, change):
    for path in list(folder.glob(pattern)):
        path.write_bytes(change(path.read_text()).encode())


def with_port_names(dump):
    names = {str(number): name for name, number, _tag, _ids in Recording("stein-ofport-reused").ports()}
    return re.sub(r"(in_port=|output:)(\d+)", lambda m: f'{m[1]}"{names[m[2]]}"' if m[2] in names else m[0], dump)


FORMS = {
    "OpenFlow 1.0 alone": lambda folder: (folder / OF13).unlink(),
    "one dump is an error": lambda folder: (folder / OF13).write_text(ERROR),
    "no statistics": lambda folder: rewrite(
        folder, "*dump-flows*", lambda text: "\n".join(map(bare, text.splitlines()))
    ),
    "port names": lambda folder: rewrite(folder, "*dump-flows*", with_port_names),
    "CRLF and a BOM": lambda folder: rewrite(folder, "*", lambda text: "\ufeff" + text.replace("\n", "\r\n")),
    "prefixed names": lambda folder: [
        path.rename(folder / f"openstack-hypervisor.{path.name}") for path in list(folder.iterdir())
    ],
    "no database dump": lambda folder: (folder / "ovsdb-client_-f_list_dump").unlink(),
    "the database dump alone": lambda folder: [path.unlink() for path in list(folder.glob("ovs-vsctl*"))],
    "the port list is an error": lambda folder: rewrite(folder, "*ports-desc*", lambda _text: ERROR),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_verdicts(folder, form):
    expected = verdicts(folder)
    assert len(expected) == 3

    FORMS[form](folder)

    assert verdicts(folder.parents[1]) == expected


def packed(folder, suffix):
    archive = folder.parents[2] / f"report.tar.{suffix}"
    with tarfile.open(archive, f"w:{suffix}") as tar:
        tar.add(folder.parents[1], "sosreport-a")
        tar.addfile(tarfile.TarInfo("../escaped"), io.BytesIO())
    return archive


@pytest.mark.parametrize("suffix", ["xz", "gz", "bz2"])
def test_an_archive_is_read_in_place(folder, tmp_path, suffix):
    archive = packed(folder, suffix)
    files = set(tmp_path.parent.rglob("*"))

    assert verdicts(archive) == verdicts(folder)
    assert set(tmp_path.parent.rglob("*")) == files


def test_an_archive_that_is_too_large_or_cut_short_is_refused(folder):
    archive = packed(folder, "xz")
    assert "max_bytes" in audit(archive, max_bytes=50_000, fails=True)["msg"]

    archive.write_bytes(archive.read_bytes()[:3000])
    assert "not a whole tar archive" in audit(archive, fails=True)["msg"]


def test_without_flows_a_report_fails_and_quotes_the_error(folder):
    rewrite(folder, "*dump-flows*", lambda _text: ERROR)

    assert "Broken pipe" in audit(folder, fails=True)["msg"]


def test_without_rows_nothing_is_called_stale(folder):
    rewrite(folder, "ovs[d-][bv]*", lambda _text: "database connection failed\n")

    result = audit(folder)

    assert result["summary"]["stale_flows"] == 0
    assert set(result["held_reasons"]) == {"incomplete_report"}


def test_a_row_is_never_stale_from_one_look(folder):
    rewrite(folder, "ovs[d-][bv]*", lambda text: re.sub(
        r"error +: \[\]\n(?=external_ids.*attached-mac)", 'error : "(No such device)"\n', text
    ).replace("ofport              : 4\n", "ofport : -1\n"))  # fmt: skip
    domains = folder.parents[1] / "etc/libvirt/qemu"
    domains.mkdir(parents=True)
    (domains / "other.xml").write_text("<domain><uuid>1</uuid></domain>")

    assert audit(folder.parents[1])["held_reasons"] == {"age_unknown": 1}


def test_two_reports_are_not_mixed(folder, tmp_path):
    shutil.copytree(folder.parents[1], tmp_path / "sosreport-b")

    assert "several sosreports" in audit(tmp_path, fails=True)["msg"]


def test_the_flows_of_an_ovn_host_are_not_judged(folder):
    rewrite(
        folder, "*list_Open_vSwitch", lambda text: text.replace("system-id=", 'ovn-remote="ssl:db:6642", system-id=')
    )

    rewrite(
        folder,
        "*dump-flows*",
        lambda text: text.replace("priority=0 actions=drop", "priority=0,metadata=0x1 actions=drop"),
    )

    result = audit(folder)

    assert (result["bridge"]["backend"], result["findings"]) == ("ovn", [])
