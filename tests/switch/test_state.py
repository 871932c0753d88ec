"""A damaged or foreign file in state_dir costs only itself."""

import pytest

from lab.host import STATE_DIR
from lab.playbooks import playbook

STEP = f"{STATE_DIR}/journal/r/0001.jsonl"


@pytest.fixture
def cleaned(switch, leaked):
    """The flows before the run r, which removed three ports' flows."""
    before = switch.flows()
    switch.clean(run_id="r")
    return before


def test_a_journal_that_has_lost_its_header_gives_back_its_records(switch, cleaned):
    switch.sh(f"printf XXXX | dd of={STEP} conv=notrunc")

    assert "lost its header" in switch.restore("r", fails=True)["msg"]
    assert switch.flows() == cleaned


@pytest.mark.parametrize(
    "edit",
    [
        's/"kind"/"kinx"/',
        's/"ofport": 21/"ofport": "x"/',
        's/"macs": \\[/"macs": [[], /',
        "s/resubmit/resubmix/g",
    ],
)
def test_a_damaged_record_costs_only_itself(switch, cleaned, edit):
    switch.sh(f"sed -i '2{edit}' {STEP}")
    switch.add_dead_rows(1)

    assert switch.audit()["status"] == "findings"
    result = switch.restore("r", fails=None)

    assert result.get("failed") or "damaged" in result["skipped_entries"][0]["reason"]
    assert cleaned - switch.flows() == {flow for flow in cleaned if "0x15" in flow.partition(" ")[2]}


def test_a_damaged_row_does_not_keep_the_other_rows_from_coming_back(switch):
    damaged, whole = switch.add_dead_rows(2)
    switch.vsctl("set", "Port", damaged, "tag=7")
    switch.clean(min_row_age=0, run_id="r")
    switch.sh(f"""sed -i 's/"tag"/"tog"/' {STEP}""")

    assert "damaged" in switch.restore("r")["skipped_entries"][0]["reason"]
    assert switch.rows() == {whole}


INTRUDERS = {
    "journal/r~": "cp -a journal/r journal/r~",
    "journal/r.bak": "cp -a journal/r journal/r.bak",
    "journal/notes.txt": "echo hello > journal/notes.txt",
    "journal/r/0001.jsonl.swp": "echo hello > journal/r/0001.jsonl.swp",
    "journal/pipe/0001.jsonl": "mkdir journal/pipe; mkfifo journal/pipe/0001.jsonl",
    "journal/loop/0001.jsonl": "mkdir journal/loop; ln -s 0001.jsonl journal/loop/0001.jsonl",
    "journal/noise/0001.jsonl": "mkdir journal/noise; head -c 999 /bin/ls > journal/noise/0001.jsonl",
    "journal/new/0001.jsonl": """mkdir journal/new; echo '{"version": 9}' > journal/new/0001.jsonl""",
    "core.1234": "touch core.1234",
    "sightings-br-int.json": """echo '{"version": 1, "rows": {"a": NaN}}' > sightings-br-int.json""",
    "sightings-br-int.json ": """echo '{"version": 9}' > sightings-br-int.json""",
    "sightings-br-int.json  ": "mkdir sightings-br-int.json",
    "holds-br-int.json": "echo '[]' > holds-br-int.json",
}


@pytest.mark.parametrize("name", INTRUDERS)
def test_an_intruder_is_named_and_stops_nothing(switch, cleaned, name):
    switch.sh(f"cd {STATE_DIR}; {INTRUDERS[name]}")
    switch.add_dead_rows(1)

    audit = switch.audit()

    assert [note for note in audit["notes"] if name.strip() in note]
    assert name.strip() in str(audit["warnings"])
    assert "r" in [run["run_id"] for run in switch.restore("")["runs"]]
    assert switch.clean(min_row_age=0)["removed"]["rows"] == 1
    switch.restore("r")
    assert switch.flows() == cleaned


def test_a_newer_releases_files_are_never_overwritten_or_pruned(switch, leaked):
    newer = [f"{STATE_DIR}/sightings-br-int.json", f"{STATE_DIR}/journal/new/0001.jsonl"]
    for path in newer:
        switch.write(path, '{"version": 9}')
    switch.add_dead_rows(1)

    switch.clean(keep_runs=1)

    assert [switch.sh(f"cat {path}") for path in newer] == ['{"version": 9}'] * 2


@pytest.mark.parametrize("disk", ["ro", "size=4k"], ids=["read-only", "full"])
def test_an_audit_works_on_a_disk_that_cannot_be_written_and_a_cleanup_is_refused(switch, leaked, disk):
    switch.add_dead_rows(1)
    switch.sh(f"mkdir -p {STATE_DIR}; mount -t tmpfs -o {disk} tmpfs {STATE_DIR}")
    try:
        assert not switch.succeeds(f"cat /dev/zero > {STATE_DIR}/.filler.new")
        run = playbook("audit", [switch])
        refusal = switch.clean(fails=True)
    finally:
        switch.sh(f"umount {STATE_DIR}")

    assert run.host(switch)["found"] == {"stale_flows": 75, "stale_rows": 0, "held_flows": 0, "held_rows": 1}
    assert "First sightings cannot be noted" in str(run.host(switch)["notes"])
    assert ("journal" in refusal["msg"], refusal["removed"]["flows"]) == (True, 0)
