"""What the heads that find targets, frames and roles share."""

from collections.abc import Iterator
from typing import ClassVar, NamedTuple, Optional

import torch
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn

from fsrl_plugins.annotations import Task
from fsrl_plugins.assets import Assets
from fsrl_plugins.lexicon import Lexicon
from fsrl_plugins.modules import PADDING
from fsrl_plugins.modules.crf.span_decoding import RoleSpan
from fsrl_plugins.modules.one_pass.embedders import FrameEmbedder, RoleSetEmbedder
from fsrl_plugins.modules.one_pass.finder import TargetFinder
from fsrl_plugins.modules.one_pass.sentence_encoder import Words
from fsrl_plugins.modules.one_pass.target_encoder import TargetEncoder
from fsrl_plugins.modules.one_pass.targets import Targets, TaskInputs
from fsrl_plugins.modules.one_pass.text_vectors import fill_in, mean_embeddings
from fsrl_plugins.text.wordpieces import Wordpieces

# So many targets, or (target, word) pairs, are worked on at a time, which bounds memory.
_AT_A_TIME = 4096


class Parsed(NamedTuple):
    """One target of a row of the batch. Words count from the start of the row."""

    row: int
    words: list[int]
    frame: int
    probability: float
    spans: list[RoleSpan]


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
    ) -> tuple[Tensor, Tensor]:
        """The id and the probability of each one's likeliest frame."""
        raise NotImplementedError

    def decode_roles(self, words: Words, targets: Targets) -> list[list[RoleSpan]]:
        raise NotImplementedError

    def order_for_roles(self, targets: Targets) -> Tensor:
        """An order in which neighbours need little padding."""
        return torch.arange(len(targets.rows), device=targets.rows.device)

    def loss(self, words: Words, inputs: TaskInputs) -> Tensor:
        assert inputs.taught is not None
        gold = Targets.given(inputs)
        loss = 0.5 * self.finder.loss(words, inputs.hints, inputs.taught == 1, gold)
        if not len(gold.rows):
            return loss
        loss = loss + 0.5 * self.frame_loss(words, inputs, gold)
        return (loss + self.role_loss(words, inputs, gold)) / len(gold.rows)

    def parse_found(self, words: Words, inputs: TaskInputs) -> list[Parsed]:
        """The targets that start at an asked word and have a likely frame, in order."""
        if not (asked := inputs.asked == 1).any():
            return []
        found = self.finder.find(words, inputs.hints, asked, self.thresholds.target)
        return self.parse(words, inputs, found, self.thresholds.frame)

    def parse(
        self, words: Words, inputs: TaskInputs, targets: Targets, floor: float = -1.0
    ) -> list[Parsed]:
        """Leaves out a target whose frame has no probability above `floor`."""
        return [
            parsed
            for start in range(0, len(targets.rows), _AT_A_TIME)
            for some in [targets.some(slice(start, start + _AT_A_TIME))]
            for parsed in self._with_roles(words, self._named(words, inputs, some, floor))
        ]

    def _named(self, words: Words, inputs: TaskInputs, targets: Targets, floor: float) -> Targets:
        frames, probabilities = self.best_frames(words, inputs, targets)
        is_open = targets.frames == PADDING
        probabilities = torch.where(is_open, probabilities, 1.0)
        return targets._replace(
            frames=torch.where(is_open, frames, targets.frames),
            probabilities=targets.probabilities * probabilities,
        ).some(probabilities > floor)

    def _with_roles(self, words: Words, targets: Targets) -> Iterator[Parsed]:
        if not len(targets.rows):
            return
        order = self.order_for_roles(targets)
        groups = order.split(max(_AT_A_TIME // words.mask.size(1), 1))
        spans = [own for group in groups for own in self.decode_roles(words, targets.some(group))]
        members: list[list[int]] = [[] for _ in spans]
        for target, word in targets.members.nonzero().tolist():
            members[target].append(word)
        columns = (targets.rows, targets.frames, targets.probabilities, order.argsort())
        for own, row, frame, probability, place in zip(
            members, *(column.tolist() for column in columns), strict=True
        ):
            yield Parsed(row, own, frame, probability, spans[place])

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
