from dataclasses import replace
from typing import Any, Optional

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.nn import InitializerApplicator
from torch import Tensor

from fsrl_plugins.annotations import Frame, Sentence
from fsrl_plugins.lexicon import FrameEntry
from fsrl_plugins.metrics import ExactMatchF1
from fsrl_plugins.models.arguments import arguments_of
from fsrl_plugins.models.srl_model import SrlModel
from fsrl_plugins.modules import PADDING
from fsrl_plugins.modules.crf.span_crf import SpanCrf
from fsrl_plugins.modules.crf.span_decoding import decode_spans
from fsrl_plugins.modules.frame_encoder import FrameEncoder


@Model.register("arbitrary_order_crf")
class ArbitraryOrderCrf(SrlModel):
    """
    Labels the roles of a given target and frame, as in "Frame Semantic Role Labeling Using
    Arbitrary-Order Conditional Random Fields" (Ai and Tu, 2024).

    Registered as a `Model` with name "arbitrary_order_crf".

    # Parameters

    encoder : `FrameEncoder`
        Gives vectors for the words and the roles.
    crf : `SpanCrf`, optional
        Its defaults are theirs.
    allow_overlap : `bool`, optional (default = `False`)
        Whether two roles of a target may share a word, as in their Eq. 10.
    initializer : `InitializerApplicator`, optional
    """

    def __init__(
        self,
        vocab: Vocabulary,
        encoder: FrameEncoder,
        crf: Optional[Lazy[SpanCrf]] = None,
        allow_overlap: bool = False,
        initializer: Optional[InitializerApplicator] = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.encoder = encoder
        self.crf = (crf or Lazy(SpanCrf)).construct(input_dim=encoder.get_output_dim())
        self._allow_overlap = allow_overlap
        self._metric = ExactMatchF1()
        if initializer is not None:
            initializer(self)

    def forward(
        self,
        inputs: dict[str, Tensor],
        sentence: list[Sentence],
        target: list[tuple[Frame, FrameEntry, int]],
        labels: Optional[dict[str, Tensor]] = None,
    ) -> dict[str, Any]:
        """Each `target` is the frame to label, its entry, and the first word that is encoded."""
        encoded = self.encoder(**inputs)
        distribution = self.crf(encoded)
        output: dict[str, Any] = {}
        if labels is not None:
            # Shape: (batch, roles)
            known = labels["spans"][..., 0] != PADDING
            log_probs = distribution.log_prob(labels["spans"].clamp(min=0)) * known
            output["loss"] = -(log_probs.sum(-1) / known.sum(-1).clamp(min=1)).mean()  # Eq. 21
        if not self.training:
            with torch.no_grad():
                spans = decode_spans(distribution.table(), encoded.role_mask, self._allow_overlap)
            output["frames"] = [
                [replace(frame, arguments=arguments_of(found, one, entry, offset))]
                for found, one, (frame, entry, offset) in zip(spans, sentence, target, strict=True)
            ]
            if labels is not None:
                for predicted, (gold, entry, _) in zip(output["frames"], target, strict=True):
                    self._metric(predicted, [gold], {entry.name: entry})
        return output
