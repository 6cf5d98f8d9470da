"""What the HTML page shows, in headless Chromium."""

import pytest
from playwright.sync_api import expect

from fsrl_plugins.predictors.parse import Parse
from tests.support import FIXTURES, allennlp, one_error_of_each_kind, write_lines
from tests.views.samples import DOCUMENT, SALE

MARKUP = "</script><!--<img src=x onerror='document.title=1'>\"&amp;{{x}}"


def record(frame, role, sentence="a b"):
    labels = {"frame": frame, "target": {"start": 2, "end": 3}}
    arguments = [{"role": role, "start": 0, "end": len(sentence)}]
    return {"sentence": sentence, "frames": [{**labels, "arguments": arguments}]}


def test_filters_and_pages_at_5000_sentences(show, tmp_path):
    records = (record(f"F{index % 10}", f"R{index % 25}") for index in range(5000))
    page = show(write_lines(tmp_path / "in.jsonl", *records))
    page.click("#next")
    assert page.text_content("#count") == "101 to 200 of 5000"
    page.keyboard.press("j")
    page.keyboard.press("k")
    assert page.text_content("#count") == "1 to 100 of 5000"
    expect(page.locator("article").last).to_be_focused()
    expect(page.locator("article").last).to_be_in_viewport()
    page.select_option("#frame", "F3")
    page.select_option("#role", "R8")
    assert page.text_content("#count") == "1 to 100 of 100"
    assert page.locator("h2").all_text_contents() == ["F3"] * 100


@pytest.mark.parametrize("frame", [MARKUP, f"{MARKUP}.01"], ids=["spans", "arcs"])
def test_text_stays_text(show, tmp_path, frame):
    page = show(write_lines(tmp_path / "in.jsonl", record(frame, MARKUP, MARKUP) | {"id": MARKUP}))
    page.select_option("#frame", frame)
    page.select_option("#role", MARKUP)
    page.fill("#search", MARKUP)
    assert page.inner_text(".heading") == MARKUP
    assert (page.inner_text("p"), page.inner_text("h2")) == (MARKUP, frame)
    page.hover("h2")
    if not frame.endswith(".01"):
        page.click("section")
        page.keyboard.press("f")
        assert page.inner_text("#options b") == frame
    assert (page.title(), page.locator("img").count()) == ("Parses", 0)


def test_errors_are_marked_beside_gold(show, tmp_path):
    gold, system = one_error_of_each_kind(tmp_path)
    page = show(system, "--gold", gold)
    page.check("#errors")
    assert sorted(page.locator("mark.wrong:visible em").all_inner_texts()) == [
        *("missed", "spurious"),
        *("wrong boundary", "wrong boundary", "wrong role", "wrong role"),
    ]
    assert page.locator("article button, #save:visible").count() == 0
    page = show(gold, "--gold", gold)
    page.check("#errors")
    assert page.text_content("#count") == "None"


def test_dependency_srl_has_an_arc_for_each_argument(show):
    path = FIXTURES / "conll/up1.conllu"
    arguments = allennlp("score", path, path).json["gold_arguments"]
    assert show(path).locator("svg path").count() == arguments


def test_a_document_is_shown_by_sentence_with_scores_and_notes(show):
    page = show(DOCUMENT)
    assert page.locator(".heading").all_inner_texts() == [
        f"{DOCUMENT['id']}, sentence {number} of 3" for number in (1, 2, 3)
    ]
    assert page.locator("p").all_inner_texts() == [
        *("🙂 Mara may not sell the boat.", "Ivo 🚤 gave it up.", "Ada ate rice."),
    ]
    assert page.locator(".name > *").all_inner_texts() == [
        *("Commerce_sell", "0.90", "negated", "modal: may", "Ingestion", "0.70"),
    ]
    assert page.locator("mark .score").all_inner_texts() == ["0.80", "0.95", "0.99"]
    page.hover("h2")
    assert {"Seller", "Buyer", "Goods"} <= set(
        page.locator("#hint li > :first-child").all_inner_texts()
    )


def test_search_and_the_least_sure_first(show):
    page = show(DOCUMENT, SALE)
    page.select_option("#order", "unsure")
    firsts = [text.split()[0] for text in page.locator("p").all_inner_texts()]
    assert firsts == ["Ada", "🙂", "Ivo", "Mara"]
    page.fill("#search", "🚤 GAVE it")
    assert page.locator(".found").all_inner_texts() == ["🚤 gave it"]
    page.fill("#search", str(DOCUMENT["id"]))
    assert page.text_content("#count") == "1 to 3 of 3"
    page.fill("#search", "(.*")
    assert page.text_content("#count") == "None"


def test_a_notebook_draws_what_the_page_does(show):
    text = "Mara, after so very many long and weary 🙂 years of waiting, gave it up. Ada ate."
    arguments = [{"role": "Donor", "text": "Mara"}, {"role": "Theme", "text": "it"}]
    parted = {"pieces": [{"text": "gave"}, {"text": "up"}]}
    frames = [{"frame": "Giving", "target": parted, "arguments": arguments}]
    frames += [
        {"frame": "F", "target": {"text": "ate"}, "arguments": [{"role": "R", "text": "ate"}]}
    ]
    parts = "parts => parts.map(part => [part.innerText, getComputedStyle(part).backgroundColor])"
    page = show({"text": text, "frames": frames})
    drawn = page.eval_on_selector_all("p, h2, .spans > *", parts)
    page.goto("about:blank")
    page.set_content(Parse(text=text, frames=frames)._repr_html_())
    assert page.eval_on_selector_all("p, h2, .spans > *", parts) == drawn
    assert len(drawn) == 10
