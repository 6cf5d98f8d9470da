"""
The CRF's speed and memory: `python -m benchmarks.crf`.

It takes its data and encoder from FSRL_TRAIN and FSRL_ENCODER, as crf_fn17 does.
"""

import argparse
import copy
import random

import torch
from allennlp.data import BatchSampler, DatasetReader, Instance, Vocabulary
from allennlp.models import Model
from more_itertools import chunked
from transformers import AutoModel

from benchmarks.common import (
    collate,
    config,
    report,
    report_hardware,
    run_python,
    seconds,
    train_on,
)
from fsrl_plugins.modules.crf.span_crf import SpanCrf
from fsrl_plugins.modules.frame_encoder import EncodedTargets
from fsrl_plugins.predictors import FramePredictor
from fsrl_plugins.training import ReleaseMemory
from tests.literal.crf import LiteralCrf


def crf_step(crf: torch.nn.Module, words: int, roles: int, batch: int = 16) -> None:
    def vectors(count: int) -> tuple[torch.Tensor, torch.Tensor]:
        return torch.ones(batch, count, 768).uniform_().requires_grad_(), torch.ones(
            batch, count
        ) > 0

    distribution = crf(EncodedTargets(*vectors(1 + words), *vectors(roles)))
    distribution.log_prob(torch.ones(batch, roles, 2, dtype=torch.long)).sum().backward()


def against_the_literal_crf() -> None:
    crf = SpanCrf(768)
    fast = seconds(lambda: crf_step(crf, 40, 10), repeats=10)
    slow = seconds(lambda: crf_step(LiteralCrf(crf), 40, 10), repeats=2)
    report("CRF forward and backward, against the literal CRF", slow / fast, "x")

    def megabytes_kept(words: int, roles: int) -> float:
        weights = {parameter.data_ptr() for parameter in crf.parameters()}
        kept = {}

        def count(tensor: torch.Tensor) -> torch.Tensor:
            kept[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
            return tensor

        with torch.autograd.graph.saved_tensors_hooks(count, lambda tensor: tensor):
            crf_step(crf, words, roles)
        return sum(size for address, size in kept.items() if address not in weights) / 1e6

    for words, roles in ((40, 10), (80, 20), (160, 40)):
        report(
            f"CRF activations, {words} words and {roles} roles", megabytes_kept(words, roles), "MB"
        )


class Setup:
    def __init__(self) -> None:
        self.params = config("crf_fn17")
        self.reader = DatasetReader.from_params(self.params["dataset_reader"])
        self.instances = list(self.reader.read(self.params["train_data_path"]))
        self.sampler = BatchSampler.from_params(self.params["data_loader"]["batch_sampler"])
        self.model = Model.from_params(self.params["model"].duplicate(), vocab=Vocabulary())
        self.optimizer = torch.optim.AdamW(self.model.parameters(), 0, fused=True)

    def steps(self, instances: list[Instance]) -> list:
        return list(chunked(collate(instances, self.sampler.get_batch_indices(instances)), 2))


def against_first_order(setup: Setup) -> None:
    batches = list(setup.sampler.get_batch_indices(setup.instances))[:6]
    first_order = copy.deepcopy(setup.model)
    first_order.crf.full_factor = None
    arms = [
        (setup.model, setup.optimizer),
        (first_order, torch.optim.AdamW(first_order.parameters(), 0, fused=True)),
    ]
    totals = [0.0, 0.0]
    for step in chunked(collate(setup.instances, batches), 2):
        for index, arm in enumerate(arms):
            totals[index] += seconds(lambda: train_on(*arm, [step]), repeats=2)  # noqa: B023
    report(
        "Arbitrary order adds to a first-order training step",
        100 * (totals[0] / totals[1] - 1),
        "%",
    )


def against_the_recipe(setup: Setup, targets: int) -> None:
    sample = random.sample(setup.instances, targets)
    predictor = FramePredictor(setup.model, setup.reader)
    training = seconds(lambda: train_on(setup.model, setup.optimizer, setup.steps(sample)))
    setup.model.eval()
    prediction = seconds(lambda: predictor.predict_batch_instance(sample))
    report("Training", targets / training, "targets/s")
    report("Prediction", targets / prediction, "targets/s")

    recipe = copy.deepcopy(setup.model)
    name = setup.params["model"]["encoder"]["transformer"]["pretrained_file"]
    recipe.encoder.transformer.model = AutoModel.from_pretrained(name, dtype=torch.float32)
    recipe.encoder.transformer.precision = "fp32"
    optimizer = torch.optim.AdamW(recipe.parameters(), 0)
    batches = collate(sample, chunked(range(targets), 32))

    @torch.inference_mode()
    def predict() -> None:
        for batch in batches:
            recipe.eval()(**batch)

    for label, crf in (
        ("the recipe with our CRF", recipe.crf),
        ("the recipe", LiteralCrf(recipe.crf)),
    ):
        recipe.crf = crf
        slow = seconds(lambda: train_on(recipe, optimizer, chunked(batches, 1)))
        report(f"Training, against {label}", slow / training, "x")
        report(f"Prediction, against {label}", seconds(predict) / prediction, "x")


def train_on_the_costliest_batches() -> None:
    setup = Setup()
    lengths = [len(instance["inputs"]) for instance in setup.instances]
    batches = sorted(
        setup.sampler.get_batch_indices(setup.instances),
        # Attention's share grows with the square of the length.
        key=lambda batch: len(batch) * lengths[batch[-1]] * (400 + lengths[batch[-1]]),
    )
    # Ordinary steps come first, to wear the heap as a run does.
    release = ReleaseMemory("")
    release.on_start()
    for step in chunked([*random.Random(0).sample(batches, 8), *batches[-2:]], 2):
        train_on(setup.model, setup.optimizer, [collate(setup.instances, step)])
        release.on_batch()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--targets", type=int, default=96, help="the sample for the recipe")
    parser.add_argument("--memory-encoder", default="google-bert/bert-base-uncased")
    args = parser.parse_args()
    random.seed(0)
    report_hardware()
    # First, since a child's peak counts this process's size when it was forked.
    code = "import benchmarks.crf; benchmarks.crf.train_on_the_costliest_batches()"
    _, peak = run_python("-c", code, FSRL_ENCODER=args.memory_encoder)
    report(f"Peak memory, training {args.memory_encoder}", peak, "GB")
    against_the_literal_crf()
    setup = Setup()
    against_first_order(setup)
    against_the_recipe(setup, args.targets)


if __name__ == "__main__":
    main()
