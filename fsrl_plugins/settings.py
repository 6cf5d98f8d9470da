"""Checks a config and its overrides, so that no mistyped setting passes in silence."""

import inspect
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any

from allennlp.commands.train import TrainModel
from allennlp.common.params import parse_overrides, with_overrides
from allennlp.training import GradientDescentTrainer

from fsrl_plugins.errors import InputError

_OTHER_KEYS = ("evaluation", "include_in_archive", "distributed", "type")
_SEEDS = ("random_seed", "numpy_seed", "pytorch_seed")


def overridden(config: dict[str, Any], overrides: str | dict[str, Any]) -> dict[str, Any]:
    try:
        changes = overrides if isinstance(overrides, dict) else parse_overrides(overrides)
        if not isinstance(changes, dict):
            raise ValueError('they must be a JSON object, as in {"model.int8": false}')
        changed: dict[str, Any] = with_overrides(config, changes)
    except (RuntimeError, ValueError) as error:
        raise InputError(" ".join(str(error).split()), "--overrides") from None
    known = {*config, *_parameters(TrainModel.from_partial_objects), *_OTHER_KEYS, *_SEEDS}
    _refuse_unknown(changed, known, "")
    return changed


def check_trainer(config: dict[str, Any]) -> None:
    """AllenNLP's default trainer takes any key, and ignores those that it does not know."""
    trainer = config.get("trainer")
    if isinstance(trainer, dict) and trainer.get("type") in (None, "gradient_descent"):
        known = {*_parameters(GradientDescentTrainer.from_partial_objects), "type"}
        _refuse_unknown(trainer, known, "trainer.")


@contextmanager
def building() -> Iterator[None]:
    """While AllenNLP builds a config, a setting of a wrong name or type is a `TypeError`."""
    try:
        yield
    except (TypeError, ValueError) as error:
        frames = inspect.getinnerframes(error.__traceback__, 0) if error.__traceback__ else []
        is_ours = isinstance(error, InputError)
        if is_ours or not ("keyword argument" in str(error) or _in_params(frames[-1].filename)):
            raise
        raise InputError(f"a setting has a wrong name or type: {error}") from error


def _in_params(file: str) -> bool:
    return file.endswith("params.py")


def _parameters(function: Any) -> set[str]:
    return set(inspect.signature(function).parameters) - {"kwargs"}


def _refuse_unknown(keys: Iterable[str], known: Collection[str], prefix: str) -> None:
    for key in keys:
        if key not in known:
            near = get_close_matches(key, known, 1)
            hint = "".join(f"; did you mean {prefix}{name}?" for name in near)
            raise InputError(f"there is no setting {prefix}{key}{hint}")
