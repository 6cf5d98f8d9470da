import json
from pathlib import Path
from typing import Any, Optional

import torch
from allennlp.models.archival import CONFIG_NAME, Archive, load_archive
from allennlp.predictors import Predictor

from fsrl_plugins.archive import unpacked
from fsrl_plugins.modules.hardware import checked_device
from fsrl_plugins.predictors.frames import FramePredictor
from fsrl_plugins.predictors.lanes import usable_threads
from fsrl_plugins.settings import building, overridden


def load(
    archive: str | Path = "frames-en",
    cuda_device: Optional[int] = None,
    overrides: str | dict[str, Any] = "",
    **predictor_args: Any,
) -> FramePredictor:
    """The predictor of an archive, a run folder or a shipped model, on a GPU where there is one."""
    with unpacked(archive) as folder:
        loaded = load_folder(folder, cuda_device, overrides)
    return Predictor.from_archive(loaded, extra_args=predictor_args)


def load_folder(
    folder: Path,
    cuda_device: Optional[int] = -1,
    overrides: str | dict[str, Any] = "",
    weights_file: Optional[str] = None,
) -> Archive:
    """AllenNLP's `load_archive`, with one line for a wrong device or setting."""
    config = overridden(json.loads((folder / CONFIG_NAME).read_bytes()), overrides)
    usable_threads()
    # Building a model draws weights at random, which must not disturb the caller's sequence.
    with building(), torch.random.fork_rng(devices=[]):
        return load_archive(folder, checked_device(cuda_device), config, weights_file)
