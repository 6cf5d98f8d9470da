import logging
from collections.abc import Sequence
from functools import cache

import numpy
from allennlp.data import Vocabulary

from fsrl_plugins.dataset_readers.arrays_field import ArraysField
from fsrl_plugins.modules import PADDING
from fsrl_plugins.transitions import Step

logger = logging.getLogger(__name__)

ROLES = "role_labels"
SENSES = "sense_labels"


class StepsField(ArraysField):
    """Actions, and the role and sense beside each. A label that training lacked has no loss."""

    __slots__ = ["_labels"]

    def __init__(self, steps: Sequence[Step], known: Sequence[bool]) -> None:
        """`known` is false for the steps of a predicate whose roles are unlabelled."""
        actions, roles, senses = zip(*steps, strict=True)
        super().__init__(actions=actions, taught=numpy.where(known, actions, PADDING))
        self._labels = {
            (name, namespace): {step: label for step, label in enumerate(labels) if label}
            for name, namespace, labels in (("roles", ROLES, roles), ("senses", SENSES, senses))
        }

    def count_vocab_items(self, counter: dict[str, dict[str, int]]) -> None:
        for (_, namespace), labels in self._labels.items():
            for label in labels.values():
                counter[namespace][label] += 1

    def index(self, vocab: Vocabulary) -> None:
        for role in self._labels["roles", ROLES].values():
            if role not in vocab.get_token_to_index_vocabulary(ROLES):
                _warn_of_unknown(role)
        for (name, namespace), labels in self._labels.items():
            known = vocab.get_token_to_index_vocabulary(namespace)
            self.arrays[name] = numpy.full(len(self), PADDING, numpy.int32)
            self.arrays[name][list(labels)] = [known.get(each, PADDING) for each in labels.values()]


@cache
def _warn_of_unknown(role: str) -> None:
    logger.warning("the model's vocabulary has no role %r, so it counts as a miss", role)
