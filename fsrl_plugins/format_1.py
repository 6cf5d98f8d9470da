"""Opens what was stored in format 1, whose one-pass parser was a single block with no heads."""

import json
from pathlib import Path
from typing import Any

from torch import Tensor

from fsrl_plugins.annotations import Task
from fsrl_plugins.assets import ASSETS, ROWS, STAMP, Assets, stamp
from fsrl_plugins.lexicon import Lexicon

MODEL_TYPE = "frame_parser"

# The first prefix that a weight's name has is replaced.
_PREFIXES = {
    "encoder.transformer.": "encoder.transformer.",
    "encoder.lexicon.": "heads.frames.embedder.",
    "encoder.": "heads.frames.target_encoder.",
    "target_finder.": "heads.frames.finder.",
    "frame_chooser.": "heads.frames.chooser.",
    "crfs.": "heads.frames.crfs.",
}


def upgraded_model(config: dict[str, Any]) -> dict[str, Any]:
    """The settings of a `one_pass_parser` that labels as this `frame_parser` did."""
    model = dict(config)
    sizes = {key: value for key, value in model.pop("encoder", {}).items() if key != "type"}
    encoder = {"transformer": sizes.pop("transformer", {}), "shapes": False}
    head = {key: model.pop(key) for key in ("lexicon", "crf", "further_spans") if key in model}
    thresholds = {key: model.pop(key, 0.4) for key in ("target_threshold", "role_threshold")}
    return model | {
        "encoder": encoder | {"dropout": sizes.get("dropout", 0.1)},
        "frames": head | sizes | thresholds | {"frame_threshold": 0},
        "trim_stops": model.get("trim_stops", False),
    }


def upgrade_weights(weights: dict[str, Tensor]) -> None:
    """Renames a `frame_parser`'s weights in place, and leaves any others alone."""
    if "target_finder.word.weight" not in weights:
        return
    for name in list(weights):
        old = next((prefix for prefix in _PREFIXES if name.startswith(prefix)), "")
        weights[_PREFIXES.get(old, "") + name.removeprefix(old)] = weights.pop(name)


def row_names(lexicon: Lexicon) -> dict[str, list[str]]:
    """
    Format 1 knew its learnt rows by position alone, so this order can never change, whatever
    features the parser comes to use.
    """
    frames, roles = [], []
    for entry in lexicon.values():
        lines = [lexicon.ancestors(entry.name, role) for role in entry.roles]
        family = dict.fromkeys([entry.name, *(frame for line in lines for frame, _ in line)])
        frames += [f"frame {name}" for name in family][:16]
        for place, ((role, core), line) in enumerate(zip(entry.roles.items(), lines, strict=True)):
            own = [f"name {role}", f"type {core}", f"place {core} {min(place, 3)}"]
            roles += [*own, *(f"role {frame} {name}" for frame, name in line)][:16]
    return {"frames": list(dict.fromkeys(frames)), "roles": list(dict.fromkeys(roles))}


def is_run(folder: Path) -> bool:
    return (folder / ASSETS / STAMP).exists() and Assets(str(folder)).version == 1


def current_model(config: dict[str, Any]) -> dict[str, Any]:
    """Any model's stored settings, as a new archive has them."""
    if config.get("type") != MODEL_TYPE:
        return config
    return upgraded_model(config) | {"type": "one_pass_parser"}


def upgrade_assets(config: dict[str, Any], folder: Path) -> None:
    """Brings a copy of a model's assets, in `folder`, up to date."""
    assets = Assets(str(folder))
    if assets.version == 1 and config.get("type") == MODEL_TYPE:
        rows = row_names(assets.lexicon(Task.FRAMES, None))
        (folder / ASSETS / ROWS[Task.FRAMES]).write_text(json.dumps(rows))
    (folder / ASSETS / STAMP).write_text(stamp())
