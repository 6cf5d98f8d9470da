import argparse
import json
import logging
import os
from collections.abc import Iterator
from pathlib import Path

from allennlp.commands import Subcommand
from allennlp.common import Tqdm
from allennlp.models.archival import CONFIG_NAME, get_weights_path

from fsrl_plugins.annotations import Task
from fsrl_plugins.archive import unpacked
from fsrl_plugins.bulk.receipts import digest
from fsrl_plugins.commands.common import NewCommand, add_text_options, add_workers
from fsrl_plugins.commands.predict_bulk import files_in
from fsrl_plugins.distillation.held_out import dev_and_test, teachers_sets
from fsrl_plugins.distillation.labelling import label_the_rest, write_labels
from fsrl_plugins.distillation.labels_folder import LABELS, STORE, TeacherNote, claim
from fsrl_plugins.distillation.store import open_store
from fsrl_plugins.distillation.text_to_label import TextToLabel
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.any_sentences import held_out_in
from fsrl_plugins.formats.conll import split_pair
from fsrl_plugins.formats.framenet import split_path
from fsrl_plugins.models import OnePassParser
from fsrl_plugins.predictors import FramePredictor
from fsrl_plugins.predictors.loading import load_folder
from fsrl_plugins.predictors.workers import worker_count
from fsrl_plugins.text.overlap import Overlap

logger = logging.getLogger(__name__)


@Subcommand.register("label")
class Label(NewCommand):
    """Have a teacher label plain text, for a student to train on. A rerun does what is left."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("teacher", help="a one-pass parser's archive, frames-en or propbank-en")
        parser.add_argument("inputs", nargs="+", help="files, folders of them, or corpus paths")
        parser.add_argument("--output-dir", type=Path, required=True, help="gets the labels")
        parser.add_argument(
            "--held-out",
            nargs="+",
            action="extend",
            default=[],
            help="more data that no sentence may overlap, beside the teacher's dev and test sets",
        )
        parser.add_argument(
            "--task", choices=[Task.FRAMES.value, Task.PROPBANK.value], help="for a teacher of both"
        )
        parser.add_argument(
            "--cuda-device", type=int, help="-1 is the CPU (default = a GPU, if any)"
        )
        add_workers(parser)
        add_text_options(parser)

    def run(self, args: argparse.Namespace) -> None:
        paths = list(_paths(args.inputs, args.output_dir))
        variables = dev_and_test(os.environ.get("FSRL_DEV"), os.environ.get("FSRL_TEST"))
        named = list(_paths([*variables, *args.held_out], args.output_dir))
        with unpacked(args.teacher) as folder:
            teacher = _load(folder, args)
            task, language = teacher.reader.tasks[0], teacher.reader.language
            devs, own = teachers_sets(json.loads((folder / CONFIG_NAME).read_bytes()), task)
            held_out = _readable(own, language) | {p: held_out_in(p, language) for p in named}
            dev = next(filter(held_out.__contains__, devs), None)
            identity = " ".join(map(digest, (Path(get_weights_path(folder)), folder / CONFIG_NAME)))
            claim(args.output_dir, TeacherNote(identity, task, language, dev), folder)

        if not held_out:
            logger.warning("no dev or test set was found, so none is held out; see --held-out")
        overlap = Overlap(words for each in held_out.values() for words in each)
        text = TextToLabel(task, language, overlap, args.unit, args.column)
        with open_store(args.output_dir / STORE) as store:
            lines = text.lines(paths)
            store.set_sentences(Tqdm.tqdm(lines, unit=" sentences read", delay=1, leave=False))
            if not (kept := store.count()):
                cause = f"no sentence to label: {text.read:,} read, {text.dropped:,} held out"
                raise InputError("\n".join([*text.errors, cause]))
            counts = {
                "sentences_read": text.read,
                "dropped_as_held_out": text.dropped,
                "dropped_as_repeats": text.read - text.dropped - kept,
                "labelled": kept,
                "labelled_before": kept - store.count(unlabelled=True),
            }
            workers = worker_count(args.workers, on_cpu=teacher.cuda_device < 0)
            label_the_rest(store, teacher, workers)
            write_labels(store, args.output_dir / LABELS)
        print(json.dumps(counts | {"held_out": list(held_out)}, indent=2))
        if text.errors:
            raise InputError("\n".join(["the labels are written, without these:", *text.errors]))


def _paths(inputs: list[str], outputs: Path) -> Iterator[str]:
    for path in inputs:
        if Path(path).is_dir():
            files = files_in(Path(path), outputs)
            yield from (str(f) for f in files if not f.resolve().is_relative_to(outputs.resolve()))
        elif Path(path).exists() or split_path(path) or split_pair(path):
            yield path
        else:
            raise InputError("no such file or folder", path)


def _load(folder: Path, args: argparse.Namespace) -> FramePredictor:
    archive = load_folder(folder, args.cuda_device)
    if not isinstance(archive.model, OnePassParser):
        cause = "a teacher is a one-pass parser, which finds its own targets and spans"
        raise InputError(cause, args.teacher)
    reader = archive.validation_dataset_reader
    return FramePredictor(archive.model, reader, tasks=[args.task or reader.tasks[0]])


def _readable(paths: list[str], language: str) -> dict[str, list[list[str]]]:
    """A teacher that was trained elsewhere names data that need not be here."""
    found = {}
    for path in paths:
        try:
            found[path] = held_out_in(path, language)
        except InputError as error:
            logger.warning("not held out (--held-out can name a copy): %s", error)
    return found
