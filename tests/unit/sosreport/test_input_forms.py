"""Reports and pasted text as people bring them."""

import re
import shutil
import tarfile
import textwrap

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._sosreport.sos_files import reports_in
from lab.field import FIELD
from lab.modules import run_module
from lab.recordings import FOLDER

PASTE = (FIELD / "pasted-dump/paste.txt").read_text()
SHOW, FLOWS = (part.partition("\n")[2] for part in PASTE.split("root@compute4:~# ")[1:3])
BLACK_HOLED = ["fa:16:3e:bc:1d:c0", "fa:16:3e:e6:54:ba"]


def audit(path, **arguments):
    return run_module("ovs_sosreport_info", path=path, **arguments)


@pytest.fixture
def report(tmp_path):
    shutil.copytree(FOLDER / "stein-native-leaked", tmp_path / "sosreport-a/sos_commands/openvswitch")
    (tmp_path / "sosreport-a/sos_commands/openvswitch/stale.flows").unlink()
    return tmp_path / "sosreport-a"


def rewrite(report, pattern, change, encoding="utf-8"):
    for path in list(report.glob(f"sos_commands/*/{pattern}")):
        path.write_text(change(path.read_text()), encoding)
    return report


def wrapped(text, strip):
    return "".join(
        strip(line[start : start + 80]) + "\n" for line in text.splitlines() for start in range(0, len(line), 80)
    )


PASTES = {
    "as it is": PASTE,
    "no last prompt": PASTE.rpartition("\nroot@")[0],
    "no prompts": SHOW + FLOWS,
    "flows first": f"$ ovs-ofctl dump-flows br-int\n{FLOWS}$ ovs-vsctl show\n{SHOW}",
    "sudo in a container": PASTE.replace(
        "root@compute4:~# ovs", "(venv) [ops@c4 ~]$ sudo docker exec -it vswitchd ovs"
    ),
    "options": PASTE.replace("dump-flows br-int", "-O OpenFlow13 dump-flows br-int --names | tee x"),
    "in a mail": "Hello,\nthis is what I see:\n\n" + textwrap.indent(PASTE, "> ") + "\n\nThanks\n",
    "in Markdown": f"Ports:\n```\n{SHOW}```\nand the flows:\n```\n{FLOWS}```\n",
    "lost indentation": re.sub(r"(?m)^ +", "", PASTE),
    "no-break spaces": PASTE.replace(" ", "\u00a0"),
    "colours": PASTE.replace("root@compute4", "\x1b[01;32mroot@compute4\x1b[00m").replace(
        "cookie=", "\x1b[36mcookie=\x1b[m"
    ),
    "wrapped": wrapped(PASTE, str),
    "wrapped and trimmed": wrapped(PASTE, str.rstrip),
    "other commands too": "root@compute4:~# uptime\n 10:01 up 3 days\n" + PASTE + "ping 192.0.2.1\n64 bytes\n",
}


@pytest.mark.parametrize("form", PASTES)
def test_pasted_text_names_the_black_holed_macs_and_no_live_vm(tmp_path, form):
    (tmp_path / "paste").write_text(PASTES[form])

    result = audit(tmp_path / "paste")

    assert (result["subjects"]["macs"], result["summary"]["stale_flows"], result["needs_action"]) == (BLACK_HOLED, 4, 2)
    assert result["not_checked"]


def test_pasted_text_in_files_of_any_name(tmp_path):
    (tmp_path / "a.txt").write_text(SHOW, "utf-16")
    (tmp_path / "b.log").write_text(FLOWS.replace("\n", "\r\n"), "utf-8-sig")

    assert audit(tmp_path)["subjects"]["macs"] == BLACK_HOLED


def test_only_its_flows_tie_a_named_port_to_reg5():
    result = audit(FIELD / "pasted-dump")

    assert (result["subjects"]["macs"], result["summary"]["stale_flows"]) == (["fa:16:3e:76:53:8f"], 42)
    assert any("paste.txt" in note for note in result["notes"])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (FLOWS, "no list of the ports"),
        (SHOW, "no flows of br-int"),
        (re.sub(r'"[\w-]+"', "7", PASTE), "nothing lists the numbers"),
        (PASTE + "\n" + PASTE.replace("77797e43", "00000000"), "2 hosts"),
    ],
    ids=["flows alone", "ports alone", "numbers", "two hosts"],
)
def test_a_paste_that_cannot_be_judged_says_why(tmp_path, text, words):
    (tmp_path / "paste").write_text(text)

    assert words in audit(tmp_path / "paste", fails=True)["msg"]


