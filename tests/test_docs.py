import re

import pytest

from benchmarks.tables.page import PAGE, rebuilt
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_tables_are_those_of_the_recorded_runs():
    assert rebuilt(PAGE.read_text()) == PAGE.read_text()


@pytest.mark.parametrize(
    "name", ["README.md", "docs/python.md", "docs/tables.md", "docs/look_up.md"]
)
def test_the_python_examples_run(name, capsys):
    exec("\n".join(re.findall(r"```python\n(.*?)```", (ROOT / name).read_text(), re.DOTALL)), {})
    printed = capsys.readouterr().out
    assert "Commerce_sell" in printed
    assert name != "README.md" or f"```\n{printed}```" in (ROOT / name).read_text()


def test_the_guide_for_srl_berts_users_shows_what_comes_out(capsys):
    page = (ROOT / "docs/srl_bert.md").read_text()
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert re.search(r"`(\[ARG0.*)`", page)[1] in capsys.readouterr().out


def test_links_lead_somewhere():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                assert anchor in [each.replace(" ", "-") for each in headings], (page.name, anchor)
