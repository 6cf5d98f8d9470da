import gzip
import io
import json
import shutil
import tarfile

import pytest
import torch
from allennlp.models.archival import archive_model, load_archive
from safetensors.torch import load_file

from fsrl_plugins.errors import InputError
from tests.support import FIXTURES, FRAMENET, TINY_BERT, allennlp, train

INPUT = FIXTURES / "input.jsonl"


@pytest.fixture
def edited(tmp_path, crf_archive):
    """Predicts with a copy of the archive in which `edit` has changed or, with None, cut a file."""

    def predict(name, edit):
        with tarfile.open(crf_archive) as tar:
            files = {each.name: tar.extractfile(each).read() for each in tar if each.isfile()}
        files[name] = edit(files.get(name))
        with tarfile.open(tmp_path / "edited.tar.gz", "w:gz", compresslevel=1) as tar:
            for path, content in files.items():
                if content is not None:
                    info = tarfile.TarInfo(path)
                    info.size = len(content)
                    tar.addfile(info, io.BytesIO(content))
        result = allennlp("predict", tmp_path / "edited.tar.gz", INPUT)
        assert result.stdout == ""
        assert "\n" not in result.error
        return result.error

    return predict


def test_an_archive_needs_neither_corpus_nor_encoder(tmp_path):
    release, encoder = (
        shutil.copytree(each, tmp_path / str(i)) for i, each in enumerate((FRAMENET, TINY_BERT))
    )
    quick = {"trainer.num_epochs": 1, "include_in_archive": []}
    archive = train(
        "demo", tmp_path / "run", quick, FSRL_TRAIN=f"{release}#train", FSRL_ENCODER=encoder
    )
    expected = allennlp("predict", archive, INPUT)
    moved = shutil.move(archive, tmp_path)
    for folder in (release, encoder, tmp_path / "run"):
        shutil.rmtree(folder)
    assert len(expected.lines) == 3
    assert allennlp("predict", moved, INPUT) == expected


def test_training_after_loading_an_archive_starts_from_the_pretrained_weights(
    tmp_path, crf_archive
):
    allennlp("predict", crf_archive, INPUT)
    train("demo", tmp_path, {"trainer.num_epochs": 1, "trainer.optimizer.lr": 0})
    name = "embeddings.word_embeddings.weight"
    pretrained = load_file(f"{TINY_BERT}/model.safetensors")[name]
    assert torch.equal(
        torch.load(tmp_path / "best.th")[f"encoder.transformer.model.{name}"], pretrained
    )


@pytest.mark.parametrize("archive", ["crf_archive", "parser_archive", "frame_parser_archive"])
def test_every_model_records_its_format(request, archive):
    with tarfile.open(request.getfixturevalue(archive)) as tar:
        assert json.load(tar.extractfile("assets/format.json")) == {"version": 2}


def test_a_newer_format_is_refused(edited):
    assert "format 3" in edited("assets/format.json", lambda _: b'{"version": 3}')


@pytest.mark.parametrize("name", ["format", "lexicon", "wordpieces", "transformer"])
def test_a_missing_asset_is_not_fetched_again(edited, name):
    assert f"lacks assets/{name}.json" in edited(f"assets/{name}.json", lambda _: None)


def test_a_missing_weight_is_refused(edited):
    def without_a_head(content):
        weights, stream = torch.load(io.BytesIO(content)), io.BytesIO()
        del weights["crf.bilinear.weight"]
        torch.save(weights, stream)
        return stream.getvalue()

    assert "crf.bilinear.weight" in edited("weights.th", without_a_head)


def test_an_archive_cannot_run_code_or_leave_its_folder(edited):
    def dotted(content):
        return json.dumps({**json.loads(content), "dataset_reader": {"type": "os.getcwd"}}).encode()

    assert "would run code" in edited("config.json", dotted)
    assert "cannot open" in edited("config.json", lambda content: content + b" + {}")
    assert "outside the destination" in edited("../outside", lambda _: b"")


def test_a_cut_or_missing_archive_gets_one_line(tmp_path, crf_archive):
    (tmp_path / "cut.tar.gz").write_bytes(crf_archive.read_bytes()[:50_000])
    for path in (tmp_path / "cut.tar.gz", tmp_path / "nowhere", INPUT):
        assert "cannot open this model archive" in allennlp("predict", path, INPUT).error


def test_a_changed_byte_is_refused(tmp_path, crf_archive):
    content = bytearray(crf_archive.read_bytes())
    content[len(content) // 2] ^= 1
    (tmp_path / "changed.tar.gz").write_bytes(content)
    assert "CRC check failed" in allennlp("predict", tmp_path / "changed.tar.gz", INPUT).error


def test_an_archive_past_the_limit_is_refused_before_it_is_unpacked(tmp_path):
    huge = tarfile.TarInfo("weights.th")
    huge.size = 10**12
    (tmp_path / "huge.tar.gz").write_bytes(gzip.compress(huge.tobuf()))
    assert "over the limit" in allennlp("predict", tmp_path / "huge.tar.gz", INPUT).error


def test_allennlps_own_loading_runs_no_code_either(tmp_path):
    (tmp_path / "config.json").write_text('{"dataset_reader": {"type": "os.getcwd"}}')
    with pytest.raises(InputError, match="would run code"):
        load_archive(tmp_path)


def test_a_failure_leaves_the_earlier_archive_whole(tmp_path, crf_archive):
    run = shutil.copytree(crf_archive.parent, tmp_path / "run")
    shutil.rmtree(run / "vocabulary")
    with pytest.raises(FileNotFoundError):
        archive_model(run)
    assert (run / "model.tar.gz").read_bytes() == crf_archive.read_bytes()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("weights.th", b"junk", "weights cannot be loaded"),
        ("weights.th", b"hello world\n", "weights cannot be loaded"),
        ("config.json", b"[]", "names no model"),
        *(
            (f"assets/{name}.json", b'{"a": ', f"damaged: assets/{name}.json")
            for name in ("format", "lexicon", "wordpieces", "transformer")
        ),
    ],
)
def test_a_damaged_file_is_named(edited, name, content, cause):
    assert cause in edited(name, lambda _: content)


def test_weights_that_are_not_finite_are_refused(edited):
    def spoilt(content):
        weights, stream = torch.load(io.BytesIO(content)), io.BytesIO()
        weights["crf.bilinear.weight"][0, 0] = torch.nan
        torch.save(weights, stream)
        return stream.getvalue()

    assert "crf.bilinear.weight is not finite" in edited("weights.th", spoilt)


def test_an_encoders_folder_is_no_archive():
    assert "a Hugging Face encoder" in allennlp("predict", TINY_BERT, INPUT).error
