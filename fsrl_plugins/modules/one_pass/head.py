"""What the heads that find targets, frames and roles share."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple, Optional

import numpy
import torch
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError
from numpy import ndarray
from torch import Tensor, nn

from fsrl_plugins.annotations import Task
from fsrl_plugins.assets import Assets
from fsrl_plugins.lexicon import Lexicon
from fsrl_plugins.modules import PADDING
from fsrl_plugins.modules.crf.span_decoding import RoleSpans
from fsrl_plugins.modules.hardware import batch_scale
from fsrl_plugins.modules.one_pass.embedders import FrameEmbedder, RoleSetEmbedder
from fsrl_plugins.modules.one_pass.finder import TargetFinder
from fsrl_plugins.modules.one_pass.target_encoder import TargetEncoder
from fsrl_plugins.modules.one_pass.targets import Targets, TaskInputs, Words
from fsrl_plugins.modules.one_pass.text_vectors import fill_in, mean_embeddings
from fsrl_plugins.modules.transfers import Steps, together
from fsrl_plugins.text.wordpieces import Wordpieces

# A CPU works on so many targets, or (target, word) pairs, at a time. That bounds memory.
_AT_A_TIME = 2048
_LIKE_LENGTHS = 8


class Parsed(NamedTuple):
    """Some targets of a batch. The words of a span count from the start of its target's row."""

    targets: Targets
    spans: RoleSpans


class Thresholds(NamedTuple):
    """The probabilities above which a target, its frame and an argument are given."""

    target: float
    frame: float
    role: float


class TaskHead(nn.Module, FromParams):
    """
    Finds the targets of one task, chooses their frames and labels their roles. A subclass scores
    the frames and roles, and gives their loss and their decoding.
    """

    task: ClassVar[Task]
    lexicon: Lexicon
    embedder: FrameEmbedder | RoleSetEmbedder
    target_encoder: TargetEncoder
    finder: TargetFinder

    def __init__(self, thresholds: Thresholds, precision: str) -> None:
        super().__init__()
        self.thresholds, self.precision = thresholds, precision
        self.replace_thresholds()

    def replace_thresholds(self, **values: Optional[float]) -> None:
        given = {name: value for name, value in values.items() if value is not None}
        target, frame, role = self.thresholds = self.thresholds._replace(**given)
        if not (0 < target < 1 and 0 <= frame < 1 and 0 < role < 1):
            raise ConfigurationError("thresholds lie between 0 and 1")

    def frame_loss(self, words: Words, inputs: TaskInputs, gold: Targets) -> Tensor:
        raise NotImplementedError

    def role_loss(self, words: Words, inputs: TaskInputs, gold: Targets) -> Tensor:
        raise NotImplementedError

    def best_frames(
        self, words: Words, inputs: TaskInputs, targets: Targets
    ) -> Steps[Sequence[ndarray]]:
        """The id and the probability of each one's likeliest frame."""
        raise NotImplementedError

    def decode_roles(self, words: Words, targets: Targets) -> Steps[RoleSpans]:
        raise NotImplementedError

    def role_counts(self, targets: Targets) -> ndarray:
        """How many roles of its own each one brings."""
        return numpy.zeros_like(targets.rows)

    def loss(self, words: Words, inputs: TaskInputs) -> Tensor:
        assert inputs.taught is not None
        gold = inputs.given
        loss = 0.5 * self.finder.loss(words, inputs.hints, inputs.taught, gold)
        if not len(gold.rows):
            return loss
        loss = loss + 0.5 * self.frame_loss(words, inputs, gold)
        return (loss + self.role_loss(words, inputs, gold)) / len(gold.rows)

    def parse_found(self, words: Words, inputs: TaskInputs) -> Steps[list[Parsed]]:
        """The targets that start at an asked word and have a likely frame, in order."""
        if not inputs.asked.any():
            return []
        threshold = self.thresholds.target
        found = yield from self.finder.find(words, inputs.hints, inputs.asked, threshold)
        return (yield from self.parse(words, inputs, found, self.thresholds.frame))

    def parse(
        self, words: Words, inputs: TaskInputs, targets: Targets, floor: float = -1.0
    ) -> Steps[list[Parsed]]:
        """Leaves out a target whose frame has no probability above `floor`."""
        parts, most = [], _AT_A_TIME * batch_scale(words.packing.device)
        for start in range(0, len(targets.rows), most):
            some = targets.some(slice(start, start + most))
            if (is_open := some.frames == PADDING).any():
                frames, probabilities = yield from self.best_frames(words, inputs, some)
                probabilities = numpy.where(is_open, probabilities, 1)
                some = some._replace(
                    frames=numpy.where(is_open, frames, some.frames),
                    probabilities=some.probabilities * probabilities,
                ).some(probabilities > floor)
            if len(some.rows):
                parts.append(Parsed(some, (yield from self._roles(words, some, most))))
        return parts

    def _roles(self, words: Words, targets: Targets, most_pairs: int) -> Steps[RoleSpans]:
        # Neighbours in this order need little padding.
        lengths = words.packing.lengths[targets.rows]
        order = numpy.lexsort((self.role_counts(targets), lengths // _LIKE_LENGTHS))
        count = min(-(-len(order) * words.packing.width // most_pairs), len(order))
        groups = numpy.array_split(order, count)
        found = yield from together(*(self.decode_roles(words, targets.some(g)) for g in groups))
        parts = (own._replace(targets=g[own.targets]) for own, g in zip(found, groups, strict=True))
        return RoleSpans(*map(numpy.concatenate, zip(*parts, strict=True)))

    @torch.no_grad()
    def read_texts(self, wordpieces: Wordpieces, embeddings: Tensor, assets: Assets) -> None:
        """Gives a vector to each of the lexicon's texts that has none, and keeps how it did."""
        name = f"{self.task}_projections.th"
        kept = torch.load(assets.path(name)) if assets.has(name) else {}
        for table, columns in self.embedder.texts(self.lexicon).items():
            vectors = self.embedder.get_submodule(table).get_parameter("text_vectors")
            if table in kept and vectors.any(1).all():
                continue
            means = [mean_embeddings(texts, wordpieces, embeddings) for texts in columns]
            kept[table] = fill_in(vectors, means, kept.get(table))
        assets.file(name, lambda path: torch.save(kept, path))
