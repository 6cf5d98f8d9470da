from pathlib import Path
from typing import Any, Optional

from allennlp.models.archival import load_archive
from allennlp.predictors import Predictor

from fsrl_plugins.archive import unpacked
from fsrl_plugins.modules.hardware import default_device


def load(
    archive: str | Path,
    cuda_device: Optional[int] = None,
    overrides: str | dict[str, Any] = "",
    **predictor_args: Any,
) -> Predictor:
    """The default predictor of an archive or run folder, on a GPU where there is one."""
    device = default_device() if cuda_device is None else cuda_device
    with unpacked(archive) as folder:
        loaded = load_archive(folder, device, overrides)
    return Predictor.from_archive(loaded, extra_args=predictor_args)
