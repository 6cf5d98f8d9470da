"""`propbank-en` beside `srl_bert`: `python -m benchmarks.propbank ewt.test.gold_conll`."""

import argparse
from dataclasses import replace

import fsrl_plugins
from benchmarks.common import add_device, report, report_hardware, seconds
from benchmarks.peer import SrlBertPeer
from fsrl_plugins.annotations import Sentence
from fsrl_plugins.formats.propbank import read_propbank

PLAIN = {"model.int8": False, "model.encoder.transformer.precision": "fp32"}


def with_verbs_alone(sentence: Sentence) -> Sentence:
    tags = dict(zip(sentence.words, sentence.syntax.tags or (), strict=False))
    verbs = (frame for frame in sentence.frames if tags.get(frame.target[0], "").startswith("V"))
    return replace(sentence, frames=tuple(verbs))


def main() -> None:
    """srl_bert is told the gold verbs. We start from the words, and label every predicate."""
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("spans")
    arguments.add_argument("--peer-batches", type=int, default=12)
    add_device(arguments)
    args = arguments.parse_args()
    report_hardware(args.cuda_device)
    sentences = list(read_propbank(args.spans))
    verbs = list(map(with_verbs_alone, sentences))
    slow = SrlBertPeer(verbs, args.peer_batches, args.cuda_device).seconds
    report("srl_bert", len(sentences) / slow, "sentences/s")
    records = [{"tokens": sentence.tokens} for sentence in sentences]
    for name, options in {
        "propbank-en, as words and verbs": {"output_format": "allennlp"},
        "The same in fp32": {"output_format": "allennlp", "overrides": PLAIN},
        "Frames alone": {"tasks": ["frames"]},
        "Both layers": {"tasks": ["frames", "propbank"]},
    }.items():
        parser = fsrl_plugins.load("propbank-en", args.cuda_device, **options)
        parser.parse("A first call packs the weights.")
        fast = seconds(lambda parser=parser: list(map(parser.dump_line, parser.stream(records))))
        report(name, len(sentences) / fast, "sentences/s")
        report("  against srl_bert", slow / fast, "x")


if __name__ == "__main__":
    main()
