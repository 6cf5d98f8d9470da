from collections.abc import Sequence
from typing import Any, NamedTuple, Optional

import numpy
import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.nn import InitializerApplicator
from more_itertools import chunked
from torch import Tensor

from fsrl_plugins.annotations import Frame, join_adjacent
from fsrl_plugins.formats.lexicons import stored_lexicon
from fsrl_plugins.metrics import FrameParsingScores
from fsrl_plugins.models.arguments import arguments_of
from fsrl_plugins.models.srl_model import SrlModel
from fsrl_plugins.modules import PADDING
from fsrl_plugins.modules.crf.span_crf import SpanCrf
from fsrl_plugins.modules.crf.span_decoding import RoleSpan, decode_likely_spans
from fsrl_plugins.modules.crf.span_distributions import SpanDistribution
from fsrl_plugins.modules.frame_encoder import FrameEncoder
from fsrl_plugins.modules.hardware import autocast
from fsrl_plugins.modules.int8 import use_int8
from fsrl_plugins.modules.one_pass.frame_chooser import FrameChooser
from fsrl_plugins.modules.one_pass.one_pass_encoder import OnePassEncoder
from fsrl_plugins.modules.one_pass.targets import Target, TargetFinder, Targets
from fsrl_plugins.text.lexical_units import LexicalUnits
from fsrl_plugins.text.windows import Window

# Roles are labelled for so many (target, word) pairs at a time, which bounds memory.
_PAIRS_AT_A_TIME = 4096


class _Encoded(NamedTuple):
    windows: Sequence[Window]
    words: Tensor  # Shape: (batch, words, dim)
    mask: Tensor  # Shape: (batch, words)


_Request = tuple[Target, Frame]


