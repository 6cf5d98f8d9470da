"""Shares files out among workers. An output appears only when whole, and then its receipt."""

import hashlib
import json
import logging
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Optional

import torch
from allennlp.common import Tqdm
from allennlp.common.util import import_module_and_submodules
from allennlp.models.archival import get_weights_path

from fsrl_plugins.archive import locate, shipped_task
from fsrl_plugins.bulk import receipts
from fsrl_plugins.bulk.cluster import connected
from fsrl_plugins.bulk.parquet import write_parquet
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.files import replacing, staged
from fsrl_plugins.logs import quieten
from fsrl_plugins.predictors import FrameFilter, load
from fsrl_plugins.predictors.file_predictions import FilePredictions
from fsrl_plugins.predictors.workers import MOST_WORKERS

logger = logging.getLogger(__name__)


class Options(NamedTuple):
    """What each worker is told."""

    tasks: Optional[list[str]] = None
    unit: Optional[str] = None
    packages: Sequence[str] = ()
    column: Optional[str] = None
    filters: Mapping[str, Any] = {}


class Worker:
    """Holds one model, and takes one file at a time."""

    def __init__(self, archive: str, options: Options, cuda_device: Optional[int] = None) -> None:
        quieten()
        if cuda_device is None:  # A worker has one core, whatever the command was given.
            torch.set_num_threads(1)
        for package in options.packages:
            import_module_and_submodules(package)
        self._predictor = load(archive, cuda_device, tasks=options.tasks)
        tasks = self._predictor.reader.tasks
        keep = FrameFilter(**options.filters, model=archive, tasks=tasks)
        self._settings: dict[str, Any] = {
            "unit": options.unit,
            "column": options.column,
            "keep": keep,
        }

    def __call__(self, job: dict[str, str]) -> dict[str, str]:
        output = Path(job["output"])
        try:
            source = receipts.digest(Path(job["input"]))
            receipts.remove(output)
            records = FilePredictions(self._predictor, job["input"], **self._settings)
            if output.suffix == ".parquet":
                with staged(output) as partial:
                    write_parquet(records, partial)
            else:
                with replacing(output) as stream:
                    stream.writelines(records.lines(as_csv=output.suffix == ".csv"))
            error = str(records.failure or "")
            receipts.write(output, source, error)
        except (InputError, OSError) as failure:
            error = str(failure)
        return {"error": error}


def predict_files(
    archive: str,
    files: Sequence[Path],
    folder: Path,
    options: Options,
    output_format: str = "jsonl",
    workers: Optional[int] = None,
    address: Optional[str] = None,
) -> list[str]:
    """Writes an output for each file that lacks one, and gives the faults of all the files."""
    model = locate(archive).resolve()
    if options.tasks is None and (task := shipped_task(archive)) is not None:
        options = options._replace(tasks=[task.value])
    outputs = {file.resolve(): _output_of(file.resolve(), folder, output_format) for file in files}
    done = {file: receipts.read(output, file) for file, output in outputs.items()}
    errors = [error for error in done.values() if error]
    # The largest go first, so that no worker is left with a long file at the end.
    waiting = sorted((f for f in outputs if done[f] is None), key=lambda f: -f.stat().st_size)
    if waiting:
        # Or each worker would fail in turn, and be restarted.
        Worker(str(model), options._replace(packages=()), cuda_device=-1)
    _claim(folder, model, options)
    logger.info("%d files to parse, and %d done before", len(waiting), len(outputs) - len(waiting))
    if not waiting:
        return sorted(errors)
    jobs = [{"input": str(file), "output": str(outputs[file])} for file in waiting]
    errors += _run(jobs, (str(model), options), workers, address)
    names = {outputs[file].name for file in waiting}
    for partial in folder.glob(".*.partial"):  # Of workers that were killed.
        if partial.name[1:].rsplit(".", 2)[0] in names:
            partial.unlink()
    return sorted(errors)


def _run(
    jobs: list[dict[str, str]], arguments: tuple, workers: Optional[int], address: Optional[str]
) -> list[str]:
    with connected(address) as ray:
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = context.print_on_execution_start = False
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        size, gpu_share = pool_for(ray.cluster_resources(), min(workers or len(jobs), len(jobs)))
        results = ray.data.from_items(jobs, override_num_blocks=len(jobs)).map(
            Worker,
            fn_constructor_args=arguments,
            compute=ray.data.ActorPoolStrategy(size=size, max_tasks_in_flight_per_actor=1),
            num_cpus=1,
            num_gpus=gpu_share,
        )
        rows = Tqdm.tqdm(results.iter_rows(), total=len(jobs), unit=" files", leave=False)
        return [row["error"] for row in rows if row["error"]]


def pool_for(resources: Mapping[str, float], most: int) -> tuple[int, float]:
    """How many workers, and each one's share of a GPU. One core cannot keep a GPU busy."""
    cores, gpus = max(int(resources.get("CPU", 0)), 1), int(resources.get("GPU", 0))
    size = min(most, cores, MOST_WORKERS * gpus or cores)
    # Ray counts ten-thousandths, and the shares must not add up to more than one.
    return size, 10_000 // math.ceil(size / gpus) / 10_000 if gpus else 0


def _output_of(file: Path, folder: Path, output_format: str) -> Path:
    # Files of one name in two folders must not share an output.
    tag = hashlib.sha256(bytes(file)).hexdigest()[:8]
    return folder.resolve() / f"{file.name}.{tag}.{output_format}"


def _claim(folder: Path, model: Path, options: Options) -> None:
    """Keeps the outputs of two models, or of two settings, out of one folder."""
    digest = receipts.digest(Path(get_weights_path(model)) if model.is_dir() else model)
    digest += " ".join([*(options.tasks or ()), options.unit or ""])
    settings = {"column": options.column} if options.column is not None else {}
    if settings := settings | dict(options.filters):
        digest += json.dumps(settings, sort_keys=True)
    folder.mkdir(parents=True, exist_ok=True)
    stamp = folder / ".model"
    if stamp.exists() and stamp.read_text() != digest:
        raise InputError(
            "holds the output of another model or setting; name a new folder", str(folder)
        )
    with replacing(stamp) as output:
        output.write(digest)
