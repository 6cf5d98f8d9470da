"""Has a teacher label what a store lacks, and writes all of its labels out."""

import gzip
from functools import partial
from pathlib import Path

from allennlp.common import Tqdm

from fsrl_plugins.distillation.store import Row, Store
from fsrl_plugins.formats import jsonl
from fsrl_plugins.formats.files import staged
from fsrl_plugins.formats.records import parse_record
from fsrl_plugins.predictors import FramePredictor
from fsrl_plugins.predictors.workers import map_in_workers
from fsrl_plugins.training.partial_labels import Labeller


def _labelled(teacher: FramePredictor, rows: list[Row]) -> list[Row]:
    records = [jsonl.load_line(line) for _, line in rows]
    sentences = [parse_record(record)[0] for record in records]
    found = teacher.label(one.with_frames(None) for one in sentences)
    labeller = Labeller(teacher, teacher.reader.tasks[0])
    whole = map(labeller.completed, sentences, (list(one.frames or ()) for one in found))
    return [
        (key, jsonl.dump_line(jsonl.with_frames(record, [sentence])))
        for (key, _), record, sentence in zip(rows, records, whole, strict=True)
    ]


def label_the_rest(store: Store, teacher: FramePredictor, workers: int) -> None:
    # A kill costs one part, which is about ten batches.
    parts = store.unlabelled(teacher.tokens_in_a_batch // 2)
    work = partial(_labelled, teacher)
    results = map_in_workers(work, parts, workers) if workers else map(work, parts)
    total = store.count(unlabelled=True)
    with Tqdm.tqdm(total=total, unit=" sentences", delay=1, leave=False) as progress:
        for rows in results:
            store.add_labels(rows)
            progress.update(len(rows))


def write_labels(store: Store, path: Path) -> None:
    for left_by_a_kill in path.parent.glob(f".{path.name}.*.partial"):
        left_by_a_kill.unlink()
    with staged(path) as file, gzip.open(file, "wb", compresslevel=3) as stream:
        stream.writelines(store.labels())
