"""
The shipped model through each interface, against `stream`: `python -m benchmarks.interfaces TEXT`.
TEXT has a sentence on each line.
"""

import argparse
import csv
import json
import statistics
import tempfile
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import spacy
import torch
from more_itertools import chunked, divide

import fsrl_plugins
from benchmarks.common import add_device, report, report_hardware, run_python, seconds

PARTS = ("start-up", "python", "commands", "sharing", "bulk", "products")


class Benchmark:
    def __init__(self, texts: list[str], cuda_device: int, folder: Path) -> None:
        self.texts, self.device, self.folder = texts, cuda_device, folder
        self.parser = fsrl_plugins.load("frames-en", cuda_device)
        self.one, self.lines = self.file("one.txt", texts[:1]), self.file("lines.txt", texts)

    def file(self, name: str, lines: list[str]) -> Path:
        (path := self.folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
        return path

    def predict(self, *arguments: object, model: str = "frames-en") -> tuple[float, float]:
        device = "--cuda-device", self.device
        return run_python("-m", "allennlp", "predict", model, *arguments, *device)

    def stream(self) -> float:
        return seconds(lambda: list(map(self.parser.dump_line, self.parser.stream(self.texts))))

    def start_up(self) -> None:
        parses = self.folder / "one.jsonl"
        predict = "predict", "frames-en", self.one, "--output-file", parses
        commands = [
            predict,
            ("show", parses),
            ("score", parses, parses),
            ("frames", "sell"),
            ("-h",),
        ]
        runs = [("-c", "import torch"), *(("-m", "allennlp", *each) for each in commands)]
        rounds = [[run_python(*run)[0] for run in runs] for _ in range(3)]
        bare, *times = map(min, zip(*rounds, strict=True))
        report("import torch", bare, "s")
        for command, time in zip(commands, times, strict=True):
            report(f"allennlp {command[0]}, against that", time / bare, "x the time")

    def python(self) -> None:
        nlp = spacy.blank("en")
        nlp.add_pipe("fsrl", config={"cuda_device": self.device})
        self.stream(), nlp("A first call packs the weights.")
        plain = self.stream()
        report("stream", len(self.texts) / plain, "sentences/s")
        for name, work in {
            "parse, of them all as one text": lambda: self.parser.parse(" ".join(self.texts)),
            "to_rows": lambda: list(fsrl_plugins.to_rows(self.parser.stream(self.texts))),
            "spaCy's pipe": lambda: list(nlp.pipe(self.texts)),
        }.items():
            report(f"{name}, against stream", plain / seconds(work), "x")
        latencies = [seconds(lambda text=text: self.parser.parse(text)) for text in self.texts[:99]]
        report("parse, of one sentence, median", 1000 * statistics.median(latencies), "ms")

    def commands(self) -> None:
        paragraphs = [" ".join(some) for some in chunked(self.texts, 6)]
        book = self.file("book.txt", [textwrap.fill(each, 72) + "\n" for each in paragraphs])
        records = self.file("records.jsonl", [json.dumps({"text": each}) for each in self.texts])
        with (table := self.folder / "table.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("id", "body"), *enumerate(self.texts)])
        self.stream()
        plain, start_up = self.stream(), min(self.predict(self.one)[0] for _ in range(2))
        for name, arguments in {
            "lines of text": [self.lines],
            "JSON Lines": [records],
            "a hard-wrapped book": [book],
            "the book as one text": [book, "--unit", "file"],
            "CSV to CSV": [table, "--output-format", "csv"],
        }.items():
            time, peak = self.predict(*arguments)
            report(
                f"predict, {name}, after start-up, against stream", plain / (time - start_up), "x"
            )
            report("  peak memory", peak, "GB")

    def sharing(self) -> None:
        alone, _ = self.predict(self.lines)
        with ThreadPoolExecutor() as pool:
            both = seconds(lambda: list(pool.map(self.predict, [self.lines] * 2)))
        report("Two of predict at once, against one", both / alone, "x the time")

    def bulk(self) -> None:
        parts = [self.file(f"{i}.txt", list(some)) for i, some in enumerate(divide(4, self.texts))]
        output = "--output-dir", self.folder / "output"
        time, _ = run_python("-m", "allennlp", "predict-bulk", "frames-en", *parts, *output)
        report(
            "predict-bulk on a local Ray adds to predict", time - self.predict(self.lines)[0], "s"
        )

    def products(self) -> None:
        """On one thread, where the profiler sees all the work."""
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        with torch.profiler.profile() as profile:
            whole = self.stream()
        torch.set_num_threads(threads)
        events = [each for each in profile.key_averages() if "qlinear_pointwise" in each.key]
        report("In int8 products", sum(each.cpu_time_total for each in events) / whole / 1e4, "%")


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("text", type=Path)
    arguments.add_argument("--parts", choices=PARTS, nargs="+", default=PARTS)
    add_device(arguments)
    args = arguments.parse_args()
    report_hardware(args.cuda_device)
    texts = args.text.read_text(encoding="utf-8").splitlines()
    with tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(texts, args.cuda_device, Path(folder))
        for part in args.parts:
            getattr(benchmark, part.replace("-", "_"))()


if __name__ == "__main__":
    main()
