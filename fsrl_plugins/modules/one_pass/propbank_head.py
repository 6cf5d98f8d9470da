import json
from collections.abc import Sequence
from typing import Optional

import numpy
import torch
from numpy import ndarray
from torch import Tensor

from fsrl_plugins.annotations import Task
from fsrl_plugins.assets import ROWS, Assets
from fsrl_plugins.modules import PADDING
from fsrl_plugins.modules.crf.span_decoding import RoleSpans
from fsrl_plugins.modules.crf.span_distributions import MASKED
from fsrl_plugins.modules.int8 import autocast_unless_int8
from fsrl_plugins.modules.one_pass.choosers import SenseChooser
from fsrl_plugins.modules.one_pass.embedders import RoleSetEmbedder, rows_for
from fsrl_plugins.modules.one_pass.finder import TargetFinder
from fsrl_plugins.modules.one_pass.head import TaskHead, Thresholds
from fsrl_plugins.modules.one_pass.span_labeler import SpanLabeler
from fsrl_plugins.modules.one_pass.target_encoder import TargetEncoder
from fsrl_plugins.modules.one_pass.targets import Targets, TaskInputs, Words
from fsrl_plugins.modules.transfers import Steps, rows_at, send
from fsrl_plugins.propbank_roles import USUAL_DESCRIPTIONS
from fsrl_plugins.text.aliases import MATCH_BITS
from fsrl_plugins.text.lexical_units import REACH

# Training hides this share of the role sets, so that an unlisted verb gets its roles too.
_HIDDEN_ROLE_SETS = 0.03


class PropBankHead(TaskHead):
    """
    PropBank's predicates, senses and argument spans. All role sets share one set of labels. A
    predicate that the lexicon lacks has the id `unlisted`.

    # Parameters

    input_dim : `int`
        The model supplies it, and `precision`.
    role_sets : `str`
        The same as the reader's.
    hidden_dim : `int`, optional (default = `256`)
    role_set_dim : `int`, optional (default = `96`)
    layers : `int`, optional (default = `2`)
    heads : `int`, optional (default = `4`)
    dropout : `float`, optional (default = `0.1`)
    target_threshold : `float`, optional (default = `0.4`)
        The probability above which a word is a predicate.
    role_threshold : `float`, optional (default = `0.4`)
        The probability above which a span gets a role.
    """

    task = Task.PROPBANK
    embedder: RoleSetEmbedder

    def __init__(
        self,
        input_dim: int,
        precision: str,
        role_sets: str,
        hidden_dim: int = 256,
        role_set_dim: int = 96,
        layers: int = 2,
        heads: int = 4,
        dropout: float = 0.1,
        target_threshold: float = 0.4,
        role_threshold: float = 0.4,
        serialization_dir: Optional[str] = None,
    ) -> None:
        super().__init__(Thresholds(target_threshold, 0.0, role_threshold), precision)
        assets = Assets(serialization_dir)
        self.lexicon, self.labels = assets.lexicon(self.task, role_sets), assets.propbank_labels()
        self.unlisted = len(self.lexicon)
        self._repeatable = numpy.array([role not in USUAL_DESCRIPTIONS for role in self.labels])
        features = RoleSetEmbedder.features(self.lexicon)
        rows = assets.parsed(ROWS[self.task], lambda: json.dumps(rows_for(features)))
        self.embedder = RoleSetEmbedder(features, rows, role_set_dim)
        self.target_encoder = TargetEncoder(
            input_dim, role_set_dim, hidden_dim, layers, heads, dropout, precision
        )
        self.finder = TargetFinder(input_dim, hidden_dim, REACH + MATCH_BITS, dropout)
        self.chooser = SenseChooser(input_dim, hidden_dim, role_set_dim, dropout)
        self.labeler = SpanLabeler(hidden_dim, len(self.labels))

    def frame_loss(self, words: Words, inputs: TaskInputs, gold: Targets) -> Tensor:
        role_sets, log_probs = self.senses(words, inputs, gold)
        right = numpy.flatnonzero(role_sets == gold.frames[:, None])
        return -rows_at(log_probs.flatten(), right).sum()

    def best_frames(
        self, words: Words, inputs: TaskInputs, targets: Targets
    ) -> Steps[Sequence[ndarray]]:
        role_sets, log_probs = self.senses(words, inputs, targets)
        probabilities, places = yield log_probs.exp().max(1)
        return role_sets[numpy.arange(len(places)), places], probabilities

    def role_loss(self, words: Words, inputs: TaskInputs, gold: Targets) -> Tensor:
        if self.training:
            hidden = torch.rand(len(gold.rows)).numpy() < _HIDDEN_ROLE_SETS
            gold = gold._replace(frames=numpy.where(hidden, self.unlisted, gold.frames))
        arguments = inputs.arguments[:, [0, 1, 3, 4]]
        outside, taught = arguments[:, 2] == PADDING, inputs.has_labels.copy()
        taught[arguments[outside, 0]] = False
        with autocast_unless_int8(self, words.packing.device, self.precision):
            return self.labeler.loss(*self._encode(words, gold), taught, arguments[~outside])

    def decode_roles(self, words: Words, targets: Targets) -> Steps[RoleSpans]:
        with autocast_unless_int8(self, words.packing.device, self.precision):
            encoded = self._encode(words, targets)
            return self.labeler.decode(*encoded, self.thresholds.role, self._repeatable)

    def _encode(self, words: Words, targets: Targets) -> tuple[Tensor, ndarray]:
        role_sets = self.embedder.role_sets(targets.frames)
        ((vectors, own),) = self.target_encoder(words, targets, role_sets)
        is_word = numpy.arange(own.width) < own.lengths[:, None]
        return own.pad(vectors), is_word & ~targets.members[:, : own.width]

    def senses(self, words: Words, inputs: TaskInputs, targets: Targets) -> tuple[ndarray, Tensor]:
        """
        The candidates of each target and their log-probabilities, both (targets, candidates).
        A word with no candidate has `unlisted`.
        """
        firsts = words.packing.starts[targets.rows] + targets.firsts
        index, places, rows = inputs.matches.of(firsts)
        role_sets = numpy.full((len(firsts), places.max(initial=0) + 1), PADDING)
        role_sets[:, 0] = self.unlisted
        role_sets[index, places] = own = rows[:, 0].copy()
        fits = self.chooser(targets.vectors(words), index, self.embedder.role_sets(own), rows[:, 1])
        masked = numpy.where(role_sets == PADDING, MASKED, 0).astype(numpy.float32).ravel()
        cells = send(index * role_sets.shape[1] + places, fits.device)
        scores = send(masked, fits.device).index_add(0, cells, fits)
        return role_sets, scores.view(role_sets.shape).log_softmax(1)
