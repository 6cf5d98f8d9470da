"""Runs the examples of docs/extending.md."""

import re
import shutil

from fsrl_plugins import load
from tests.support import FIXTURES, ROOT, SMALL_FRAME_PARSER, TINY_BERT, allennlp, roles_of, train


def test_own_frames_and_roles_with_multiword_and_discontinuous_targets(tmp_path):
    archive = train(
        "frame_parser_fn17",
        tmp_path,
        {**SMALL_FRAME_PARSER, "trainer.num_epochs": 14, "data_loader.batch_sampler.batch_size": 8},
        FSRL_LEXICON=FIXTURES / "tickets/lexicon.json",
        FSRL_TRAIN=FIXTURES / "tickets/train.jsonl",
        FSRL_ENCODER=TINY_BERT,
    )
    scores = allennlp("evaluate", archive, FIXTURES / "tickets/dev.jsonl").json
    assert scores["end_to_end_f1"] > 0.9
    texts = ["Lena brought the database back", "today the database went down"]
    (repair,), (outage,) = (parse["frames"] for parse in load(archive).stream(texts))
    assert [piece["text"] for piece in repair["target"]["pieces"]] == ["brought", "back"]
    assert roles_of(repair) == [("Engineer", "Lena"), ("Service", "the database")]
    assert (outage["frame"], outage["target"]["text"]) == ("Outage", "went down")


def test_a_new_reader_and_encoder(tmp_path, monkeypatch):
    page = (ROOT / "docs/extending.md").read_text()
    for code, name in re.findall(r"```\w+\n((?:#|//) (my_\S+)\n.*?)```", page, re.DOTALL):
        (tmp_path / name).write_text(code)
    for folder in ("training_configs", "fixtures/framenet"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    line = "Mara sold a lamp\tsold\tCommerce_sell\tSeller=Mara\tGoods=a lamp\n"
    (tmp_path / "my_data.tsv").write_text(40 * line)
    monkeypatch.chdir(tmp_path)
    mine = ("--include-package", "my_parts")
    assert allennlp("train", "my_config.jsonnet", *mine).error is None
    assert allennlp("evaluate", "runs/my_config/model.tar.gz", "my_data.tsv", *mine).json["f1"] == 1
