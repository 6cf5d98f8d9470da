import math
from pathlib import Path
from typing import Any, Optional

import torch
from allennlp.training import GradientDescentTrainer
from allennlp.training.callbacks import TrainerCallback

from fsrl_plugins.errors import InputError
from fsrl_plugins.training.checkpointer import save_whole


@TrainerCallback.register("exact_recovery")
class ExactRecovery(TrainerCallback):
    """
    Makes `--recover` end where a run left alone would, and keeps bad weights out of checkpoints.

    Registered as a `TrainerCallback` with name "exact_recovery".
    """

    def state_dict(self) -> dict[str, Any]:
        # Python's generator needs no saving: recovery draws the earlier batches again.
        return {"cpu": torch.get_rng_state(), "cuda": torch.cuda.get_rng_state_all()}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        torch.set_rng_state(state_dict["cpu"])
        torch.cuda.set_rng_state_all(state_dict["cuda"][: torch.cuda.device_count()])

    def on_start(
        self, trainer: GradientDescentTrainer, is_primary: bool = True, **kwargs: Any
    ) -> None:
        super().on_start(trainer, is_primary, **kwargs)
        if is_primary:
            for partial in Path(self.serialization_dir).glob(".*.th.*.partial"):
                partial.unlink()
        epochs, tracker = trainer._start_after_epochs_completed, trainer._metric_tracker
        if epochs and not trainer._start_after_batches_in_epoch_completed:
            # AllenNLP writes best.th after the epoch's checkpoint, so it may have died between.
            if tracker.is_best_so_far():
                best = Path(self.serialization_dir, "best.th")
                trainer._best_model_filename = str(best)
                if is_primary and trainer._moving_average is None:
                    save_whole(trainer.model.state_dict(), best)
            if tracker.should_stop_early():
                trainer._num_epochs = epochs

    def on_batch(
        self,
        trainer: GradientDescentTrainer,
        batch_inputs: list[Any],
        batch_outputs: list[dict[str, Any]],
        batch_metrics: dict[str, Any],
        epoch: int,
        batch_number: int,
        is_training: bool,
        is_primary: bool = True,
        batch_grad_norm: Optional[float] = None,
        **kwargs: Any,
    ) -> None:
        if is_training and not math.isfinite(batch_metrics["batch_loss"] + (batch_grad_norm or 0)):
            raise diverged()


def diverged() -> InputError:
    return InputError(
        "the loss or its gradient is not finite, so training stopped; the last checkpoint is "
        "kept. Try a lower learning rate"
    )
