import argparse
import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Optional

from allennlp.commands import Subcommand
from allennlp.commands import evaluate as upstream
from allennlp.models.archival import CONFIG_NAME

from fsrl_plugins.archive import unpacked
from fsrl_plugins.commands.common import (
    command,
    default_to_gpu,
    option,
    positive,
    refuse_to_overwrite,
)
from fsrl_plugins.formats.files import replacing
from fsrl_plugins.modules.hardware import checked_device
from fsrl_plugins.settings import building, overridden


@Subcommand.register("evaluate", exist_ok=True)
class Evaluate(upstream.Evaluate):
    """AllenNLP's `evaluate`, which scores all of the data and prints the scores."""

    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        subparser: argparse.ArgumentParser = super().add_subparser(parser)
        default_to_gpu(subparser)
        option(subparser, "batch_size").type = positive
        subparser.set_defaults(func=_evaluate)
        return subparser


@command
def _evaluate(args: argparse.Namespace) -> None:
    # AllenNLP splits its paths at commas, to take several. A comma may also be part of one.
    first_file = args.input_file.rpartition("#")[0] or args.input_file
    is_one = "," not in args.input_file or any(map(os.path.exists, (args.input_file, first_file)))
    inputs = (args.archive_file, args.weights_file, args.input_file, *args.input_file.split(","))
    with ExitStack() as stack:
        for name in ("output_file", "predictions_output_file"):
            if (output := getattr(args, name)) is None:
                continue
            for path in [output] if is_one else output.split(","):
                refuse_to_overwrite(path, *inputs)
            if is_one and args.auto_names == "NONE":
                setattr(args, name, stack.enter_context(_stand_in(output)))
        if is_one and "," in args.input_file:
            args.input_file = json.dumps(args.input_file)
        folder = stack.enter_context(unpacked(args.archive_file))
        config = json.loads((folder / CONFIG_NAME).read_bytes())
        args.overrides = _for_evaluation(config, args.overrides, args.batch_size)
        args.archive_file, args.batch_size = folder, None
        checked_device(args.cuda_device)
        stack.enter_context(building())
        print(json.dumps(upstream.evaluate_from_args(args), indent=2))


@contextmanager
def _stand_in(output: str) -> Iterator[str]:
    """A path with no comma, whose content replaces `output` if all goes well."""
    with replacing(output) as stream, TemporaryDirectory() as folder:
        yield str(path := Path(folder, "output"))
        stream.write(path.read_text(encoding="utf-8"))


def _for_evaluation(
    config: dict[str, Any], overrides: str, batch_size: Optional[int]
) -> dict[str, Any]:
    """Drops the limits that were meant for training. The user's own overrides still count."""
    for reader in ("dataset_reader", "validation_dataset_reader"):
        if isinstance(config.get(reader), dict):
            config[reader].pop("max_instances", None)
    for name in ("data_loader", "validation_data_loader"):
        loader = config.get(name) or {}
        for limited in (loader, loader.get("batch_sampler") or {}):
            limited.pop("batches_per_epoch", None)
            limited.pop("drop_last", None)
        if (sampler := loader.get("batch_sampler") or {}).get("type") == "by_length":
            sampler.update(follow_device=batch_size is None, min_batches=1)
    config.setdefault("evaluation", {"type": "frames"})
    config = overridden(config, overrides)
    if batch_size is not None:
        loader = config.get("validation_data_loader") or config["data_loader"]
        if "batch_size" in (loader.get("batch_sampler") or {}):
            loader["batch_sampler"]["batch_size"] = batch_size
        else:
            loader.update(batch_sampler=None, batch_size=batch_size)
    return config
