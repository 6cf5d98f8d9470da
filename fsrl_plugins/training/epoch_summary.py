import logging
from typing import Any

from allennlp.training import GradientDescentTrainer
from allennlp.training.callbacks import TrainerCallback

logger = logging.getLogger(__name__)


@TrainerCallback.register("epoch_summary")
class EpochSummary(TrainerCallback):
    """
    Logs one line of scores for each epoch.

    Registered as a `TrainerCallback` with name "epoch_summary".
    """

    def on_epoch(
        self,
        trainer: GradientDescentTrainer,
        metrics: dict[str, Any],
        epoch: int,
        is_primary: bool = True,
        **kwargs: Any,
    ) -> None:
        if not is_primary:
            return
        scores = [
            f"{name.replace('validation_', 'dev ')} {value:.4f}"
            for name, value in metrics.items()
            if name == "training_loss" or (name.startswith("validation_") and name.endswith("f1"))
        ]
        best = " (best so far)" if metrics["best_epoch"] == epoch else ""
        logger.info("epoch %d: %s%s", epoch + 1, ", ".join(scores), best)
