"""Keeps the part of a parse that the user wants."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Optional, TypeVar, cast

from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.records import Record
from fsrl_plugins.lexicon import Lexicon
from fsrl_plugins.lexicon_sources import lexicons_of

_Result = TypeVar("_Result", bound=Record | InputError)


class FrameFilter:
    """
    Call it on a parse, for one with only the frames that pass every test. An error passes
    through, so it can be mapped over a `stream`.

    # Parameters

    verbs_only : `bool`, optional (default = `False`)
        Whether a target's `pos` must be `VERB`. Auxiliaries and copulas are `AUX`.
    frames : `Iterable[str]`, optional
        The frames or role sets to keep.
    min_score : `float`, optional (default = `0.0`)
        The least `score` of a frame, and of an argument.
    model : `str`, optional (default = `"frames-en"`)
        The model, or the lexicon, against which the names in `frames` are checked.
    tasks : `Collection[str]`, optional
        Those of the model's tasks that are parsed. A frame of another would never be found.
    """

    def __init__(
        self,
        verbs_only: bool = False,
        frames: Iterable[str] = (),
        min_score: float = 0.0,
        model: str | Path = "frames-en",
        tasks: Optional[Collection[str]] = None,
    ) -> None:
        if not 0 <= min_score <= 1:
            raise InputError(f"the least score is a probability, from 0 to 1, not {min_score}")
        self.verbs_only, self.min_score = verbs_only, min_score
        self.frames = frozenset([frames] if isinstance(frames, str) else frames)
        if self.frames:
            _check_names(self.frames, model, tasks)

    def __call__(self, parse: _Result) -> _Result:
        is_idle = not (self.verbs_only or self.frames or self.min_score)
        if is_idle or not isinstance(parse, dict) or "frames" not in parse:
            return parse
        kept = type(parse)(parse)
        kept["frames"] = [self._trimmed(each) for each in parse["frames"] if self._wants(each)]
        if len(kept["frames"]) < len(parse["frames"]):
            # Or training on it would teach that the others are no targets.
            kept["all_targets"] = False
        return cast(_Result, kept)

    def _wants(self, frame: Record) -> bool:
        if self.verbs_only and "pos" not in frame:
            raise InputError("this model gives no part of speech, so it cannot keep only verbs")
        return (
            self._is_sure(frame)
            and (not self.frames or frame["frame"] in self.frames)
            and (not self.verbs_only or frame["pos"] == "VERB")
        )

    def _trimmed(self, frame: Record) -> Record:
        if not frame.get("arguments"):
            return frame
        return frame | {"arguments": list(filter(self._is_sure, frame["arguments"]))}

    def _is_sure(self, scored: Record) -> bool:
        return bool(scored.get("score", 1) >= self.min_score)


def _check_names(names: Iterable[str], model: str | Path, tasks: Optional[Collection[str]]) -> None:
    lexicons = lexicons_of(model)
    unparsed = {task: lexicons.pop(task) for task in list(lexicons) if tasks and task not in tasks}
    known = Lexicon.of(entry for own in lexicons.values() for entry in own.values())
    for name in sorted(names):
        for task, lexicon in unparsed.items():
            if name in lexicon:
                raise InputError(f"{name!r} is of the task {task}; add that to the tasks")
        if known:  # A transition parser makes its senses up from lemmas.
            known.look_up(name)
