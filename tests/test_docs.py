import re

import pytest
from allennlp.common import Params

from benchmarks.tables.experiments import TABLES
from benchmarks.tables.page import rebuilt
from benchmarks.tables.runs import record_of
from tests.support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_the_tables_are_those_of_the_recorded_runs():
    manual = "".join(page.read_text() for page in PAGES)
    assert rebuilt(manual) == manual
    assert sorted(re.findall(r"<!-- table: (\w+)", manual)) == sorted(TABLES)


@pytest.mark.parametrize(
    "run", TABLES["crf"].runs + TABLES["transition"].runs, ids=lambda run: run.name
)
def test_the_papers_configs_are_those_of_its_records(run):
    def settings(config):
        trainer = {
            key: value
            for key, value in config["trainer"].items()
            if key not in ("callbacks", "checkpointer", "no_grad")
        }
        file = config["train_data_path"].rpartition("/")[2]
        return config["model"], config["data_loader"], file, trainer

    config = Params.from_file(ROOT / f"training_configs/{run.config}.jsonnet").as_dict(quiet=True)
    assert settings(config) == settings(record_of(run.name)["config"])


@pytest.mark.parametrize(
    "name", ["README.md", *(f"docs/{page}.md" for page in ("python", "tables", "look_up", "spacy"))]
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


def anchor_of(heading):
    return re.sub(r"[^\w -]", "", heading).replace(" ", "-")


def test_links_lead_somewhere():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                assert anchor in map(anchor_of, headings), (page.name, anchor)
