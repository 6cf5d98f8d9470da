from pathlib import Path

import torch
from allennlp.training import Checkpointer, Trainer

from fsrl_plugins.formats.files import staged


@Checkpointer.register("atomic")
class AtomicCheckpointer(Checkpointer):
    """
    A checkpoint is there whole or not at all, whenever the run is killed or the disk fills.

    Registered as a `Checkpointer` with name "atomic". It has the default's parameters.
    """

    def save_checkpoint(self, trainer: Trainer) -> None:
        checkpoint = trainer.get_checkpoint_state()
        if checkpoint is not None:
            state = checkpoint.trainer_state
            moment = state["epochs_completed"], state["batches_in_epoch_completed"]
            # Recovery looks for the model's file, so that comes last.
            save_whole(state, Path(self._training_state_path(*moment)))
            save_whole(checkpoint.model_state, Path(self._model_state_path(*moment)))
        # It finds both files written, and only removes older checkpoints.
        super().save_checkpoint(trainer)


def save_whole(state: object, path: Path) -> None:
    # Through a Python file, the error of a full disk has an OSError among its causes.
    with staged(path) as partial, partial.open("wb") as stream:
        torch.save(state, stream)
