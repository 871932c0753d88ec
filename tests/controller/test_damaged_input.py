"""The long runs of the seeded properties of sosreports and pastes."""

import random
import re
import shutil

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._audit import result
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._base.errors import Failure
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._settings.groups import SosreportSettings
from lab import pastes
from lab.recordings import survey_sosreport

pytestmark = pytest.mark.slow

NONSENSE = ["9" * 5000, "\u00b2", "", "-1", "0x", "zz", '"', "[", "{", "null", "\n", "\x00", "1e999", "[[[[", "\\ud800"]


@pytest.mark.parametrize("first_seed", range(1000, 11000, 1000))
def test_a_damaged_paste_gives_the_clean_answer_or_names_what_is_missing(tmp_path, first_seed):
    for seed in range(first_seed, first_seed + 1000):
        pastes.check(seed, pastes.ALL_HOSTS, tmp_path / "paste")


def garbled(chance, text):
    words = list(re.finditer(r"[0-9]+|[\w-]+|\S", text))
    for word in sorted(chance.sample(words, min(len(words), chance.choice([1, 5, 30]))), key=lambda w: -w.start()):
        text = text[: word.start()] + chance.choice(NONSENSE) + text[word.end() :]
    return text


@pytest.mark.parametrize("host", pastes.ALL_HOSTS, ids=lambda host: host.name)
def test_a_garbled_report_gets_a_result_or_a_refusal(tmp_path, host):
    report, chance = shutil.copytree(host, tmp_path / "report"), random.Random(host.name)
    files = sorted(path for path in report.rglob("*") if path.is_file())
    chosen, answers = SosreportSettings({"path": str(report)}), []
    for path in chance.choices(files, k=100):
        whole = path.read_text()
        path.write_text(garbled(chance, whole))
        try:
            survey, notes = survey_sosreport(chosen)
            answers.append(result.report(survey, chosen, notes))
        except Failure as refusal:
            assert str(report) in str(refusal)
        path.write_text(whole)

    assert len(answers) > 50
