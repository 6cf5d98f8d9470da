import errno
import json
from contextlib import chdir

import pytest
import torch

from fsrl_plugins.training import checkpointer
from tests.support import ROOT, allennlp

SHORT = {
    "trainer.num_epochs": 2,
    "dataset_reader.max_instances": 48,
    "trainer.checkpointer.save_every_num_batches": 2,
}


def run(folder, *flags, **overrides):
    settings = json.dumps({**SHORT, **overrides})
    with chdir(ROOT):
        return allennlp(
            "train", "training_configs/demo.jsonnet", "-s", folder, "-o", settings, *flags
        )


def final_weights(folder):
    return [torch.load(folder / name) for name in ("best.th", "model_state_e2_b0.th")]


@pytest.fixture(scope="module")
def left_alone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    assert run(folder).error is None
    return final_weights(folder)


# Each of the four checkpoints writes two files.
@pytest.mark.parametrize("failing_write", [0, 1, 2, 3, 5, 7])
def test_a_run_that_dies_in_a_write_recovers_to_the_same_weights(
    tmp_path, left_alone, failing_write
):
    writes, save = iter(range(100)), torch.save

    def fill_the_disk(state, stream):
        if next(writes) == failing_write:
            stream.write(b"half")
            raise OSError(errno.ENOSPC, "No space left on device")
        save(state, stream)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(checkpointer.torch, "save", fill_the_disk)
        assert "No space left" in run(tmp_path).error
    assert run(tmp_path, "--recover").error is None
    torch.testing.assert_close(final_weights(tmp_path), left_alone, rtol=0, atol=0)


def test_a_best_model_that_was_not_yet_written_is_restored(tmp_path):
    one_epoch = {"trainer.num_epochs": 1}
    run(tmp_path, **one_epoch)
    expected = torch.load(tmp_path / "best.th")
    (tmp_path / "best.th").unlink()
    assert run(tmp_path, "--recover", **one_epoch).error is None
    torch.testing.assert_close(torch.load(tmp_path / "best.th"), expected)


def test_a_run_that_stopped_early_is_not_trained_again(tmp_path):
    stalled = {"trainer.num_epochs": 5, "trainer.patience": 1, "trainer.optimizer.lr": 0}
    for flags in ([], ["--recover"]):
        assert run(tmp_path, *flags, **stalled).error is None
        assert len(list(tmp_path.glob("metrics_epoch_*"))) == 2


def test_a_loss_that_is_not_finite_stops_the_run_and_spoils_no_checkpoint(tmp_path):
    wild = {"trainer.optimizer.lr": 1e8, "trainer.checkpointer.save_every_num_batches": 1}
    assert "not finite" in run(tmp_path, **wild).error
    (checkpoint,) = tmp_path.glob("model_state_*")
    assert all(weights.isfinite().all() for weights in torch.load(checkpoint).values())
