"""The HTML page, in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support import FIXTURES, allennlp, one_error_of_each_kind, write_lines

MARKUP = "</script><img src=x onerror='document.title=1'>\"&amp;"


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser, tmp_path):
    def open_page(*arguments):
        assert allennlp("show", *arguments, "-o", tmp_path / "page.html") == ("", None)
        page.goto((tmp_path / "page.html").as_uri())
        return page

    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.endswith("page.html") or faults.append(request))
    yield open_page
    page.close()
    assert faults == []


def record(frame, role, sentence="a b"):
    labels = {"frame": frame, "target": {"start": 2, "end": 3}}
    arguments = [{"role": role, "start": 0, "end": len(sentence)}]
    return {"sentence": sentence, "frames": [{**labels, "arguments": arguments}]}


def test_filters_and_pages_at_5000_sentences(show, tmp_path):
    records = (record(f"F{index % 10}", f"R{index % 25}") for index in range(5000))
    page = show(write_lines(tmp_path / "in.jsonl", *records))
    page.click("#next")
    assert page.text_content("#count") == "101 to 200 of 5000"
    page.select_option("#frame", "F3")
    page.select_option("#role", "R8")
    assert page.text_content("#count") == "1 to 100 of 100"
    assert page.locator("article:not([hidden]) h2").all_text_contents() == ["F3"] * 100


@pytest.mark.parametrize("frame", [MARKUP, f"{MARKUP}.01"], ids=["spans", "arcs"])
def test_text_stays_text(show, tmp_path, frame):
    page = show(write_lines(tmp_path / "in.jsonl", record(frame, MARKUP, MARKUP)))
    page.select_option("#frame", frame)
    page.select_option("#role", MARKUP)
    assert (page.inner_text("p"), page.inner_text("h2")) == (MARKUP, frame)
    assert (page.title(), page.locator("img").count()) == ("Parses", 0)


def test_errors_are_marked_beside_gold(show, tmp_path):
    gold, system = one_error_of_each_kind(tmp_path)
    page = show(system, "--gold", gold)
    page.check("#errors")
    assert sorted(page.locator("mark.wrong:visible em").all_inner_texts()) == [
        *("missed", "spurious"),
        *("wrong boundary", "wrong boundary", "wrong role", "wrong role"),
    ]
    page = show(gold, "--gold", gold)
    page.check("#errors")
    assert page.text_content("#count") == "None"


def test_dependency_srl_has_an_arc_for_each_argument(show):
    path = FIXTURES / "conll/up1.conllu"
    arguments = allennlp("score", path, path).json["gold_arguments"]
    assert show(path).locator("svg path").count() == arguments
