"""What a trained parser of PropBank spans makes of a sentence, as features."""

from typing import TYPE_CHECKING, NamedTuple, Optional, Self

import numpy
import torch
from allennlp.common import FromParams, Params
from allennlp.common.params import remove_keys_from_params
from allennlp.models.archival import get_weights_path
from numpy import ndarray
from torch import Tensor, nn

from fsrl_plugins.annotations import Task
from fsrl_plugins.archive import unpacked
from fsrl_plugins.modules import PADDING
from fsrl_plugins.modules.int8 import autocast_unless_int8, restore_weights, use_int8
from fsrl_plugins.modules.lstms import take
from fsrl_plugins.modules.one_pass.propbank_head import PropBankHead
from fsrl_plugins.modules.one_pass.sentence_encoder import SentenceEncoder
from fsrl_plugins.modules.one_pass.targets import Targets, TaskInputs, Words
from fsrl_plugins.modules.transfers import rows_at, send
from fsrl_plugins.ragged import spread, table
from fsrl_plugins.span_parser_files import span_parser_files

if TYPE_CHECKING:
    from fsrl_plugins.dataset_readers.window_field import WindowBatch


class Reading(NamedTuple):
    """A batch of sentences as the span parser has encoded it. A long one has several windows."""

    features: Tensor  # Shape: (batch, words, word_dim)
    lengths: ndarray
    window_of: ndarray  # Shape: (batch, words). The window that answers for each word.
    offsets: ndarray  # Shape: (windows,). Each one's first word in its sentence.
    words: Words
    inputs: TaskInputs


class Spans(NamedTuple):
    """What it makes of each word of the sentence, for each of some predicates."""

    features: Tensor  # Shape: (predicates, words, pair_dim)
    # Shape: (predicates, words, words). The probability that one argument holds both words.
    together: Tensor


