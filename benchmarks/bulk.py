"""What Ray adds to plain `predict`: `python -m benchmarks.bulk`."""

import argparse
import tempfile
from itertools import cycle, islice
from pathlib import Path

from benchmarks.common import report, report_hardware, run_python
from benchmarks.prose import as_prose
from fsrl_plugins.formats.framenet import read_framenet


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--archive", default="frames-en")
    parser.add_argument("--files", type=int, default=4)
    parser.add_argument("--lines", type=int, default=1339, help="in each file")
    args = parser.parse_args()
    report_hardware()
    prose = (as_prose(sentence).text + "\n" for sentence in read_framenet("framenet_v17#test"))
    text = "".join(islice(cycle(prose), args.lines))
    with tempfile.TemporaryDirectory() as folder:
        whole, *parts = (Path(folder, f"{number}.txt") for number in range(1 + args.files))
        whole.write_text(text * args.files, encoding="utf-8")
        for part in parts:
            part.write_text(text, encoding="utf-8")
        plain, _ = run_python("-m", "allennlp", "predict", args.archive, whole)
        output = ("--output-dir", Path(folder, "output"))
        bulk, _ = run_python("-m", "allennlp", "predict-bulk", args.archive, *parts, *output)
    report(f"predict, {args.files * args.lines:,} sentences", plain, "s")
    report("predict-bulk takes", bulk / plain, "x")
    report("predict-bulk adds", bulk - plain, "s")


if __name__ == "__main__":
    main()