@Model.register("frame_parser")
class FrameParser(SrlModel):
    """
    Finds targets, chooses their frames and labels their roles, with one pass of the encoder over
    a sentence. It takes the targets, or the targets and frames, where they are given.

    Registered as a `Model` with name "frame_parser".

    # Parameters

    lexicon : `str`
        The same as the reader's.
    encoder : `OnePassEncoder`
    crf : `SpanCrf`
        Gives each role's leftmost span.
    further_spans : `bool`, optional (default = `True`)
        Whether a role may take a second span, as in "the man / who / left".
    target_threshold : `float`, optional (default = `0.4`)
        The chance above which a word starts a target.
    role_threshold : `float`, optional (default = `0.4`)
        The chance above which a span gets a role.
    int8 : `bool`, optional (default = `True`)
        Whether a CPU predicts with its larger matrix products in 8-bit integers. One that has
        bf16 still uses that for the small layers after the transformer.
    initializer : `InitializerApplicator`, optional
    """

    def __init__(
        self,
        vocab: Vocabulary,
        lexicon: str,
        encoder: Lazy[FrameEncoder],
        crf: Lazy[SpanCrf],
        further_spans: bool = True,
        target_threshold: float = 0.4,
        role_threshold: float = 0.4,
        int8: bool = True,
        initializer: Optional[InitializerApplicator] = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        if not (0 < target_threshold < 1 and 0 < role_threshold < 1):
            raise ConfigurationError("thresholds lie between 0 and 1")
        self.target_threshold, self.role_threshold = target_threshold, role_threshold
        self.lexicon = stored_lexicon(lexicon, self.serialization_dir)
        self._entries = list(self.lexicon.values())
        self._frame_ids = {name: index for index, name in enumerate(self.lexicon)}
        self._units = LexicalUnits(self.lexicon)

        self.encoder: OnePassEncoder = encoder.construct(lexicon=self.lexicon)
        word_dim, dim = self.encoder.transformer.get_output_dim(), self.encoder.get_output_dim()
        self.target_finder = TargetFinder(word_dim, dim, self.encoder.dropout.p)
        self.frame_chooser = FrameChooser(word_dim, dim, self.encoder.dropout.p)
        self.crfs = torch.nn.ModuleList([crf.construct(input_dim=dim)])
        if further_spans:
            self.crfs.append(SpanCrf(dim, hidden_dim=dim // 4, iterations=0))
        if int8:
            use_int8(self.encoder)
        self._metric = FrameParsingScores()
        if initializer is not None:
            initializer(self)

    def forward(
        self,
        inputs: dict[str, Tensor],
        window: list[Window],
        labels: Optional[list[list[numpy.ndarray]]] = None,
    ) -> dict[str, Any]:
        """`labels` has the gold spans of each frame of each window."""
        words = self.encoder.encode_words(**inputs)
        encoded = _Encoded(window, words, inputs["words"][..., 0] != PADDING)
        given = [
            (Target(row, one.places_of(frame)), frame)
            for row, one in enumerate(window)
            for frame in one.frames or ()
        ]
        output: dict[str, Any] = {}
        if labels is not None:
            spans = [one for own in labels for one in own]
            output["loss"] = self._reaching_all(self._loss(encoded, given, spans))
        if not self.training:
            with torch.no_grad():
                found = self._find_targets(encoded, [one.frames is None for one in window])
                output["frames"] = self._parse(encoded, given + found)
                if labels is not None:
                    self._score(encoded, given, output["frames"])
        return output

    def _loss(self, encoded: _Encoded, gold: list[_Request], spans: list[numpy.ndarray]) -> Tensor:
        places = [target for target, _ in gold]
        complete = [window.sentence.all_targets for window in encoded.windows]
        loss = 0.5 * self.target_finder.loss(*self._finder_inputs(encoded, complete), places)
        if not gold:
            return loss
        targets = Targets.of(places, encoded.words)
        frames = self._ids_of([frame for _, frame in gold], encoded)
        loss -= 0.5 * self._frame_scores(encoded, places, targets).gather(1, frames[:, None]).sum()

        distributions, role_mask = self._distributions(encoded, targets, frames)
        # Shape: (targets, roles, 2 spans, 2 positions)
        wanted = frames.new_full((*role_mask.shape, 2, 2), PADDING)
        wanted[role_mask] = torch.from_numpy(numpy.concatenate(spans)).to(wanted)
        for distribution, own in zip(distributions, wanted.unbind(2), strict=False):
            loss -= (distribution.log_prob(own.clamp(min=0)) * (own[..., 0] != PADDING)).sum()
        return loss / len(gold)

    def _score(self, encoded: _Encoded, gold: list[_Request], parsed: list[list[Frame]]) -> None:
        unnamed = [(target, Frame(frame.target)) for target, frame in gold]
        found = self._find_targets(encoded, [True] * len(parsed))
        settings = (parsed, self._parse(encoded, unnamed), self._parse(encoded, found))
        for window, *predicted in zip(encoded.windows, *settings, strict=True):
            self._metric(*predicted, window.frames, self.lexicon)

    def _find_targets(self, encoded: _Encoded, rows: list[bool]) -> list[_Request]:
        if not any(rows):
            return []
        inputs = self._finder_inputs(encoded, rows)
        requests = []
        for target, chance in self.target_finder.find(*inputs, self.target_threshold):
            sentence, words, *_ = encoded.windows[target.row]
            pieces = join_adjacent(sentence.text, (sentence.words[words[i]] for i in target.words))
            requests.append((target, Frame(pieces, score=chance)))
        return requests

    def _finder_inputs(
        self, encoded: _Encoded, rows: list[bool]
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        hints = numpy.zeros(encoded.mask.shape, numpy.int64)
        asked = numpy.zeros(encoded.mask.shape, bool)
        for row, (_, words, own, _, lowered) in enumerate(encoded.windows):
            hints[row, : len(words)] = self._units.hints(lowered)
            asked[row, own.start - words.start : own.stop - words.start] = rows[row]
        device = encoded.words.device
        return (
            encoded.words,
            torch.as_tensor(hints, device=device),
            encoded.mask,
            torch.as_tensor(asked, device=device),
        )

    def _parse(self, encoded: _Encoded, requests: list[_Request]) -> list[list[Frame]]:
        """The frames of each window, with a name and arguments."""
        chosen = [
            pair
            for some in chunked(requests, _PAIRS_AT_A_TIME)
            for pair in self._choose_frames(encoded, some)
        ]
        # Frames with as many roles go together, so that few roles are padding.
        order = sorted(range(len(chosen)), key=lambda i: len(self._entries[chosen[i][0]].roles))
        spans: dict[int, list[RoleSpan]] = {}
        for group in chunked(order, max(_PAIRS_AT_A_TIME // encoded.mask.size(1), 1)):
            targets = Targets.of([requests[i][0] for i in group], encoded.words)
            ids = targets.rows.new_tensor([chosen[i][0] for i in group])
            found = decode_likely_spans(
                *self._distributions(encoded, targets, ids), self.role_threshold
            )
            spans.update(zip(group, found, strict=True))
        parsed: list[list[Frame]] = [[] for _ in encoded.windows]
        for i, ((target, frame), (index, chance)) in enumerate(zip(requests, chosen, strict=True)):
            window, entry = encoded.windows[target.row], self._entries[index]
            arguments = arguments_of(spans[i], window.sentence, entry, window.words.start)
            parsed[target.row].append(
                Frame(frame.target, entry.name, arguments, frame.score * chance)
            )
        return parsed

    def _choose_frames(
        self, encoded: _Encoded, requests: list[_Request]
    ) -> list[tuple[int, float]]:
        """The id and chance of each one's frame, which is 1 where it was given."""
        places, frames = zip(*requests, strict=True)
        given = self._ids_of(frames, encoded)
        scores = self._frame_scores(encoded, places, Targets.of(places, encoded.words))
        log_probs, best = scores.max(-1)
        ids = torch.where(given == PADDING, best, given)
        chances = torch.where(given == PADDING, log_probs.exp(), 1.0)
        return list(zip(ids.tolist(), chances.tolist(), strict=True))

    def _ids_of(self, frames: Sequence[Frame], encoded: _Encoded) -> Tensor:
        ids = [PADDING if frame.name is None else self._frame_ids[frame.name] for frame in frames]
        return torch.tensor(ids, device=encoded.words.device)

    def _frame_scores(
        self, encoded: _Encoded, places: Sequence[Target], targets: Targets
    ) -> Tensor:
        candidates = [
            self._units.candidates(tuple(encoded.windows[row].lowered[word] for word in words))
            for row, words in places
        ]
        frames = self.encoder.lexicon.frames(slice(None))
        return self.frame_chooser(targets.vectors, frames, candidates)

    def _distributions(
        self, encoded: _Encoded, targets: Targets, frames: Tensor
    ) -> tuple[list[SpanDistribution], Tensor]:
        with autocast(frames.device, self.encoder.transformer.precision):
            vectors = self.encoder(encoded.words, encoded.mask, targets, frames)
            return [crf(vectors) for crf in self.crfs], vectors.role_mask
