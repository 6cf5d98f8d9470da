"""Correcting on the HTML page, in headless Chromium, and what it saves."""

import json
import random

import pytest

from fsrl_plugins.formats.jsonl import read_sentences
from fsrl_plugins.formats.passages import read_annotated
from tests.support import FIXTURES, FRAMENET, PROPBANK, roles_of, train_frame_parser
from tests.views.samples import DOCUMENT, SALE, frame


@pytest.fixture
def save(tmp_path):
    """Saves with the keyboard, after clicks on any `choices`. The file must be valid input."""

    def saved_records(page, *choices):
        page.keyboard.press("Control+s")
        for choice in choices:
            page.dispatch_event(choice, "click")
        with page.expect_download() as download:
            page.keyboard.press("Enter")
        download.value.save_as(path := tmp_path / "saved.jsonl")
        assert list(read_sentences(str(path)))
        return [json.loads(line) for line in path.read_text().split("\n") if line]

    return saved_records


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def choose(page, key, name):
    page.keyboard.press(key)
    page.keyboard.insert_text(name)
    page.keyboard.press("Enter")


def labels(record):
    return [
        (f["frame"], f["target"]["text"], "arguments" in f and roles_of(f))
        for f in record["frames"]
    ]


def test_the_keyboard_alone_corrects_and_the_file_trains(show, save, tmp_path):
    page = show(DOCUMENT, SALE)
    press(page, "j j Enter ArrowRight ArrowRight Space ArrowRight ArrowRight t Enter Home")
    choose(page, "r", "don")
    press(page, "Enter x")
    (saved,) = save(page)
    assert labels(saved) == [("Giving", "gave\nit up", [("Donor", "Ivo")])]
    assert [piece["text"] for piece in saved["frames"][0]["target"]["pieces"]] == ["gave", "up"]
    assert [span["text"] for span in saved["sentences"]] == ["Ivo 🚤 gave\nit up.", "Ada ate rice."]
    assert (saved["id"], saved["text"], saved["all_targets"]) == (
        DOCUMENT["id"],
        DOCUMENT["text"],
        True,
    )
    assert train_frame_parser(tmp_path / "run", 1, FSRL_TRAIN=tmp_path / "saved.jsonl").exists()


def test_the_mouse_alone_corrects(show, tmp_path):
    page = show(SALE)
    page.click("section")
    page.drag_and_drop(".word:text-is('to')", ".word:text-is('Ivo')")
    page.click("button:text-is('Buyer')")
    page.click("[aria-label='Remove the role Seller']")
    page.click("text=Change frame…")
    page.click("#options >> text=Commerce_buy")
    page.click(".word:text-is('boat')")
    page.click("text=New target…")
    page.click("#options >> text=Self_motion")
    page.click("button:has-text('Remove target')")
    page.click("#undo")
    page.click("#save")
    with page.expect_download() as download:
        page.click("#download")
    assert download.value.suggested_filename == "in.checked.jsonl"
    assert labels(json.loads(download.value.path().read_text())) == [
        ("Commerce_buy", "sold", [("Goods", "the boat"), ("Buyer", "to Ivo")]),
        ("Self_motion", "boat", False),
    ]


def test_another_frame_loses_the_roles_that_it_lacks(show, save):
    page = show(DOCUMENT)
    press(page, "j Enter")
    choose(page, "f", "giving")
    assert page.inner_text("#notice") == "Removed the roles that Giving lacks: Seller, Goods"
    assert save(page)[0]["frames"][0].keys() == {"frame", "target", "negated", "modal", "lemma"}


def test_the_whole_file_keeps_what_filters_hide_and_every_other_key(show, save):
    extras = {"meta": {"ratio": 1.0, "gap": float("nan"), "odd": "\ud83d</script>"}, "kept": 1}
    spans = [{"start": 0, "end": 3, "text": "Hi.", "speaker": "A"}]
    others = [
        {"line": 2, "error": "not JSON"},
        SALE | {"frames": [SALE["frames"][0] | {"score": "high", "note": [1]}]},
        {"id": "empty", "text": "", "frames": []},
        {"sentence": "Not parsed", "text": "passes through", "tokens": ["Not", "parsed"]},
        {"text": "Hi. Bye.", "sentences": spans, "frames": [], "all_targets": False},
    ]
    page = show(DOCUMENT | extras, *others, SALE, "--frame", "Ingestion")
    assert page.locator("h2").all_inner_texts() == ["Ingestion"]
    press(page, "j c")
    document, *rest = save(page, "#whole-file")
    assert len(document.pop("sentences")) == 3
    assert json.dumps(document, sort_keys=True) == json.dumps(DOCUMENT | extras, sort_keys=True)
    assert rest == [*others, SALE]


