"""A model as the bytes of an archive, for another library to store."""

import io
import tarfile
from pathlib import Path

from allennlp.common.meta import META_NAME
from allennlp.models.archival import CONFIG_NAME, get_weights_path

from fsrl_plugins.archive import locate, shipped_task
from fsrl_plugins.assets import ASSETS


def packed(archive: str | Path) -> bytes:
    """Nothing for a shipped model, which its name finds. A run folder leaves its logs behind."""
    if shipped_task(archive) is not None:
        return b""
    if (source := locate(archive)).is_file():
        return source.read_bytes()
    stream = io.BytesIO()
    # Weights hardly compress.
    with tarfile.open(fileobj=stream, mode="w:gz", compresslevel=0, dereference=True) as tar:
        tar.add(get_weights_path(source), "weights.th")
        for name in (CONFIG_NAME, META_NAME, ASSETS, "vocabulary"):
            if (source / name).exists():
                tar.add(source / name, name)
    return stream.getvalue()
