"""Starts a run from another run's archive, which the new archive then does not need."""

import json
import shutil
from pathlib import Path
from typing import Any, Optional

import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.common.meta import META_NAME, Meta
from allennlp.common.params import remove_keys_from_params
from allennlp.data import DatasetReader
from allennlp.models.archival import CONFIG_NAME, get_weights_path
from allennlp.nn import Initializer
from allennlp.training.util import create_serialization_dir
from torch import Tensor

from fsrl_plugins import format_1
from fsrl_plugins.annotations import Task
from fsrl_plugins.archive import unpacked
from fsrl_plugins.assets import ASSETS, Assets
from fsrl_plugins.dataset_readers import OnePassReader
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.data_paths import Format, format_of
from fsrl_plugins.models import OnePassParser
from fsrl_plugins.modules.int8 import restore_weights
from fsrl_plugins.predictors import FramePredictor
from fsrl_plugins.predictors.loading import load_folder
from fsrl_plugins.training.checkpointer import save_whole
from fsrl_plugins.training.new_frames import add_to_lexicon, read_additions
from fsrl_plugins.training.new_words import unlisted_units
from fsrl_plugins.training.partial_labels import complete_labels, use_completed

_PARENT, _PARENT_VOCABULARY = "parent.th", "parent_vocabulary"
_ADDITIONS = {Task.FRAMES: "add_frames", Task.PROPBANK: "add_role_sets"}


@Initializer.register("parent")
class ParentWeights(Initializer):
    """
    Gives each weight the parent's of the same name. A new one keeps its own start.

    Registered as an `Initializer` with name "parent".

    # Parameters

    weights_file_path : `str`
    copies : `dict[str, str]`, optional
        A new weight whose name starts with a key takes the parent's that has the value there.
    """

    def __init__(self, weights_file_path: str, copies: Optional[dict[str, str]] = None) -> None:
        self._weights: dict[str, Tensor] = torch.load(weights_file_path, map_location="cpu")
        self._copies = {"": "", **(copies or {})}

    def __call__(self, tensor: Tensor, parameter_name: str, **kwargs: Any) -> None:
        names = (
            old + parameter_name.removeprefix(new)
            for new, old in self._copies.items()
            if parameter_name.startswith(new)
        )
        if (name := next(filter(self._weights.__contains__, names), None)) is None:
            return
        if (parent := self._weights[name]).shape != tensor.shape:
            sizes = f"{list(tensor.shape)}, and the parent's is {list(parent.shape)}"
            raise ConfigurationError(f"the weight {parameter_name} has the shape {sizes}")
        tensor.data.copy_(parent)


def refuse_parent_inside(params: Params, run: Path) -> None:
    archive = params.as_flat_dict().get("model.archive_file")
    if archive is not None and Path(archive).resolve().is_relative_to(run.resolve()):
        raise InputError("the run folder holds the archive to start from", str(run))


def start_from_parent(params: Params, run: Path, recover: bool) -> bool:
    """
    Where the model is `from_archive` and the parent is ours, makes the run folder and rewrites
    `params` to name the parent's model itself, with any other settings that stood beside
    `archive_file`. Tells whether it did.
    """
    if recover and (run / _PARENT).exists():
        begun = json.loads((run / CONFIG_NAME).read_bytes())
        _inherit(params, begun["model"], begun["vocabulary"], begun["dataset_reader"])
        use_completed(params, run)
        save_whole(_weights_in(run / _PARENT), run / _PARENT)
        return True
    if params.as_flat_dict().get("model.type") != "from_archive":
        return False
    changes = {key: value for key, value in params["model"].as_dict(True).items() if key != "type"}
    archive, copies = changes.pop("archive_file", ""), changes.pop("copies", {})
    additions = {task: changes.pop(key, None) for task, key in _ADDITIONS.items()}
    fills_gaps = changes.pop("fill_gaps", False)
    with unpacked(archive) as parent:
        if not (parent / ASSETS).exists():
            return False
        config = Params.from_file(parent / CONFIG_NAME)
        inherited = config["model"]
        remove_keys_from_params(inherited)
        stored = inherited.as_dict(quiet=True)
        weights = {"type": "parent", "weights_file_path": str(run / _PARENT), "copies": copies}
        model = _merged(format_1.current_model(stored), changes)
        model["initializer"] = {"regexes": [["", weights]]}
        # AllenNLP saves the vocabulary to its usual folder, and wants that empty.
        vocabulary = {"type": "from_files", "directory": str(run / _PARENT_VOCABULARY)}
        _inherit(params, model, vocabulary, config["dataset_reader"].as_dict(quiet=True))
        create_serialization_dir(params, run, recover, force=False)
        params.to_file(run / CONFIG_NAME)
        Meta.new().to_file(run / META_NAME)
        for folder, copy in ((ASSETS, ASSETS), ("vocabulary", _PARENT_VOCABULARY)):
            shutil.copytree(parent / folder, run / copy, dirs_exist_ok=True)
        format_1.upgrade_assets(stored, run)
        state = _weights_in(get_weights_path(parent))
        for task, source in additions.items():
            if source is not None:
                add_to_lexicon(task, read_additions(task, source, run), source, run, state)
        if fills_gaps:
            _fill_gaps(params, parent, run, state)
        use_completed(params, run)
        params.to_file(run / CONFIG_NAME)
        save_whole(state, run / _PARENT)
    return True


def _fill_gaps(params: Params, parent: Path, run: Path, weights: dict[str, Tensor]) -> None:
    """Supplies what a person's JSON Lines leave out: lexical units, and the other targets."""
    path = params.params.get("train_data_path")
    if not isinstance(path, str) or format_of(path) is not Format.JSONL:
        return
    settings = params.duplicate()["dataset_reader"]
    reader = DatasetReader.from_params(settings, serialization_dir=str(run))
    archive = load_folder(parent, cuda_device=None)
    if not (isinstance(reader, OnePassReader) and isinstance(archive.model, OnePassParser)):
        return
    if not (tasks := [task.value for task in reader.tasks if task in archive.model.tasks]):
        return
    predictor = FramePredictor(archive.model, archive.validation_dataset_reader, tasks=tasks)
    complete_labels(path, predictor, reader, run)
    if Task.FRAMES in tasks:
        lexicon = Assets(str(run)).lexicon(Task.FRAMES, None)
        units = unlisted_units(reader.read_sentences(path), reader.tasks[0], lexicon, predictor)
        add_to_lexicon(Task.FRAMES, units, path, run, weights)


def _inherit(params: Params, model: dict, vocabulary: dict, reader: dict) -> None:
    params["model"], params["vocabulary"] = model, vocabulary
    params.pop("datasets_for_vocab_creation", None)
    for own in map(params.params.get, ("dataset_reader", "validation_dataset_reader")):
        if isinstance(own, dict) and "language" in reader:
            own.setdefault("language", reader["language"])


def _weights_in(source: str | Path) -> dict[str, Tensor]:
    state: dict[str, Tensor] = torch.load(source, map_location="cpu")
    restore_weights(state)
    format_1.upgrade_weights(state)
    return state


def _merged(old: Any, new: Any) -> Any:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return old | {key: _merged(old.get(key), value) for key, value in new.items()}