def test_only_a_check_says_that_every_target_is_listed(show, save):
    page = show(SALE, SALE | {"all_targets": False}, {"text": "Ada ate. Ivo ran."}, SALE)
    press(page, "j c j c j c")

    def flags(*choices):
        return [record.get("all_targets") for record in save(page, *choices)]

    assert flags() == [True, False, True]
    assert flags("#whole-file") == [True, False, False, None]
    assert flags("#every-target") == [False, False, False]


def test_edits_survive_a_reload_and_belong_to_their_content(show):
    page = show(SALE)
    press(page, "j Enter x")
    page.reload()
    assert (page.locator("h2").count(), page.inner_text("#progress")) == (0, "1 checked")
    assert show(SALE | {"id": 2}).locator("h2").count() == 1
    assert show(SALE, "--role", "Goods").text_content("#count") == "None"
    page.click("#save")
    page.click("#discard")
    page.reload()
    assert page.locator("h2").count() == 1


def test_storage_that_fails_is_told_and_the_edit_can_be_saved(show, save):
    page = show(SALE)
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new RangeError(); }; }")
    assert page.is_hidden("#storage-fault")
    press(page, "j Enter Home Delete")
    assert "cannot keep your edits" in page.inner_text("#storage-fault:visible")
    assert labels(save(page)[0]) == [("Commerce_sell", "sold", [("Goods", "the boat")])]


def test_both_layers_and_frames_of_ones_own(show, save):
    text = "The server crashed and Ada rebooked"
    frames = [
        frame(text, "Impact", "crashed", Impactor="The server") | {"task": "frames"},
        frame(text, "crash.01", "crashed") | {"task": "propbank"},
    ]
    page = show({"sentence": text, "frames": frames}, lexicon=FIXTURES / "tickets/lexicon.json")
    press(page, "j Enter f")
    suggested = page.locator("#options li:has(.note) b").all_inner_texts()
    assert (suggested[0], "Impact" in suggested) == ("Outage", True)
    press(page, "Enter Home Shift+ArrowRight r Enter ArrowDown Home Shift+ArrowRight")
    choose(page, "r", "arg1")
    press(page, "End")
    choose(page, "t", "rebook.77")
    press(page, "ArrowLeft")
    choose(page, "r", "tmp")
    (saved,) = save(page)
    assert labels(saved) == [
        ("Outage", "crashed", [("Service", "The server")]),
        ("crash.01", "crashed", [("ARG1", "The server")]),
        ("rebook.77", "rebooked", [("ARGM-TMP", "Ada")]),
    ]
    assert [each["task"] for each in saved["frames"]] == ["frames", "propbank", "propbank"]


def test_what_would_not_train_is_named(show):
    page = show({"sentence": "Ada ate", "targets": [{"text": "ate"}]})
    press(page, "j c Control+s")
    assert page.inner_text("#fault-list") == "“ate” in “Ada ate”: no frame is chosen"


@pytest.mark.parametrize("path", [f"{FRAMENET}#train", str(PROPBANK / "dev.gold_conll")])
def test_a_corpus_is_saved_as_it_was_read(show, save, tmp_path, path):
    def annotations(path):
        return [
            (one.text, one.words, [(f.target, f.name, f.arguments) for f in one.frames])
            for one in read_annotated(path)
            if one.frames is not None
        ]

    save(show(path))
    assert annotations(str(tmp_path / "saved.jsonl")) == annotations(path)


def test_any_edits_save_valid_records_and_can_all_be_undone(show, save, tmp_path):
    page = show(DOCUMENT, SALE)
    before = save(page)
    moves = ["ArrowLeft", "ArrowRight", "Shift+ArrowRight", "Space", "ArrowDown", "j", "k"]
    changes = ["t Enter", "t ArrowDown Enter r Enter", "x", "Delete", "Control+z", "Control+y"]
    press(page, "j Enter " + " ".join(random.choices(moves + changes, k=30)))
    assert save(page, "#whole-file") != before
    while page.is_enabled("#undo"):
        press(page, "Control+z")
    assert save(page) == before