class SpanParser(nn.Module, FromParams):
    """
    The encoder and the PropBank head of a one-pass parser, which training leaves as they are.

    # Parameters

    pretrained_file : `str`, optional
        `propbank-en` or another archive, and the same as the reader's `span_parser`. AllenNLP
        drops keys of this name when it loads an archive, which then has all that is needed.
    senses : `bool`, optional (default = `True`)
        Whether it chooses the sense of each predicate that its lexicon lists. Turn this off
        where the training data's senses are not PropBank's.
    int8 : `bool`, optional (default = `True`)
        Whether a CPU runs it in 8-bit integers, in training too.
    """

    def __init__(
        self,
        pretrained_file: Optional[str] = None,
        senses: bool = True,
        int8: bool = True,
        serialization_dir: Optional[str] = None,
    ) -> None:
        super().__init__()
        with span_parser_files(pretrained_file, serialization_dir) as (folder, config):
            settings = Params(config["model"])
            remove_keys_from_params(settings)
            self.encoder = SentenceEncoder.from_params(
                settings["encoder"], tasks=[Task.PROPBANK], serialization_dir=folder
            )
            dim, precision = self.encoder.get_output_dim(), self.encoder.transformer.precision
            self.head = PropBankHead.from_params(
                settings["propbank"], input_dim=dim, precision=precision, serialization_dir=folder
            )
        if pretrained_file is not None:
            self._load(pretrained_file)
        if int8:
            use_int8(self, but=[self.head.embedder])
        self.requires_grad_(False).eval()
        self._senses = list(self.head.lexicon) if senses else []
        self.word_dim = 2 * dim + 1
        self.pair_dim = self.head.labeler.ends.in_features + len(self.head.labels) + 3

    def train(self, mode: bool = True) -> Self:
        return super().train(False)

    @torch.no_grad()
    def forward(self, batch: "WindowBatch", lengths: ndarray) -> Reading:
        encoding, inputs = self.encoder(batch.pieces), batch.tasks[Task.PROPBANK]
        words = self.encoder.words(encoding, Task.PROPBANK)
        is_predicate = self.head.finder(words, inputs.hints)[0].sigmoid().unsqueeze(1)
        features = torch.cat([self.encoder.words(encoding).vectors, words.vectors, is_predicate], 1)
        offsets, owned = table(((w.words.start, len(w.own)) for w in batch.windows), 2).T
        window_of = numpy.zeros((len(lengths), lengths.max()), int)
        window_of[spread(lengths)] = spread(owned)[0]
        places = (numpy.arange(lengths.max()) - offsets[window_of]).clip(min=0)
        places = numpy.minimum(places, words.packing.lengths[window_of] - 1)
        features = rows_at(features, (words.packing.starts[window_of] + places).ravel())
        return Reading(
            features.unflatten(0, window_of.shape), lengths, window_of, offsets, words, inputs
        )

    @torch.no_grad()
    def spans(self, reading: Reading, sentence: ndarray, predicate: ndarray) -> Spans:
        """Words outside the predicate's window are in no argument."""
        head, words, targets = self.head, reading.words, _targets(reading, sentence, predicate)
        role_sets, log_probs = head.senses(words, reading.inputs, targets)
        candidates = head.embedder.role_sets(role_sets.clip(min=0).ravel())
        senses = (log_probs.exp().unsqueeze(2) * candidates.unflatten(0, role_sets.shape)).sum(1)
        places = numpy.arange(reading.window_of.shape[1]) - reading.offsets[targets.rows, None]
        is_seen = (places >= 0) & (places < words.packing.lengths[targets.rows, None])
        is_free = is_seen & (places != targets.firsts[:, None])
        device = words.packing.device
        with autocast_unless_int8(head, device, head.precision):
            ((packed, own),) = head.target_encoder(words, targets, senses)
            vectors = take(own.pad(packed), places) * send(is_seen[..., None], device)
            scores = head.labeler(vectors, send(is_free, device))
        spans = scores.probabilities()
        vectors, together = vectors.float(), holding_both(spans)
        inside = together.diagonal(dim1=1, dim2=2).unsqueeze(2)
        parts = [weights @ vectors for weights in shares_of_ends_and_mean(spans)]
        labels = head.labeler.label(torch.cat(parts, 2) / inside.clamp(min=1e-4)).softmax(2)
        edges = torch.stack([spans.sum(2), spans.sum(1)], dim=2)
        return Spans(torch.cat([vectors, labels * inside, inside, edges], dim=2), together)

    @torch.no_grad()
    def senses(
        self, reading: Reading, sentence: ndarray, predicate: ndarray
    ) -> list[Optional[str]]:
        """The likeliest role set of each predicate, or `None` where it has none to give."""
        if not (self._senses and len(sentence)):
            return [None] * len(sentence)
        targets = _targets(reading, sentence, predicate)
        role_sets, log_probs = self.head.senses(reading.words, reading.inputs, targets)
        best = role_sets[numpy.arange(len(role_sets)), log_probs.argmax(1).tolist()]
        return [None if index == self.head.unlisted else self._senses[index] for index in best]

    def _load(self, archive: str) -> None:
        with unpacked(archive) as folder:
            weights = torch.load(get_weights_path(folder), map_location="cpu")
        restore_weights(weights)
        own = {name.replace("heads.propbank.", "head."): each for name, each in weights.items()}
        self.load_state_dict({name: own[name] for name in self.state_dict()})


def holding_both(spans: Tensor) -> Tensor:
    """From a weight for each first and last word, the sum over the spans that hold two words."""
    upper = _ending_from(spans.cumsum(1)).triu()
    return upper + upper.triu(1).mT


def shares_of_ends_and_mean(spans: Tensor) -> list[Tensor]:
    """Over the spans that hold each word, every word's weight as the first, last and mean word."""
    places = torch.arange(spans.size(1), device=spans.device)
    widths = (places - places.unsqueeze(1) + 1).clamp(min=1)
    return [_ending_from(spans).triu().mT, spans.cumsum(1).triu(), holding_both(spans / widths)]


def _ending_from(spans: Tensor) -> Tensor:
    return spans.flip(2).cumsum(2).flip(2)


def _targets(reading: Reading, sentence: ndarray, predicate: ndarray) -> Targets:
    rows = reading.window_of[sentence, predicate]
    places = predicate - reading.offsets[rows]
    members = numpy.arange(reading.words.packing.width) == places[:, None]
    return Targets(rows, members, numpy.full_like(rows, PADDING), numpy.ones(len(rows)))