@pytest.mark.parametrize("narrowed", ["| grep -v output:", "table=0"])
def test_a_filtered_paste_is_not_clean(tmp_path, narrowed):
    whole = re.sub(r".*output:\d+\n", "", PASTE)
    (tmp_path / "whole").write_text(whole)
    (tmp_path / "part").write_text(whole.replace("dump-flows br-int", f"dump-flows br-int {narrowed}"))

    assert audit(tmp_path / "whole")["status"] == "clean"
    assert audit(tmp_path / "part")["held_reasons"] == {"cut_dump": 1}


def tailed(report):
    (report / "sos_strings/openvswitch").mkdir(parents=True)
    for path in list(report.glob("sos_commands/*/*dump-flows*")):
        (report / f"sos_strings/openvswitch/{path.name}.tailed").write_text(path.read_text()[-20_000:])
        path.unlink()
        path.symlink_to(f"../../sos_strings/openvswitch/{path.name}.tailed")


CUTS = {
    "second half": lambda text: text[len(text) // 2 :],
    "last four flows": lambda text: "".join(text.splitlines(True)[-4:]),
    "first three flows gone": lambda text: "".join(text.splitlines(True)[4:]),
    "in a line of table 60": lambda text: text[: text.index("table=60") + 40],
    "in a line of table 72": lambda text: text[: text.index("table=72") + 40],
    "in the actions of table 72": lambda text: text[: text.index("actions=", text.index("table=72")) + 12],
    "after table 82": lambda text: text[: text.rindex("\n", 0, text.index("table=91")) + 1],
    "before table 23": lambda text: text[: text.rindex("\n", 0, text.index("table=23")) + 1],
    "middle left out": lambda text: re.sub(r"(?m)(^.*table=71.*\n)+", "[...]\n", text),
}


@pytest.mark.parametrize("cut", [*CUTS, "tailed"])
def test_a_cut_dump_is_called_cut_and_blames_no_live_port(report, cut):
    rewrite(report, "*dump-flows*", CUTS[cut]) if cut in CUTS else tailed(report)

    result = audit(report)

    assert result["held_reasons"]["cut_dump"] == 1
    assert not set(result["live_macs"]) & {*result["subjects"]["macs"], *result["subjects"]["cut_off_macs"]}
    assert audit(report, only=result["live_macs"][:1])["status"] == "findings"


def test_a_whole_dump_makes_up_for_a_cut_one(report):
    assert audit(rewrite(report, "*13_dump-flows*", CUTS["second half"]))["summary"]["stale_flows"] == 75


def packed(folder, archive):
    with tarfile.open(archive, "w:xz") as tar:
        tar.add(folder, folder.name)
    return archive


FORMS = {
    "sos clean": lambda report: rewrite(report, "*", lambda text: text.replace("fa:16:3e", "53:4f:53")),
    "UTF-16": lambda report: rewrite(report, "*", str, "utf-16"),
    ".txt": lambda report: [path.rename(f"{path}.txt") for path in list(report.glob("*/*/*"))] and report,
    "zip": lambda report: shutil.make_archive(report, "zip", report.parent, report.name),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_report_has_the_same_leak(report, form):
    result = audit(FORMS[form](report))

    assert (result["summary"]["stale_flows"], result["held_reasons"]) == (75, {})


def test_a_folder_of_reports_with_a_bundle_side_files_and_a_broken_archive(report, tmp_path):
    bundle, case = tmp_path / "sos-collector", tmp_path / "case"
    bundle.mkdir(), case.mkdir()
    for host in "ab":
        packed(report, bundle / f"sosreport-{host}.tar.xz")
    archive = packed(bundle, case / "bundle.tar.xz")
    for name in ("bundle.tar.xz.sha256", "bundle-private_map", "notes.txt", "broken.tar.xz"):
        (case / name).write_text("{}")
    (case / "paste.txt").write_text(PASTE)

    found = {each.name: each for each in reports_in(str(case))}

    assert list(found) == ["broken.tar.xz", "sosreport-a.tar.xz", "sosreport-b.tar.xz", "paste.txt"]
    assert audit(archive, member=found["sosreport-b.tar.xz"].member)["summary"]["stale_flows"] == 75
    assert "bundle of several" in audit(archive, fails=True)["msg"]
    assert "not a whole tar archive" in audit(case / "broken.tar.xz", fails=True)["msg"]
