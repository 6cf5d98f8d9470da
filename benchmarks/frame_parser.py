"""The one-pass parser's speed and memory: `python -m benchmarks.frame_parser ARCHIVE`."""

import argparse
import random
import statistics
import tempfile
from itertools import cycle, islice
from pathlib import Path

import torch
from more_itertools import chunked
from transformers import AutoModel

import fsrl_plugins
from benchmarks.common import collate, report, report_hardware, run_python, seconds, train_on
from benchmarks.peer import BERT, SrlBertPeer
from benchmarks.prose import as_prose
from fsrl_plugins.dataset_readers import LengthSampler
from fsrl_plugins.formats.framenet import read_framenet
from fsrl_plugins.modules.hardware import autocast
from fsrl_plugins.modules.int8 import use_int8
from fsrl_plugins.predictors.lanes import lanes

PARTS = ("peers", "encoder", "start-up", "command", "training")


class Benchmark:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.parser = fsrl_plugins.load(args.archive, cuda_device=-1)
        self.sentences = list(read_framenet(f"{args.release}#test"))[:: args.every]
        self.prose = [as_prose(sentence).text for sentence in self.sentences]
        self.targets = sum(len(sentence.frames) for sentence in self.sentences)
        self.parser.parse("A first call packs the weights.")
        self.from_text = self.time_text(self.parser)
        found = sum(len(parse["frames"]) for parse in self.parser.stream(self.prose[:200]))
        self.found_in_a_sentence = found / len(self.prose[:200])
        report("Raw text to JSON", len(self.prose) / self.from_text, "sentences/s")

    def time_text(self, parser) -> float:
        return seconds(lambda: list(map(parser.dump_line, parser.stream(self.prose))))

    def batches(self, sentences, sampler, labelled=False) -> list[dict]:
        reader = self.parser.reader
        instances = [one for s in sentences for one in reader.sentence_to_instances(s, labelled)]
        return collate(instances, sampler.get_batch_indices(instances))

    def peers(self) -> None:
        peer = SrlBertPeer(self.sentences, self.args.peer_batches)
        slow, self.bare_passes = peer.seconds, self.targets / peer.encoder_seconds
        report("srl_bert", self.targets / slow, "targets/s")
        report("One bare fp32 bert-base pass for each target", self.bare_passes, "targets/s")

        plain = {"model.int8": False, "model.encoder.transformer.precision": "fp32"}
        for name, parser in (
            ("default precision", self.parser),
            ("fp32", fsrl_plugins.load(self.args.archive, -1, plain)),
        ):
            fast = seconds(lambda parser=parser: list(parser.label(self.sentences)))
            report(f"Given targets and frames, {name}", self.targets / fast, "targets/s")
            report("  against srl_bert", slow / fast, "x")

    def encoder(self) -> None:
        reader = self.parser.reader
        sampler = LengthSampler(reader.prediction_batch_size, reader.prediction_max_tokens)
        batches = self.batches(self.sentences, sampler)
        bare = AutoModel.from_pretrained(self.args.encoder, add_pooling_layer=False).eval()
        for name in ("fp32", "int8"):
            encode = torch.inference_mode()(lambda batch: len(_encode(bare, batch)))
            with lanes(on_cpu=True) as run:
                time = seconds(lambda encode=encode, run=run: list(run(encode, batches)))
            report(
                f"Raw text to JSON, against the bare encoder in {name}", time / self.from_text, "x"
            )
            use_int8(bare)
        latencies = [seconds(lambda text=text: self.parser.parse(text)) for text in self.prose[:50]]
        report("One sentence, median", 1000 * statistics.median(latencies), "ms")

    def start_up(self) -> None:
        script = (
            "from transformers import AutoModel, AutoTokenizer;"
            f"AutoTokenizer.from_pretrained({self.args.encoder!r});"
            f"AutoModel.from_pretrained({self.args.encoder!r})"
        )
        plain = min(run_python("-c", script, HF_HUB_OFFLINE="1")[0] for _ in range(2))
        ours = min(self.predict(1)[0] for _ in range(2))
        report("Start-up and one sentence", ours, "s")
        report("  against loading the encoder with transformers", ours / plain, "x")

    def command(self) -> None:
        for count in self.args.lines:
            time, peak = self.predict(count)
            name = f"allennlp predict, {count:,} sentences"
            report(f"{name}, with start-up", count / time, "sentences/s")
            report(
                "  against the in-process speed", count / time * self.from_text / len(self.prose)
            )
            if hasattr(self, "bare_passes"):
                found = count * self.found_in_a_sentence / time
                report("  targets found, against bare passes", found / self.bare_passes, "x")
            report("  peak memory", peak, "GB")

    def predict(self, count: int) -> tuple[float, float]:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "input.txt")
            path.write_text("\n".join(islice(cycle(self.prose), count)), encoding="utf-8")
            return run_python("-m", "allennlp", "predict", self.args.archive, path)

    def training(self) -> None:
        """Every layer trains here, in the same precision, and the bare encoder has no optimizer."""
        sentences = list(read_framenet(f"{self.args.release}#train"))
        batches = random.sample(self.batches(sentences, LengthSampler(32, 352), labelled=True), 8)
        bare = AutoModel.from_pretrained(self.args.encoder, add_pooling_layer=False).train()
        encode = autocast(torch.device("cpu"), "auto")(_encode)
        slow = seconds(lambda: [encode(bare, batch).sum().backward() for batch in batches], 2)
        model = self.parser._model
        optimizer = torch.optim.AdamW(model.parameters(), 0, fused=True)
        ours = seconds(lambda: train_on(model, optimizer, chunked(batches, 1)), 2)
        report("Training, against the bare encoder's forward and backward", ours / slow, "x time")


def _encode(encoder, batch: dict) -> torch.Tensor:
    pieces = batch["inputs"]["pieces"]
    return encoder(pieces.clamp(min=0), attention_mask=pieces >= 0).last_hidden_state


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive")
    parser.add_argument("--encoder", default=BERT, help="the one that the archive was trained from")
    parser.add_argument("--release", default="framenet_v17")
    parser.add_argument("--every", type=int, default=1, help="take every nth test sentence")
    parser.add_argument("--peer-batches", type=int, default=12, help="of 32 targets, for srl_bert")
    parser.add_argument("--lines", type=int, nargs="+", default=[10_000], help="for the command")
    parser.add_argument("--parts", choices=PARTS, nargs="+", default=PARTS)
    args = parser.parse_args()
    random.seed(0)
    report_hardware()
    benchmark = Benchmark(args)
    for part in args.parts:
        getattr(benchmark, part.replace("-", "_"))()


if __name__ == "__main__":
    main()
