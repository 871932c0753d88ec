"""Compressed files, files that are not needed, and the limits of size."""

import bz2
import gzip
import lzma
import shutil
import tracemalloc
import zipfile

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._sosreport import sos_files
from lab.field import FIELD
from lab.modules import run_module
from lab.sosreports import RECORDED

PASTE = (FIELD / "pasted-dump/paste.txt").read_bytes()
LOG = b"2026-01-05T10:00:00Z|00001|vsctl|INFO|Called as ovs-vsctl show\n"


def audit(path, **arguments):
    return run_module("ovs_sosreport_info", path=path, **arguments)


@pytest.mark.parametrize(("suffix", "library"), [("gz", gzip), ("xz", lzma), ("bz2", bz2)])
def test_a_compressed_paste_is_read_and_a_cut_one_is_refused(tmp_path, suffix, library):
    path = tmp_path / f"paste.txt.{suffix}"
    path.write_bytes(library.compress(PASTE))
    assert [audit(each)["summary"]["stale_flows"] for each in (path, tmp_path)] == [4, 4]

    path.write_bytes(path.read_bytes()[:-40])
    assert "is not a whole file" in audit(path, fails=True)["msg"]


def test_logs_beside_a_paste_are_not_read_into_memory(tmp_path):
    with zipfile.ZipFile(tmp_path / "case.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("ovs-vswitchd.log", LOG * 500_000)
        archive.writestr("paste.txt", PASTE)
    audit(FIELD / "pasted-dump")  # Its imports are not to be counted.

    tracemalloc.start()
    try:
        result, (_now, peak) = audit(tmp_path / "case.zip"), tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()

    assert result["summary"]["stale_flows"] == 4
    assert peak < 10 << 20


def too_large(path):
    with path.open("ab") as file:
        file.truncate((256 << 20) + 1)
    return path


def test_a_needed_file_over_the_limit_is_refused(tmp_path):
    assert "over 256 MiB" in audit(too_large(tmp_path / "paste"), fails=True)["msg"]


def test_too_much_output_in_all_is_refused(monkeypatch):
    monkeypatch.setattr(sos_files, "MAX_READ_BYTES", 20_000)

    assert "MiB of output" in audit(RECORDED, fails=True)["msg"]


def test_a_report_does_without_a_conf_db_over_the_limit(tmp_path):
    report = shutil.copytree(RECORDED, tmp_path / "report")
    too_large(next(report.rglob("conf.db")))

    result = audit(report)

    assert result["summary"]["stale_flows"] == 5
    assert any("conf.db is over 256 MiB" in note for note in result["notes"])
