import argparse
from pathlib import Path

from allennlp.commands import Subcommand

from fsrl_plugins.bulk.job import Options, predict_files
from fsrl_plugins.commands.common import NewCommand, add_parsing_options, filter_settings, positive
from fsrl_plugins.errors import InputError


@Subcommand.register("predict-bulk")
class PredictBulk(NewCommand):
    """Predict for many files at once, on Ray. A rerun skips the files that are done."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("archive", help="a model archive, frames-en or propbank-en")
        parser.add_argument("inputs", type=Path, nargs="+", help="files, or folders of them")
        parser.add_argument("--output-dir", type=Path, required=True, help="gets a file for each")
        parser.add_argument("--output-format", choices=["jsonl", "csv", "parquet"], default="jsonl")
        parser.add_argument("--workers", type=positive, help="at most one for each core")
        parser.add_argument("--address", help="of a Ray cluster (default = start a local Ray)")
        add_parsing_options(parser)

    def run(self, args: argparse.Namespace) -> None:
        files = [file for path in args.inputs for file in files_in(path, args.output_dir)]
        options = Options(
            args.tasks, args.unit, args.include_package, args.column, filter_settings(args)
        )
        cluster = args.workers, args.address
        if errors := predict_files(
            args.archive, files, args.output_dir, options, args.output_format, *cluster
        ):
            raise InputError("\n".join(errors))


def files_in(path: Path, outputs: Path) -> list[Path]:
    found = [path] if path.is_file() else sorted(path.rglob("*"))
    files = [
        file
        for file in found
        if file.is_file()
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
        and file.resolve().parent != outputs.resolve()
    ]
    if not files:
        raise InputError("has no input file outside the output folder", str(path))
    return files
