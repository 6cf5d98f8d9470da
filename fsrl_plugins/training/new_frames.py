"""Adds frames, roles and lexical units to those of the model that a run starts from."""

import json
import logging
from collections.abc import Hashable, Sequence
from pathlib import Path

from torch import Tensor, nn

from fsrl_plugins.annotations import Task
from fsrl_plugins.assets import LEXICONS, ROWS, Assets, lexicon_from
from fsrl_plugins.errors import InputError
from fsrl_plugins.lexicon import Lexicon
from fsrl_plugins.modules.one_pass.embedders import FrameEmbedder, RoleSetEmbedder, rows_for

logger = logging.getLogger(__name__)


def read_additions(task: Task, source: str, run: Path) -> Lexicon:
    assets = Assets(str(run))
    if not assets.has(LEXICONS[task]):
        raise InputError(f"the parent has no lexicon of the task {task} to add this to", source)
    return lexicon_from(task, source, known=assets.lexicon(task, None))


def add_to_lexicon(
    task: Task, more: Lexicon, source: str, run: Path, weights: dict[str, Tensor]
) -> None:
    """Changes the run's assets and the parent's `weights`, so that what is new starts at zero."""
    assets = Assets(str(run))
    old = assets.lexicon(task, None)
    if (new := old.extended(more)) == old:
        return
    assets.path(LEXICONS[task]).write_text(new.to_json(), encoding="utf-8")
    added = (after - before for before, after in zip(_sizes(old), _sizes(new), strict=True))
    logger.info("new in %s: %d frames, %d roles and %d lexical units", source, *added)
    if not assets.has(ROWS[task]):
        return  # A cross-encoder reads the lexicon, and has no weights for it.

    embedder = RoleSetEmbedder if task is Task.PROPBANK else FrameEmbedder
    rows = json.loads(assets.path(ROWS[task]).read_bytes())
    things_before, things = embedder.things(old), embedder.things(new)
    for table, wanted in rows_for(embedder.features(new)).items():
        before, rows[table] = rows[table], list(dict.fromkeys([*rows[table], *wanted]))
        learnt, texts = (
            f"heads.{task}.embedder.{table}.{name}" for name in ("learnt.weight", "text_vectors")
        )
        weights[learnt] = _moved(weights[learnt], ["", *before], ["", *rows[table]])
        weights[texts] = _moved(weights[texts], things_before[table], things[table])
    assets.path(ROWS[task]).write_text(json.dumps(rows))


def _moved(table: Tensor, before: Sequence[Hashable], after: Sequence[Hashable]) -> Tensor:
    """A row for each name of `after`: the one that it had, or zeros."""
    places = {name: place for place, name in enumerate(before)}
    return nn.functional.pad(table, (0, 0, 0, 1))[[places.get(name, -1) for name in after]]


def _sizes(lexicon: Lexicon) -> tuple[int, int, int]:
    roles = sum(len(entry.roles) for entry in lexicon.values())
    return len(lexicon), roles, sum(len(set(entry.lexical_units)) for entry in lexicon.values())
