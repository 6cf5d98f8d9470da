"""Starts a run from another run's archive, which the new archive then does not need."""

import shutil
from pathlib import Path

import torch
from allennlp.common import Params
from allennlp.common.meta import META_NAME, Meta
from allennlp.common.params import remove_keys_from_params
from allennlp.models.archival import CONFIG_NAME, get_weights_path
from allennlp.training.util import create_serialization_dir

from fsrl_plugins.archive import ASSETS, unpacked
from fsrl_plugins.errors import InputError
from fsrl_plugins.modules.int8 import restore_weights
from fsrl_plugins.training.checkpointer import save_whole


def start_from_parent(params: Params, run: Path, recover: bool, force: bool) -> bool:
    """
    Where the model is `from_archive` and the parent is ours, makes the run folder and rewrites
    `params` to name the parent's model itself. Tells whether it did.
    """
    if params.as_flat_dict().get("model.type") != "from_archive":
        return False
    archive = params["model"].get("archive_file", "")
    if Path(archive).resolve().is_relative_to(run.resolve()):
        raise InputError("the run folder holds the archive to start from", str(run))
    with unpacked(archive) as parent:
        if not (parent / ASSETS).exists():
            return False
        model = Params.from_file(parent / CONFIG_NAME)["model"]
        remove_keys_from_params(model)
        weights = {"type": "pretrained", "weights_file_path": str(run / "parent.th")}
        params["model"] = {**model.as_dict(quiet=True), "initializer": {"regexes": [["", weights]]}}
        params["vocabulary"] = {"type": "from_files", "directory": str(run / "vocabulary")}
        params.pop("datasets_for_vocab_creation", None)
        create_serialization_dir(params, run, recover, force)
        params.to_file(run / CONFIG_NAME)
        Meta.new().to_file(run / META_NAME)
        state = torch.load(get_weights_path(parent), map_location="cpu")
        restore_weights(state)
        save_whole(state, run / "parent.th")
        for folder in (ASSETS, "vocabulary"):
            shutil.copytree(parent / folder, run / folder, dirs_exist_ok=True)
    return True
