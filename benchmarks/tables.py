"""
Reruns a table of docs/results.md: `python -m benchmarks.tables frames`. A run that has an archive
is only scored, and a stopped one resumes. With no table named, it rebuilds them from docs/runs/.
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
PAGE, RECORDS = ROOT / "docs/results.md", ROOT / "docs/runs"


class Run(NamedTuple):
    """One with no label is only a step to a later one."""

    name: str
    config: str
    label: str = ""
    shrunk: bool = False


class Table(NamedTuple):
    data: str
    columns: dict[str, str]
    runs: list[Run]


TABLES = {
    "frames": Table(
        "framenet_v17#{split}",
        {
            "weighted_f1": "Weighted F1",
            "f1": "F1",
            "target_f1": "Target F1",
            "frame_accuracy": "Frame accuracy",
            "given_targets_f1": "F1, given targets",
            "end_to_end_f1": "F1, end to end",
        },
        [
            Run("frames_en_pretrain", "frame_parser/frames_en_pretrain"),
            Run("frames_en", "frame_parser/frames_en", "`frames-en`", shrunk=True),
            Run("frame_parser_fn17", "frame_parser_fn17", "bert-base"),
            Run("best_pretrain", "frame_parser/best_pretrain"),
            Run("best", "frame_parser/best", "roberta-base, with exemplars"),
        ],
    ),
}


def allennlp(*arguments: object) -> str:
    command = [sys.executable, "-m", "allennlp", *map(str, arguments)]
    return subprocess.check_output(command, text=True)


def rerun(table: Table, run: Run) -> None:
    folder = Path("runs", run.name)
    archive = folder / "model.tar.gz"
    if not (archive.exists() and (folder / "metrics.json").exists()):
        config = ROOT / "training_configs" / f"{run.config}.jsonnet"
        resume = ["--recover"] if folder.exists() else []
        allennlp("train", config, "-s", folder, *resume)
    if run.shrunk:
        allennlp("shrink", archive, archive := folder / "shrunk.tar.gz")
    config = json.loads((folder / "config.json").read_text())
    for key in ("train_data_path", "validation_data_path"):
        config[key] = Path(config[key]).name
    record = {"config": config}
    for split in ("dev", "test") if run.label else ():
        record[split] = json.loads(allennlp("evaluate", archive, table.data.format(split=split)))
    (RECORDS / f"{run.name}.json").write_text(json.dumps(record, indent=1) + "\n")


def markdown(table: Table) -> str:
    def cell(key: str, scores: dict[str, float]) -> str:
        return f"{100 * scores[key]:.1f}" if key in scores else ""

    rows = [["Model", "Set", *table.columns.values()], ["---"] * (2 + len(table.columns))]
    for run in (run for run in table.runs if run.label):
        record = json.loads((RECORDS / f"{run.name}.json").read_text())
        for label, split in ((run.label, "dev"), ("", "test")):
            rows.append([label, split, *(cell(key, record[split]) for key in table.columns)])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def rebuilt(page: str) -> str:
    return re.sub(
        r"(<!-- table: (\w+) -->\n)(\|.*\n)*", lambda m: m[1] + markdown(TABLES[m[2]]), page
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", nargs="?", choices=TABLES)
    parser.add_argument("--only", nargs="+", help="the names of some of its runs")
    args = parser.parse_args()
    for run in TABLES[args.table].runs if args.table else ():
        if args.only is None or run.name in args.only:
            rerun(TABLES[args.table], run)
    PAGE.write_text(rebuilt(PAGE.read_text(encoding="utf-8")), encoding="utf-8")


if __name__ == "__main__":
    main()
