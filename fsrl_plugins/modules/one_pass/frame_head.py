import json
from collections.abc import Sequence
from typing import Optional

import numpy
import torch
from allennlp.common import Lazy
from numpy import ndarray
from torch import Tensor, nn

from fsrl_plugins import format_1
from fsrl_plugins.annotations import Task
from fsrl_plugins.assets import ROWS, Assets
from fsrl_plugins.modules import PADDING
from fsrl_plugins.modules.crf.span_crf import SpanCrf
from fsrl_plugins.modules.crf.span_decoding import (
    RoleSpans,
    decode_likely_spans,
)
from fsrl_plugins.modules.crf.span_distributions import SpanDistribution
from fsrl_plugins.modules.frame_encoder import EncodedTargets
from fsrl_plugins.modules.int8 import autocast_unless_int8
from fsrl_plugins.modules.one_pass.choosers import FrameChooser, matching_units
from fsrl_plugins.modules.one_pass.embedders import FrameEmbedder, rows_for
from fsrl_plugins.modules.one_pass.finder import TargetFinder
from fsrl_plugins.modules.one_pass.head import TaskHead, Thresholds
from fsrl_plugins.modules.one_pass.target_encoder import Roles, TargetEncoder
from fsrl_plugins.modules.one_pass.targets import Targets, TaskInputs, Words
from fsrl_plugins.modules.packing import Packing
from fsrl_plugins.modules.transfers import Steps, send
from fsrl_plugins.text.lexical_units import HINT_BITS


class FrameHead(TaskHead):
    """
    FrameNet's frames, or a user's own. Each frame has its own roles, and each role a span CRF's
    distribution.

    # Parameters

    input_dim : `int`
        The model supplies it, and `precision`.
    lexicon : `str`
        The same as the reader's.
    crf : `SpanCrf`
        Gives each role's leftmost span.
    further_spans : `bool`, optional (default = `True`)
        Whether a role may take a second span, as in "the man / who / left".
    hidden_dim : `int`, optional (default = `256`)
    layers : `int`, optional (default = `2`)
    heads : `int`, optional (default = `4`)
    dropout : `float`, optional (default = `0.1`)
    target_threshold : `float`, optional (default = `0.4`)
        The probability above which a word starts a target.
    frame_threshold : `float`, optional (default = `0.3`)
        A target that was found is dropped unless one frame's probability is above this.
    role_threshold : `float`, optional (default = `0.4`)
        The probability above which a span gets a role.
    """

    task = Task.FRAMES
    embedder: FrameEmbedder

    def __init__(
        self,
        input_dim: int,
        precision: str,
        lexicon: str,
        crf: Lazy[SpanCrf],
        further_spans: bool = True,
        hidden_dim: int = 256,
        layers: int = 2,
        heads: int = 4,
        dropout: float = 0.1,
        target_threshold: float = 0.4,
        frame_threshold: float = 0.3,
        role_threshold: float = 0.4,
        serialization_dir: Optional[str] = None,
    ) -> None:
        super().__init__(Thresholds(target_threshold, frame_threshold, role_threshold), precision)
        assets = Assets(serialization_dir)
        self.lexicon = assets.lexicon(self.task, lexicon)
        features = FrameEmbedder.features(self.lexicon)
        rows = (
            format_1.row_names(self.lexicon)
            if assets.version == 1
            else assets.parsed(ROWS[self.task], lambda: json.dumps(rows_for(features)))
        )
        # A checkpoint's optimiser knows the weights by their order, so new modules go last.
        self.embedder = FrameEmbedder(self.lexicon, features, rows, hidden_dim)
        self.target_encoder = TargetEncoder(
            input_dim, hidden_dim, hidden_dim, layers, heads, dropout, precision
        )
        self.finder = TargetFinder(input_dim, hidden_dim, HINT_BITS, dropout)
        self.chooser = FrameChooser(input_dim, hidden_dim, dropout)
        self.crfs = nn.ModuleList([crf.construct(input_dim=hidden_dim)])
        if further_spans:
            self.crfs.append(SpanCrf(hidden_dim, hidden_dim=hidden_dim // 4, iterations=0))

    def frame_loss(self, words: Words, inputs: TaskInputs, gold: Targets) -> Tensor:
        frames = send(gold.frames[:, None], words.packing.device)
        return -self._frame_scores(words, inputs, gold).gather(1, frames).sum()

    def best_frames(
        self, words: Words, inputs: TaskInputs, targets: Targets
    ) -> Steps[Sequence[ndarray]]:
        log_probs, frames = self._frame_scores(words, inputs, targets).max(-1)
        return (yield frames, log_probs.exp())

    def role_loss(self, words: Words, inputs: TaskInputs, gold: Targets) -> Tensor:
        distributions, role_mask = self._distributions(words, gold)
        kept = inputs.arguments[inputs.arguments[:, 2] < len(self.crfs)]
        (target, role, rank), edges = kept[:, :3].T, kept[:, 3:]
        # Shape: (spans, targets, roles, 2). Word i is at position i + 1, and (0, 0) is no span.
        spans = numpy.zeros((len(self.crfs), *role_mask.shape, 2), numpy.int64)
        spans[rank, target, role] = numpy.where(edges == PADDING, PADDING, edges + 1)
        is_known = (spans[..., 0] != PADDING) & inputs.has_labels[:, None]
        wanted, known = (send(each, role_mask.device) for each in (spans.clip(0), is_known))
        log_probs = [each.log_prob(own) for each, own in zip(distributions, wanted, strict=True)]
        return -(torch.stack(log_probs) * (known & role_mask)).sum()

    def decode_roles(self, words: Words, targets: Targets) -> Steps[RoleSpans]:
        return decode_likely_spans(*self._distributions(words, targets), self.thresholds.role)

    def role_counts(self, targets: Targets) -> ndarray:
        return self.embedder.role_counts[targets.frames]

    def _frame_scores(self, words: Words, inputs: TaskInputs, targets: Targets) -> Tensor:
        candidates = matching_units(inputs.matches, targets, words.packing.starts)
        return self.chooser(targets.vectors(words), self.embedder.frames(), candidates)

    def _distributions(
        self, words: Words, targets: Targets
    ) -> tuple[list[SpanDistribution], Tensor]:
        roles = Packing(self.role_counts(targets), words.packing.device)
        ids = self.embedder.first_roles[targets.frames][roles.rows] + roles.places
        with autocast_unless_int8(self, roles.device, self.precision):
            frames = self.embedder.frames(targets.frames)
            (positions, own), (queries, _) = self.target_encoder(
                words, targets, frames, Roles(self.embedder.roles(ids), roles)
            )
            encoded = EncodedTargets(
                nn.functional.pad(own.pad(positions), (0, 0, 1, 0)),
                nn.functional.pad(own.mask, (1, 0), value=True),
                roles.pad(queries if len(ids) else positions),  # A frame may have no role.
                roles.mask,
            )
            return [crf(encoded) for crf in self.crfs], roles.mask
