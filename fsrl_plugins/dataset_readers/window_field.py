"""Makes the one-pass parser's arrays for a whole batch at once, as that costs little per window."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple, Optional

import numpy
from allennlp.data.fields import Field
from numpy import ndarray

from fsrl_plugins.annotations import Span, Task
from fsrl_plugins.dataset_readers.task_indexers import Given, TaskIndexer
from fsrl_plugins.modules.one_pass.sentence_encoder import Pieces
from fsrl_plugins.modules.one_pass.targets import TaskInputs
from fsrl_plugins.ragged import flattened, lengths_of, starts_of
from fsrl_plugins.text.windows import Window


@dataclass
class WindowBatch:
    """It stays on the host. Being no tuple or dict, AllenNLP does not look inside it."""

    windows: list[Window]
    lowered: list[str]
    pieces: Pieces
    tasks: dict[Task, TaskInputs]
    grammar_labels: Optional[ndarray]

    @property
    def spans(self) -> list[Span]:
        words = (each.sentence.words[each.words.start : each.words.stop] for each in self.windows)
        return list(chain.from_iterable(words))


class Collator(NamedTuple):
    """`before` and `after` are the special pieces around a window."""

    before: Sequence[int]
    after: Sequence[int]
    indexers: Mapping[Task, TaskIndexer]

    def __call__(self, fields: Sequence["WindowField"]) -> WindowBatch:
        windows, first = [field.window for field in fields], fields[0]
        lowered = list(chain.from_iterable(window.lowered for window in windows))
        pieces = self._pieces(fields)
        tasks = {
            task: self.indexers[task].inputs(
                windows, lowered, [field.given.get(task) for field in fields], first.labelled
            )
            for task in first.window.frames
        }
        labels = [field.grammar_labels for field in fields if field.grammar_labels is not None]
        return WindowBatch(
            windows, lowered, pieces, tasks, numpy.concatenate(labels) if labels else None
        )

    def _pieces(self, fields: Sequence["WindowField"]) -> Pieces:
        counts = lengths_of(field.pieces for field in fields)
        sizes = lengths_of(chain.from_iterable(field.pieces for field in fields))
        ids = flattened(chain.from_iterable((self.before, *f.pieces, self.after) for f in fields))
        leading, trailing = numpy.zeros((2, len(sizes)), numpy.int64)
        leading[starts_of(counts)] = len(self.before)
        trailing[counts.cumsum() - 1] = len(self.after)
        owned = leading + sizes + trailing
        firsts = starts_of(owned) + leading
        return Pieces(
            ids=ids,
            lengths=numpy.add.reduceat(owned, starts_of(counts)),
            owners=numpy.arange(len(sizes)).repeat(owned),
            edges=numpy.stack([firsts, firsts + sizes - 1]),
            shapes=flattened(field.shapes for field in fields),
            word_counts=counts,
        )


@dataclass(eq=False)
class WindowField(Field[Any]):
    """A window with the pieces and the shape of each word. Its length counts all its pieces."""

    window: Window
    pieces: Sequence[tuple[int, ...]]
    shapes: Sequence[int]
    length: int
    labelled: bool
    given: dict[Task, Given]
    grammar_labels: Optional[ndarray]
    collator: Optional[Collator]

    def __len__(self) -> int:
        return self.length

    def __getstate__(self) -> dict[str, Any]:
        """The lexicon stays behind, and the reader's `apply_token_indexers` restores it."""
        return vars(self) | {"collator": None}

    def get_padding_lengths(self) -> dict[str, int]:
        return {}

    def as_tensor(self, padding_lengths: dict[str, int]) -> "WindowField":
        return self

    def batch_tensors(self, tensor_list: list["WindowField"]) -> WindowBatch:
        assert self.collator is not None, "call the reader's apply_token_indexers first"
        return self.collator(tensor_list)

    def human_readable_repr(self) -> dict[str, list]:
        return {"pieces": list(self.pieces), "shapes": list(self.shapes)}
