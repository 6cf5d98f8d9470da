"""The transition parser's speed and memory: `python -m benchmarks.transition ARCHIVE DATA`."""

import argparse
import random
import tempfile
from functools import partial
from pathlib import Path

import numpy
import torch
from allennlp.data import Instance, allennlp_collate
from allennlp.models import Model
from more_itertools import chunked

import fsrl_plugins
from benchmarks.common import (
    add_device,
    collate,
    report,
    report_hardware,
    run_python,
    seconds,
    train_on,
)
from fsrl_plugins.dataset_readers import LengthSampler
from fsrl_plugins.formats.conll import read_conll
from fsrl_plugins.predictors.lanes import lanes
from tests.literal.parser import LiteralParser, encode


def literal_parser(model: Model, instance: Instance) -> LiteralParser:
    heads = instance["sentence"].metadata.syntax.heads
    tokens = allennlp_collate([instance])["inputs"]
    return LiteralParser(model.scorer, encode(model.encoder, tokens, heads), heads)


def steps_in(instances: list[Instance]) -> int:
    return sum(len(instance["labels"]) for instance in instances)


def through_the_command(archive: str, data: str, copies: int, cuda_device: int) -> None:
    tokens = sum(len(sentence.words) for sentence in read_conll(data))
    with tempfile.TemporaryDirectory() as folder:
        for size, count in ((1, 1), (1, copies), (32, copies)):
            path = Path(folder, "input.conllu")
            path.write_bytes(Path(data).read_bytes() * count)
            beam = f'{{"model.beam_size": {size}}}'
            options = "-o", beam, "--cuda-device", cuda_device
            time, peak = run_python("-m", "allennlp", "predict", archive, path, *options)
            name = f"allennlp predict, beam {size}, {count * tokens:,} tokens"
            report(f"{name}, with start-up", count * tokens / time, "tokens/s")
            report(f"{name}, peak memory", peak, "GB")


def in_process(archive: str, data: str, sample_size: int) -> None:
    predictor = fsrl_plugins.load(archive, cuda_device=-1)
    model, reader = predictor._model, predictor.reader
    instances = list(reader.read(data))
    unlabelled = [reader.text_to_instance(sentence) for sentence in reader.read_inputs(data)]
    for instance in instances + unlabelled:
        reader.apply_token_indexers(instance)
        instance.index_fields(model.vocab)
    tokens = sum(len(instance["inputs"]) for instance in unlabelled)
    sample = random.sample(instances, sample_size)
    # The literal parser runs on a sample, and its time is scaled by the number of actions.
    scale = steps_in(instances) / steps_in(sample)

    sampler = LengthSampler(reader.prediction_batch_size, reader.prediction_max_tokens)
    batches = collate(unlabelled, sampler.get_batch_indices(unlabelled))
    times, scores = {}, {}

    def decode(model: Model) -> None:
        with lanes(on_cpu=True) as run:
            outputs = list(run(torch.inference_mode()(lambda batch: model(**batch)), batches[::-1]))
        scores[model.beam_size] = numpy.concatenate([each["parse_score"] for each in outputs])

    in_fp32 = seconds(partial(decode, fsrl_plugins.load(archive, -1, {"model.int8": False})._model))
    for model.beam_size in (1, 32):
        times[model.beam_size] = seconds(partial(decode, model))
        report(f"Decoding, beam {model.beam_size}", tokens / times[model.beam_size], "tokens/s")
    report("Beam 32 costs, against greedy", times[32] / times[1], "x")
    report("Sentences where beam 32 scores higher", (scores[32] > scores[1] + 1e-3).sum())
    report("Sentences where beam 32 scores lower", (scores[32] < scores[1] - 1e-3).sum())
    with torch.inference_mode():
        slow = seconds(lambda: [literal_parser(model, one).decode() for one in sample])
    report("Greedy decoding, against the literal parser", slow * scale / times[1], "x")
    report("The same without int8", slow * scale / in_fp32, "x")

    def train_literally() -> None:
        for instance in sample:
            labels = instance["labels"].human_readable_repr()
            literal_parser(model, instance).loss(labels["actions"], labels["roles"]).backward()

    slow = seconds(train_literally)
    steps = chunked(collate(instances, LengthSampler(32, 512).get_batch_indices(instances)), 1)
    optimizer = torch.optim.AdamW(model.parameters(), 0, fused=True)
    fast = seconds(lambda: train_on(model, optimizer, steps))
    report("Training", sum(len(one["inputs"]) for one in instances) / fast, "tokens/s")
    report("Training, against the literal parser", slow * scale / fast, "x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive")
    parser.add_argument("data", help="a labelled CoNLL file")
    parser.add_argument("--sample", type=int, default=40, help="sentences for the literal parser")
    parser.add_argument("--copies", type=int, default=4, help="of the data, for the long input")
    add_device(parser)
    args = parser.parse_args()
    random.seed(0)
    report_hardware(args.cuda_device)
    through_the_command(args.archive, args.data, args.copies, args.cuda_device)
    if args.cuda_device < 0:  # The literal parser is for a CPU.
        in_process(args.archive, args.data, args.sample)


if __name__ == "__main__":
    main()
