"""Fine-tuning on a person's own frames and partly labelled files."""

import json
import tarfile

import pytest
import torch

from fsrl_plugins import load
from fsrl_plugins.lexicon import FrameEntry, Lexicon
from fsrl_plugins.training import ScaleToData
from tests.support import FIXTURES, ROOT, allennlp, roles_of, train, write_lines

PARENT = FIXTURES / "archives/one_pass-format-2.tar.gz"
OLD_PARENT = FIXTURES / "archives/frame_parser-format-1.tar.gz"
TWO_EVENTS = "Mara sold the boat and Ivo ate the soup."
SOLD = {"frame": "Commerce_sell", "target": {"text": "sold"}, "arguments": []}
ONE_STEP = {"trainer.num_epochs": 1, "data_loader.batch_sampler.min_batches": 1}
NO_LEARNING = ONE_STEP | {"trainer.optimizer.lr": 0, "trainer.optimizer.parameter_groups": None}


def fine_tune(folder, records, settings=NO_LEARNING, parent=PARENT, config="finetune", **variables):
    data = write_lines(folder / "mine.jsonl", *records)
    settings = settings | {"model.archive_file": str(parent)}
    return train(f"frame_parser/{config}", folder / "run", settings, FSRL_TRAIN=data, **variables)


def lexicon_in(archive, name="lexicon"):
    with tarfile.open(archive) as tar:
        return Lexicon.from_json(tar.extractfile(f"assets/{name}.json").read())


def test_a_lexicon_gains_what_is_new_and_keeps_the_rest_in_its_place():
    old = Lexicon.of([FrameEntry("A", {"x": "Peripheral"}, (), ("a.v",)), FrameEntry("B", {})])
    more = FrameEntry("A", {"y": "Core", "x": "Core"}, (), ("b.v", "a.v"))
    new = old.extended(Lexicon.of([FrameEntry("C", {}), more]))
    assert list(new) == ["A", "B", "C"]
    assert list(new["A"].roles.items()) == [("x", "Peripheral"), ("y", "Core")]
    assert new["A"].lexical_units == ("a.v", "b.v")
    assert new.extended(old) == new


@pytest.mark.parametrize("parent", [PARENT, OLD_PARENT], ids=lambda path: path.name)
def test_additions_get_vectors_and_leave_the_parents_as_they_were(tmp_path, parent):
    additions = {
        "Commerce_sell": {"roles": ["Shop"], "lexical_units": ["flog.v"]},
        "Giving": {"lexical_units": ["gift.v"]},
        "Outage": {"roles": ["Service"]},
    }
    (tmp_path / "more.json").write_text(json.dumps(additions))
    crashed = {"frame": "Outage", "target": {"text": "crashed"}}
    records = [{"sentence": "it crashed", "frames": [crashed]}]
    child = fine_tune(tmp_path, records, parent=parent, FSRL_LEXICON=tmp_path / "more.json")
    lexicon = lexicon_in(child)
    assert (list(lexicon["Commerce_sell"].roles)[-1], list(lexicon)[-1]) == ("Shop", "Outage")
    assert "gift.v" in lexicon["Giving"].lexical_units
    # The training file's own word has joined its frame.
    assert lexicon["Outage"].lexical_units[0].startswith("crash")

    heads = [load(each)._model.heads.frames for each in (parent, child)]
    for table in ("frames", "roles"):
        before, after = (
            dict(
                zip(h.embedder.things(h.lexicon)[table], getattr(h.embedder, table)(), strict=True)
            )
            for h in heads
        )
        torch.testing.assert_close({thing: after[thing] for thing in before}, before)
        assert getattr(heads[1].embedder, table).text_vectors.any(1).all()


def test_propbank_gains_role_sets(tmp_path):
    (folder := tmp_path / "frames").mkdir()
    written = (FIXTURES / "propbank/frames/sell.xml").read_text()
    (folder / "flog.xml").write_text(written.replace("sell", "flog"))
    frame = {"frame": "flog.01", "target": {"text": "flogged"}, "arguments": []}
    records = [{"sentence": "Mara flogged the boat.", "frames": [frame]}]
    child = fine_tune(tmp_path, records, config="finetune_propbank", FSRL_ROLE_SETS=folder)
    assert list(lexicon_in(child, "role_sets")) == [*lexicon_in(PARENT, "role_sets"), "flog.01"]
    assert load(child).parse(TWO_EVENTS) == load(PARENT, tasks=["propbank"]).parse(TWO_EVENTS)


@pytest.mark.parametrize(
    ("said", "whole_records", "is_completed"),
    [(None, 0, True), (None, 9, False), (False, 9, True), (True, 0, False)],
)
def test_the_parent_labels_what_a_partial_record_leaves_out(
    tmp_path, said, whole_records, is_completed
):
    whole = load(PARENT, tasks=["frames"]).parse({"sentence": TWO_EVENTS})
    partial = {"sentence": TWO_EVENTS, "frames": [SOLD], "all_targets": said}
    fine_tune(tmp_path, [partial, *[whole] * whole_records])
    path = json.loads((tmp_path / "run/config.json").read_text())["train_data_path"]
    with open(path) as lines:
        sold, *others = json.loads(next(lines))["frames"]
    assert (sold["target"]["text"], roles_of(sold)) == ("sold", [])
    assert [each["target"]["text"] for each in others] == ["ate"] * is_completed


def test_an_error_names_the_users_own_line_and_leaves_no_run(tmp_path):
    wrong = {"sentence": TWO_EVENTS, "frames": [SOLD | {"frame": "Commerce_sel"}]}
    data = write_lines(tmp_path / "mine.jsonl", {"sentence": "no labels"}, wrong)
    config = ROOT / "training_configs/frame_parser/finetune.jsonnet"
    options = "-s", tmp_path / "run", "-o", json.dumps({"model.archive_file": str(PARENT)})
    error = allennlp("train", config, *options, FSRL_TRAIN=data).error
    assert "mine.jsonl:2: unknown frame 'Commerce_sel'; did you mean 'Commerce_sell'?" in error
    assert not (tmp_path / "run").exists()


def test_shared_weights_learn_at_the_root_of_the_size_and_a_run_resumes(tmp_path, monkeypatch):
    rates, on_start = [], ScaleToData.on_start

    def watched(self, trainer, **options):
        on_start(self, trainer, **options)
        rates.append((trainer._learning_rate_scheduler.base_values, len(trainer.data_loader)))

    monkeypatch.setattr(ScaleToData, "on_start", watched)
    settings = {"trainer.num_epochs": 1, "data_loader.batch_sampler.min_batches": 4}
    fine_tune(tmp_path, [{"sentence": TWO_EVENTS, "frames": [SOLD]}] * 3, settings)
    (tmp_path / "run/model.tar.gz").unlink()
    config = ROOT / "training_configs/frame_parser/finetune.jsonnet"
    options = "-s", tmp_path / "run", "-o", json.dumps(settings), "--recover"
    assert allennlp("train", config, *options, FSRL_TRAIN=tmp_path / "mine.jsonl").error is None
    assert rates == [(pytest.approx([5e-7, 0.1, 3e-6]), 4)] * 2


def test_evaluate_counts_no_unlisted_target_against_a_partial_record(tmp_path):
    record = {"sentence": TWO_EVENTS, "frames": [SOLD]}
    whole, partial = (
        allennlp("evaluate", PARENT, write_lines(tmp_path / "gold.jsonl", each)).json["target_f1"]
        for each in (record, record | {"all_targets": False})
    )
    assert whole < partial == 1
