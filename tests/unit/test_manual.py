import re

from lab.shell import REPO

PAGES = [REPO / "README.md", *REPO.glob("docs/*.md"), *REPO.glob("roles/*/README.md")]


def test_every_test_that_the_manual_names_exists():
    named = {path for page in PAGES for path in re.findall(r"`((?:tests|molecule)/[\w./]+)`", page.read_text())}

    assert len(named) > 10
    assert [path for path in named if not (REPO / path).exists()] == []
