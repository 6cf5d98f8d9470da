from pathlib import Path
from typing import Any, Optional

from allennlp.models.archival import load_archive
from allennlp.predictors import Predictor

from fsrl_plugins.archive import unpacked
from fsrl_plugins.modules.hardware import default_device
from fsrl_plugins.predictors.frames import FramePredictor


def load(
    archive: str | Path = "frames-en",
    cuda_device: Optional[int] = None,
    overrides: str | dict[str, Any] = "",
    **predictor_args: Any,
) -> FramePredictor:
    """The predictor of an archive, a run folder or a shipped model, on a GPU where there is one."""
    device = default_device() if cuda_device is None else cuda_device
    with unpacked(archive) as folder:
        loaded = load_archive(folder, device, overrides)
    return Predictor.from_archive(loaded, extra_args=predictor_args)
