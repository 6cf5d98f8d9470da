"""The targets of a batch, and what the reader says of them."""

from typing import NamedTuple, Optional

import torch
from torch import Tensor

from fsrl_plugins.modules import PADDING


class TaskInputs(NamedTuple):
    """What the reader gives a head. A window numbers its own targets from 0."""

    hints: Tensor  # Shape: (batch, words). Bits, from the lexicon.
    matches: Tensor  # Shape: (batch, matches, ...). The lexicon's candidates, by their first word.
    asked: Tensor  # Shape: (batch, words). 1 where a target is to be found.
    targets: Tensor  # Shape: (batch, targets, 2). Each given one's frame, and 1 if it has labels.
    members: Tensor  # Shape: (batch, members, 2). A target and one of its words.
    taught: Optional[Tensor] = None  # Shape: (batch, words). 1 where all targets are labelled.
    arguments: Optional[Tensor] = None  # Shape: (batch, arguments, 5). See `gold_arguments`.

    @property
    def is_target(self) -> Tensor:
        return self.targets[..., 1] != PADDING

    @property
    def has_labels(self) -> Tensor:
        """Whether the roles of each given target are known."""
        return self.targets[self.is_target][:, 1] == 1

    def gold_arguments(self) -> Tensor:
        """
        A row for each: its target, its role, how many spans of that role come before it, and its
        first and last word. Those are `PADDING` for a span outside the window.
        """
        assert self.arguments is not None
        return self.renumbered(self.arguments)

    def renumbered(self, table: Tensor) -> Tensor:
        """The rows of a table whose first column is a target, which is now one of the batch."""
        counts = self.is_target.sum(1)
        rows, places = (table[..., 0] != PADDING).nonzero(as_tuple=True)
        flat = table[rows, places]
        flat[:, 0] += (counts.cumsum(0) - counts)[rows]
        return flat


class Targets(NamedTuple):
    rows: Tensor  # Shape: (targets,)
    members: Tensor  # Shape: (targets, words). True at the target's words.
    frames: Tensor  # Shape: (targets,). `PADDING` where it is yet to be chosen.
    probabilities: Tensor  # Shape: (targets,)

    @classmethod
    def given(cls, inputs: TaskInputs) -> "Targets":
        rows, places = inputs.is_target.nonzero(as_tuple=True)
        members = rows.new_zeros(len(rows), inputs.hints.size(1), dtype=torch.bool)
        members[inputs.renumbered(inputs.members).unbind(1)] = True
        sure = torch.ones(len(rows), device=rows.device)
        return cls(rows, members, inputs.targets[rows, places, 0], sure)

    @property
    def firsts(self) -> Tensor:
        return self.members.byte().argmax(1)

    def some(self, which: Tensor | slice) -> "Targets":
        return Targets(*(column[which] for column in self))

    def unnamed(self) -> "Targets":
        return self._replace(frames=torch.full_like(self.frames, PADDING))

    def vectors(self, words: Tensor) -> Tensor:
        """The mean of each one's words."""
        index, places = self.members.nonzero(as_tuple=True)
        own = words.flatten(0, 1).index_select(0, self.rows[index] * words.size(1) + places)
        sums = words.new_zeros(len(self.rows), words.size(2)).index_add(0, index, own)
        return sums / self.members.sum(1, keepdim=True)

    def following(self, reach: int) -> Tensor:
        """Whether each one takes in each of the words after its first: (targets, reach)."""
        later = self.firsts.unsqueeze(1) + 1 + torch.arange(reach, device=self.rows.device)
        return torch.nn.functional.pad(self.members, (0, reach)).gather(1, later)


def bits_of(numbers: Tensor, count: int) -> Tensor:
    return (numbers.unsqueeze(-1) >> torch.arange(count, device=numbers.device)) & 1
