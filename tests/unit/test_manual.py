"""The manual's links lead somewhere, and it leaves out nothing that a user can meet."""

import re

import generate
from lab.shell import REPO

FOLDERS = ("docs", "examples", "extras", "molecule", "plugins", "roles", "tests")
PAGES = [*REPO.glob("*.md"), *(page for folder in FOLDERS for page in (REPO / folder).rglob("*.md"))]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def anchors(page):
    """As GitHub and GitLab make them from the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_every_link_leads_to_a_file_and_a_heading_that_exist():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page))]

    assert len(links) > 100
    assert [f"{page.relative_to(REPO)}: {link}" for page, link in links if not leads_somewhere(page, link)] == []


def test_every_test_that_the_manual_names_exists():
    named = {path for page in PAGES for path in re.findall(r"`((?:tests|molecule)/[\w./]+)`", page.read_text())}

    assert len(named) > 10
    assert [path for path in named if not (REPO / path).exists()] == []


def test_each_reason_has_one_section_that_says_what_it_means_who_is_hurt_and_what_to_do():
    sections = re.findall(r"(?ms)^### (\w+)\n(.*?)(?=^#|\Z)", generate.REASONS_PAGE.read_text())

    assert sorted(code for code, _text in sections) == sorted(generate.reasons()), "Add it to docs/reasons.md."
    for code, text in sections:
        assert re.findall(r"(?m)^- \*\*(.+?):\*\* \S", text) == ["What it means", "Who is hurt", "What to do"], code


def test_each_variable_is_in_one_group():
    listed = generate.VARIABLE_ROW.findall(generate.VARIABLES_PAGE.read_text())

    assert sorted(listed) == sorted(generate.variables()), "Add a row with its name to docs/variables.md."


def test_the_readme_lists_the_roles_and_the_public_modules():
    modules = (path for path in REPO.glob("plugins/modules/*.py") if "Internal. " not in path.read_text())
    listed = set(re.findall(r"`(\w+)`", (REPO / "README.md").read_text()))

    assert {path.stem for path in [*modules, *(REPO / "roles").iterdir()]} - listed == set()


def test_the_architecture_page_names_every_folder_of_the_code():
    listed = set(re.findall(r"(?m)^\| `(_\w+)` \|", (REPO / "docs/architecture.md").read_text()))

    assert listed == {path.parent.name for path in REPO.glob("plugins/*_utils/*/*.py")}
