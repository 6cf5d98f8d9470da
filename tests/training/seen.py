"""A package for `--include-package`: it notes the sentences that each process trains on."""

from pathlib import Path

from allennlp.training.callbacks import TrainerCallback


@TrainerCallback.register("test_seen")
class Seen(TrainerCallback):
    def on_batch(self, trainer, batch_inputs, *_, is_training, **kwargs):
        for batch in batch_inputs if is_training else ():
            sentences = batch.get("sentence") or [window.sentence for window in batch["window"]]
            with Path(self.serialization_dir, f"seen{trainer._rank}").open("a") as notes:
                notes.writelines(f"{sentence.place}\n" for sentence in sentences)
