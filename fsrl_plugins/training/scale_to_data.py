import re
from typing import Any

from allennlp.nn.util import dist_reduce_sum
from allennlp.training import GradientDescentTrainer
from allennlp.training.callbacks import TrainerCallback


@TrainerCallback.register("scale_to_data")
class ScaleToData(TrainerCallback):
    """
    Lowers the scheduler's learning rates by the square root of the data's size. At the full rate,
    a few sentences would overwrite what the model knows of all others.

    Registered as a `TrainerCallback` with name "scale_to_data".

    # Parameters

    full_rate_at : `int`
        The number of training instances from which the rates are as the config has them.
    exempt : `str`
        A regular expression. A group of weights keeps its rate if all of their names match.
    """

    def __init__(self, serialization_dir: str, full_rate_at: int, exempt: str) -> None:
        super().__init__(serialization_dir)
        self._full_rate_at, self._exempt = full_rate_at, re.compile(exempt)

    def on_start(
        self, trainer: GradientDescentTrainer, is_primary: bool = True, **kwargs: Any
    ) -> None:
        super().on_start(trainer, is_primary, **kwargs)
        scheduler, loader = trainer._learning_rate_scheduler, trainer.data_loader
        if scheduler is None:
            return
        if getattr(loader, "max_instances_in_memory", None):
            # A stream that does not know its size is large.
            size = getattr(loader, "sentences_per_epoch", self._full_rate_at)
        else:
            size = dist_reduce_sum(sum(1 for _ in loader.iter_instances()))
        scale = min(size / self._full_rate_at, 1) ** 0.5
        exempt = {p for name, p in trainer.model.named_parameters() if self._exempt.search(name)}
        scheduler.base_values = [
            group["initial_lr"] * (1 if exempt.issuperset(group["params"]) else scale)
            for group in trainer.optimizer.param_groups
        ]
