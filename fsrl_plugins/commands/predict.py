import argparse
import json
import sys
from collections.abc import Iterable, Iterator

from allennlp.commands import Subcommand
from allennlp.commands import predict as upstream
from allennlp.common import Tqdm
from allennlp.common import logging as allennlp_logging
from allennlp.common.file_utils import cached_path
from allennlp.predictors import Predictor

from fsrl_plugins.annotations import Task
from fsrl_plugins.archive import unpacked
from fsrl_plugins.commands.common import (
    add_parsing_options,
    add_workers,
    command,
    default_to_gpu,
    discard_stdout,
    filter_settings,
    option,
    positive,
    refuse_to_overwrite,
    utf8_stdout,
)
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.conll import rewrite_conll
from fsrl_plugins.formats.data_paths import Format, format_of
from fsrl_plugins.formats.files import STANDARD_INPUT, replacing
from fsrl_plugins.formats.propbank import rewrite_propbank
from fsrl_plugins.predictors import FrameFilter, FramePredictor
from fsrl_plugins.predictors.file_predictions import FilePredictions
from fsrl_plugins.predictors.frames import GIVEN
from fsrl_plugins.predictors.loading import load_folder
from fsrl_plugins.predictors.workers import worker_count
from fsrl_plugins.settings import building


@Subcommand.register("predict", exist_ok=True)
class Predict(upstream.Predict):
    """AllenNLP's `predict`, which batches, survives bad lines and prints results alone."""

    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        subparser: argparse.ArgumentParser = super().add_subparser(parser)
        default_to_gpu(subparser)
        option(
            subparser, "input_file"
        ).help = "JSON Lines, plain text, a table, a corpus path, or - for standard input"
        size = option(subparser, "batch_size")
        size.type, size.default = positive, None
        size.help = "the most instances in a batch (default = what suits the model)"
        subparser.add_argument(
            "--output-format",
            choices=["jsonl", "csv", "conll", "allennlp"],
            default="jsonl",
            help="csv gives a row for each argument; conll writes a CoNLL or PropBank input back "
            "in its own layout; allennlp gives the words and verbs that srl_bert did",
        )
        subparser.add_argument(
            "--spacy-model",
            help="a spaCy pipeline, to tag and parse text for a model that needs it",
        )
        subparser.add_argument(
            "--given",
            choices=GIVEN,
            help="tell the model no more than this of the input's annotations (default = frames)",
        )
        add_workers(subparser)
        add_parsing_options(subparser)
        subparser.set_defaults(func=_predict)
        return subparser


@command
def _predict(args: argparse.Namespace) -> None:
    allennlp_logging.FILE_FRIENDLY_LOGGING = args.file_friendly_logging
    refuse_to_overwrite(args.output_file, args.input_file, args.archive_file, args.weights_file)
    if args.silent and not args.output_file:
        raise InputError("--silent needs --output-file, or there would be no output")
    if filter_settings(args) and args.output_format not in ("jsonl", "csv"):
        raise InputError("--verbs-only, --frames and --min-score are for JSON Lines or CSV output")
    predictor = _load(args)
    if not isinstance(predictor, FramePredictor):
        options = (args.batch_size or 1, not args.silent, args.use_dataset_reader)
        upstream._PredictManager(
            predictor, args.input_file, args.output_file, *options, args.multitask_head
        ).run()
        return

    path = str(cached_path(args.input_file)) if "://" in args.input_file else args.input_file
    keep = FrameFilter(
        **filter_settings(args), model=args.archive_file, tasks=predictor.reader.tasks
    )
    records = FilePredictions(
        predictor, path, args.use_dataset_reader, args.unit, args.column, keep
    )
    workers = worker_count(args.workers, on_cpu=args.cuda_device < 0)
    results = records.lines(args.output_format == "csv", workers)
    if args.output_format == "conll":
        results = _in_columns(predictor, path)
    results = Tqdm.tqdm(results, unit=" lines", delay=1, leave=False)
    if args.output_file is None:
        utf8_stdout().writelines(results)
    else:
        with replacing(args.output_file) as file:
            file.writelines(results if args.silent else _echoed(results))
    if records.failure is not None:
        raise records.failure


def _echoed(results: Iterable[str]) -> Iterator[str]:
    """Goes on when the reader of standard output, such as `head`, has gone."""
    stdout = utf8_stdout()
    for result in results:
        try:
            stdout.write(result)
        except BrokenPipeError:
            discard_stdout()
        yield result


def _in_columns(predictor: FramePredictor, path: str) -> Iterator[str]:
    tasks, kind = predictor.reader.tasks, format_of(path)
    if tasks == [Task.DEPENDENCY] and kind is Format.CONLL:
        rewrite = rewrite_conll
    elif tasks == [Task.PROPBANK] and kind is Format.PROPBANK:
        rewrite = rewrite_propbank
    else:
        needs = "needs CoNLL input for a dependency parser, or .gold_conll for PropBank spans"
        raise InputError(f"--output-format conll {needs}, in a file", path)
    return rewrite(path, predictor.label(predictor.reader.read_inputs(path)))


def _load(args: argparse.Namespace) -> Predictor:
    if args.input_file == STANDARD_INPUT and sys.stdin.isatty():
        args.batch_size = 1  # Answer each line as it is typed.
    try:
        options = dict(json.loads(args.predictor_args.strip() or "{}"))
    except (TypeError, ValueError) as error:
        raise InputError(f"not a JSON object: {error}", "--predictor-args") from None
    with unpacked(args.archive_file) as folder:
        archive = load_folder(folder, args.cuda_device, args.overrides, args.weights_file)
    if (args.predictor or archive.model.default_predictor) == "frames":
        flags = {name: vars(args)[name] for name in ("batch_size", "spacy_model", "given", "tasks")}
        flags["output_format"] = "allennlp" if args.output_format == "allennlp" else None
        options |= {name: value for name, value in flags.items() if value is not None}
    with building():
        return Predictor.from_archive(
            archive, args.predictor, args.dataset_reader_choice, extra_args=options
        )
