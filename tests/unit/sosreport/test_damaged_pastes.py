"""Pastes that are partial or damaged. The answer is the clean one's, or names what is missing."""

import random
import re

import pytest

from lab import pastes
from lab.modules import run_module
from lab.recordings import FOLDER
from lab.shell import REPO

PASTES = REPO / "tests/data/pastes"
LEAKING = FOLDER / "neutron29-native-leaked"
PASTE = (PASTES / "tight-prompt.txt").read_text().replace("\n#ovs", "\n# ovs")
LEAK = (["fa:16:3e:7a:31:1b"], 4, 1)


@pytest.fixture
def audit(tmp_path):
    def audited(text, **arguments):
        (tmp_path / "paste").write_text(text if isinstance(text, str) else "\n".join(text))
        return run_module("ovs_sosreport_info", path=tmp_path / "paste", **arguments)

    return audited


def leak_in(result):
    return result["subjects"]["macs"], result["summary"]["stale_flows"], result["needs_action"]


@pytest.mark.parametrize("first_seed", range(0, 120, 40))
def test_a_damaged_paste_gives_the_clean_answer_or_names_what_is_missing(tmp_path, first_seed):
    for seed in range(first_seed, first_seed + 40):
        pastes.check(seed, pastes.SMALL_HOSTS, tmp_path / "paste")


@pytest.mark.parametrize("damage", [*pastes.WRAPS, pastes.indented, pastes.escaped])
def test_the_firewalls_long_flows_survive(audit, damage):
    result = audit(damage(random.Random(1), pastes.typed(pastes.session(LEAKING))))

    assert (result["summary"]["stale_flows"], result["held_reasons"]) == (42, {})


@pytest.mark.parametrize("width", [80, 160])
def test_lines_that_a_pager_cut_off_blame_no_port(audit, width):
    result = audit([line[:width] for line in pastes.typed(pastes.session(LEAKING))])

    assert "cut_dump" in result["held_reasons"]
    assert result["held_reasons"].keys() <= pastes.INCOMPLETE
    assert not result["subjects"]["cut_off_macs"]


@pytest.mark.parametrize("name", ["tight-prompt", "wrapped-words"])
def test_published_forms_show_their_leak(audit, name):
    assert leak_in(audit((PASTES / f"{name}.txt").read_text())) == LEAK


SAME = {
    "2>&1": PASTE.replace("br-int\n cookie", "br-int 2>&1\n cookie"),
    "a remark on a command": PASTE.replace("br-int\n cookie", "br-int  # the bad host\n cookie"),
    "a remark on the marker": re.sub("(table=23.*)", r"\1 # why", PASTE),
    "a remark between flows": re.sub("(table=23.*)", r"\1\n# these are for ARP", PASTE),
    "to a file first": PASTE.replace("# ovs", "# ovs-ofctl dump-flows br-ex > saved\n# ovs", 1).rpartition("# ovs")[0],
    "left in a pager": re.sub(r"(?s)(dump-flows br-ex).*", r"\1 | less\n# ", PASTE),
    "three on a line": re.sub(r"\n# ovs.*", "", PASTE).replace(
        "show", "show; ovs-ofctl dump-flows br-int && ovs-ofctl dump-flows br-ex", 1
    ),
    "a loop": re.sub(
        r"# ovs.*br-int",
        "# for b in br-int br-ex; do ovs-ofctl dump-flows $b; done",
        re.sub(r"\n# ovs.*br-ex", "", PASTE),
    ),
    "typed ahead": re.sub(r"\n# ovs.*br-ex", "", PASTE).replace(
        "br-int\n cookie", "br-int\n# ovs-ofctl dump-flows br-ex\n cookie"
    ),
    "a dollar": PASTE.replace("# ovs-ofctl", "$ovs-ofctl"),
    "a command in a sentence": PASTE.replace("# ovs-ofctl dump-flows br-int", "And ovs-ofctl dump-flows br-int says:"),
    "each bridge by itself": PASTE.replace("    Bridge br-ex", "# ovs-vsctl show\n    Bridge br-ex"),
}


@pytest.mark.parametrize("form", SAME)
def test_however_the_commands_were_typed(audit, form):
    assert leak_in(audit(SAME[form])) == LEAK


def test_an_empty_bridge_is_still_wiped(audit):
    assert audit(re.sub(r"(?s)(dump-flows br-ex).*", r"\1\n# ", PASTE))["held_reasons"] == {"no_flows": 1}


def test_a_filter_is_remembered_through_a_file(audit):
    filtered = PASTE.replace("br-int\n cookie", "br-int | grep -v icmp > part\n# cat part\n cookie")

    assert "cut_dump" in audit(filtered)["held_reasons"]


@pytest.mark.parametrize("dots", ["...\n", ""])
def test_part_of_the_ports_raises_no_alarm_and_says_what_was_not_checked(audit, dots):
    result = audit((PASTES / "partial-show.txt").read_text().replace("...\n", dots))

    assert result["findings"] == []
    assert "patch_port" in result["unchecked_kinds"]
    assert any("patch ports" in gap and "`ovs-vsctl show`" in gap for gap in result["not_checked"])


def test_faults_that_a_part_of_the_ports_shows_are_still_found(audit):
    broken = 'Interface eno2\n    error: "could not open network device eno2 (No such device)"'
    lonely = "options: {peer=phy-br-ex}\n    error: \"No usable peer 'phy-br-ex' exists in 'system' datapath.\""
    without_br_ex = re.sub(r"(?s)    Bridge br-ex.*?(?=# ovs)", "", PASTE)

    assert "uplink_in_error" in audit(PASTE.replace("Interface eno2", broken))["held_reasons"]
    assert "patch_without_peer" in audit(without_br_ex.replace("options: {peer=phy-br-ex}", lonely))["held_reasons"]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text + " cookie=0x77, duration=1s, table=200, priority=5,ip actions=resubmit(,201)\n",
        lambda text: re.sub(r"(table=62.*priority=3)", r"\1,ip", text),
    ],
    ids=["an operator's table", "no default"],
)
def test_the_last_table_does_not_hide_a_leak(audit, change):
    result = audit(change(PASTE.rpartition("# ovs")[0]))

    assert result["summary"]["stale_flows"] == 4
    assert "cut_dump" not in result["held_reasons"]


def test_a_last_table_without_its_default_is_named(audit):
    result = audit(re.sub(r"(table=62.*priority=3)", r"\1,ip", PASTE))

    assert any("it ends in table 62" in gap for gap in result["not_checked"])


@pytest.mark.parametrize("number", ["9" * 5000, "\u00b2"], ids=["long", "superscript"])
@pytest.mark.parametrize(
    "after", ["in_port=", "priority=", "table=", "n_packets=", r"resubmit\(,", "dl_vlan=", "tag: "]
)
def test_what_is_no_number_is_damage(audit, after, number):
    result = audit(re.sub(rf"(?<={after})\d+", number, PASTE, count=1))

    assert result["held_reasons"].keys() <= pastes.INCOMPLETE
    assert result["held_reasons"]
