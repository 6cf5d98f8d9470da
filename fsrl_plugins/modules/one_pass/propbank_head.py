import json
from typing import Optional

import torch
from torch import Tensor

from fsrl_plugins.annotations import Task
from fsrl_plugins.assets import ROWS, Assets
from fsrl_plugins.modules import PADDING
from fsrl_plugins.modules.crf.span_decoding import RoleSpan
from fsrl_plugins.modules.crf.span_distributions import MASKED
from fsrl_plugins.modules.hardware import autocast
from fsrl_plugins.modules.one_pass.choosers import SenseChooser
from fsrl_plugins.modules.one_pass.embedders import RoleSetEmbedder, rows_for
from fsrl_plugins.modules.one_pass.finder import TargetFinder
from fsrl_plugins.modules.one_pass.head import TaskHead, Thresholds
from fsrl_plugins.modules.one_pass.sentence_encoder import Words
from fsrl_plugins.modules.one_pass.span_labeler import SpanLabeler
from fsrl_plugins.modules.one_pass.target_encoder import TargetEncoder
from fsrl_plugins.modules.one_pass.targets import Targets, TaskInputs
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
        self._repeatable = {
            i for i, role in enumerate(self.labels) if role not in USUAL_DESCRIPTIONS
        }
        features = RoleSetEmbedder.features(self.lexicon)
        rows = assets.parsed(ROWS[self.task], lambda: json.dumps(rows_for(features)))
        self.embedder = RoleSetEmbedder(features, rows, role_set_dim)
        self.target_encoder = TargetEncoder(
            input_dim, role_set_dim, hidden_dim, layers, heads, dropout
        )
        self.finder = TargetFinder(input_dim, hidden_dim, REACH + MATCH_BITS, dropout)
        self.chooser = SenseChooser(input_dim, hidden_dim, role_set_dim, dropout)
        self.labeler = SpanLabeler(hidden_dim, len(self.labels))

    def frame_loss(self, words: Words, inputs: TaskInputs, gold: Targets) -> Tensor:
        role_sets, log_probs = self._senses(words, inputs, gold)
        return -log_probs[role_sets == gold.frames.unsqueeze(1)].sum()

    def best_frames(
        self, words: Words, inputs: TaskInputs, targets: Targets
    ) -> tuple[Tensor, Tensor]:
        role_sets, log_probs = self._senses(words, inputs, targets)
        best, places = log_probs.max(1, keepdim=True)
        return role_sets.gather(1, places)[:, 0], best[:, 0].exp()

    def role_loss(self, words: Words, inputs: TaskInputs, gold: Targets) -> Tensor:
        if self.training:
            hidden = torch.rand(len(gold.rows), device=gold.rows.device) < _HIDDEN_ROLE_SETS
            gold = gold._replace(frames=gold.frames.masked_fill(hidden, self.unlisted))
        arguments = inputs.gold_arguments()[:, [0, 1, 3, 4]]
        outside = arguments[:, 2] == PADDING
        taught = inputs.has_labels.index_fill(0, arguments[outside, 0], False)
        with autocast(taught.device, self.precision):
            return self.labeler.loss(*self._encode(words, gold), taught, arguments[~outside])

    def decode_roles(self, words: Words, targets: Targets) -> list[list[RoleSpan]]:
        with autocast(targets.rows.device, self.precision):
            encoded = self._encode(words, targets)
            return self.labeler.decode(*encoded, self.thresholds.role, self._repeatable)

    def _encode(self, words: Words, targets: Targets) -> tuple[Tensor, Tensor]:
        (vectors,) = self.target_encoder(words, targets, self.embedder.role_sets(targets.frames))
        return vectors, words.mask[targets.rows] & ~targets.members

    def _senses(self, words: Words, inputs: TaskInputs, targets: Targets) -> tuple[Tensor, Tensor]:
        """
        The candidates of each target and their log-probabilities, both (targets, 1 + matches).
        The first is `unlisted`, which is for a word with no other.
        """
        is_own = inputs.matches[..., 0][targets.rows] == targets.firsts.unsqueeze(1)
        index, places = is_own.nonzero(as_tuple=True)
        _, own, bits = inputs.matches[targets.rows[index], places].unbind(1)
        fits = self.chooser(
            targets.vectors(words.vectors), index, self.embedder.role_sets(own), bits
        )
        scores = fits.new_full((len(is_own), 1 + is_own.size(1)), MASKED)
        role_sets = torch.full_like(scores, PADDING, dtype=torch.long)
        scores[index, places + 1], role_sets[index, places + 1] = fits, own
        is_unlisted = ~is_own.any(1)
        scores[is_unlisted, 0], role_sets[is_unlisted, 0] = 0, self.unlisted
        return role_sets, scores.log_softmax(1)
