import torch
from allennlp.training.learning_rate_schedulers import LearningRateScheduler, LinearWithWarmup


@LearningRateScheduler.register("warm_up_then_decay")
class WarmUpThenDecay(LinearWithWarmup):
    """
    `linear_with_warmup`, with the warm-up as a share of the run, whatever the data's size.

    Registered as a `LearningRateScheduler` with name "warm_up_then_decay".

    # Parameters

    share : `float`, optional (default = `0.05`)
    """

    def __init__(
        self,
        optimizer: torch.optim.Optimizer,
        num_epochs: int,
        num_steps_per_epoch: int,
        share: float = 0.05,
    ) -> None:
        steps = int(share * num_epochs * (num_steps_per_epoch or 0))
        super().__init__(optimizer, num_epochs, num_steps_per_epoch, warmup_steps=steps)
