import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support import FRAMENET, allennlp, write_lines


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser, tmp_path):
    """Opens the page of some records or of a path, with the options that follow them."""

    def open_page(*arguments, lexicon=FRAMENET):
        if records := [each for each in arguments if isinstance(each, dict)]:
            arguments = (write_lines(tmp_path / "in.jsonl", *records), *arguments[len(records) :])
        options = ("-o", tmp_path / "page.html", *(("--lexicon", lexicon) if lexicon else ()))
        assert allennlp("show", *arguments, *options) == ("", None)
        page.goto((tmp_path / "page.html").as_uri())
        return page

    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.endswith("page.html") or faults.append(request))
    yield open_page
    page.close()
    assert faults == []
