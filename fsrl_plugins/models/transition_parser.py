from dataclasses import replace
from typing import Any, Optional

import numpy
import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import TextFieldTensors, Vocabulary
from allennlp.models import Model
from allennlp.nn import InitializerApplicator
from torch import Tensor

from fsrl_plugins.annotations import Argument, Frame, Sentence, Task
from fsrl_plugins.dataset_readers.steps_field import ROLES, SENSES
from fsrl_plugins.dataset_readers.window_field import WindowBatch
from fsrl_plugins.errors import InputError
from fsrl_plugins.metrics import DependencySrlScores
from fsrl_plugins.models.srl_model import SrlModel
from fsrl_plugins.modules import PADDING
from fsrl_plugins.modules.int8 import use_steady_floats
from fsrl_plugins.modules.lstms import use_int8_lstms
from fsrl_plugins.modules.transition_parser.head_words import HeadWords
from fsrl_plugins.modules.transition_parser.scorer import TransitionScorer
from fsrl_plugins.modules.transition_parser.search import BeamSearch, Parse
from fsrl_plugins.modules.transition_parser.senses import PredicateLabeler
from fsrl_plugins.modules.transition_parser.span_parser import Reading, SpanParser
from fsrl_plugins.modules.transition_parser.states import Sentences
from fsrl_plugins.modules.transition_parser.word_encoder import WordEncoder
from fsrl_plugins.ragged import table
from fsrl_plugins.transitions import Action, Order


@Model.register("transition_parser")
class TransitionParser(SrlModel):
    """
    Finds predicates, senses and argument heads, as in "End-to-end Semantic Role Labeling with
    Neural Transition-based Model" (Fei et al., 2021).

    Registered as a `Model` with name "transition_parser".

    # Parameters

    encoder : `WordEncoder`
    scorer : `TransitionScorer`, optional
        Its defaults are Fei et al.'s high-order model.
    span_parser : `SpanParser`, optional
        A trained parser of PropBank spans, whose view of the sentence every decision then has.
    head_words : `HeadWords`, optional
        The layers that read it.
    beam_size : `int`, optional (default = `1`)
    beam_margin : `float`, optional (default = `3.0`)
        A hypothesis is dropped when its log-probability is this far below the best.
    int8 : `bool`, optional (default = `True`)
        Whether a CPU with AVX-512 VNNI predicts with its LSTMs' products in 8-bit integers.
    initializer : `InitializerApplicator`, optional
    """

    def __init__(
        self,
        vocab: Vocabulary,
        encoder: Lazy[WordEncoder],
        scorer: Optional[Lazy[TransitionScorer]] = None,
        span_parser: Optional[SpanParser] = None,
        head_words: Optional[Lazy[HeadWords]] = None,
        beam_size: int = 1,
        beam_margin: float = 3.0,
        int8: bool = True,
        initializer: Optional[InitializerApplicator] = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        if beam_size < 1 or beam_margin <= 0:
            raise ConfigurationError("need beam_size >= 1 and beam_margin > 0")
        self._roles = list(vocab.get_index_to_token_vocabulary(ROLES).values())
        if not self._roles:
            raise InputError("the training data has no argument to learn from")
        feature_dim = 0 if span_parser is None else span_parser.word_dim
        self.encoder: WordEncoder = encoder.construct(feature_dim=feature_dim)
        dim = self.encoder.output_dim
        self.span_parser = span_parser
        self.head_words: Optional[HeadWords] = span_parser and (
            head_words or Lazy(HeadWords)
        ).construct(word_dim=dim, pair_dim=span_parser.pair_dim)
        self.scorer = (scorer or Lazy(TransitionScorer)).construct(
            input_dim=dim,
            roles=len(self._roles),
            span_dim=0 if self.head_words is None else self.head_words.dim,
        )
        senses = list(vocab.get_index_to_token_vocabulary(SENSES).values())
        self.labeler = PredicateLabeler(dim, senses, len(self._roles))
        self.beam_size, self.beam_margin = beam_size, beam_margin
        if int8:
            use_int8_lstms(self)
            for feeding_lstms in filter(None, (self.encoder, self.head_words, self.scorer.states)):
                use_steady_floats(feeding_lstms)
        self._metric = DependencySrlScores()
        if initializer is not None:
            initializer(self)

    def forward(
        self,
        inputs: TextFieldTensors,
        given: dict[str, Tensor],
        sentence: list[Sentence],
        lemmas: list[list[str]],
        tree: Optional[dict[str, Tensor]] = None,
        labels: Optional[dict[str, Tensor]] = None,
        order: Optional[list[Order]] = None,
        windows: Optional[WindowBatch] = None,
        taught_tree: Optional[dict[str, Tensor]] = None,
    ) -> dict[str, Any]:
        self._check(order, tree, windows)
        lengths = numpy.array([len(one.words) for one in sentence])
        reading = self.span_parser and self.span_parser(windows, lengths)
        words = self.encoder(inputs, lengths, tree, reading and reading.features)
        spans, tree_loss = None, 0
        if self.head_words is not None:
            heads = (tree or taught_tree or {}).get("heads")
            spans, tree_loss = self.head_words(self.span_parser, reading, words, heads)
        encoded = self.scorer.encode(words, lengths, tree and tree["heads"], spans)
        output: dict[str, Any] = {}
        if labels is not None:
            loss = (self._loss(words, encoded, lemmas, **labels) + tree_loss) / len(sentence)
            output["loss"] = self._reaching_all(loss)
        if not self.training:
            with torch.no_grad():
                predicates = given["predicates"].cpu().numpy()
                search = BeamSearch(
                    self.scorer, encoded, predicates, self.beam_size, self.beam_margin
                )
                parses = search.run()
                output["parse_score"] = [parse.score for parse in parses]
                output["frames"] = self._frames(parses, words, sentence, lemmas, reading)
            for index, (frames, gold) in enumerate(zip(output["frames"], sentence, strict=True)):
                if labels is None:
                    output["frames"][index] = _with_given(frames, gold)
                else:
                    self._metric(frames, gold.frames or ())
        return output

    def _check(self, order: Optional[list[Order]], tree: object, windows: object) -> None:
        if order and order[0] is not self.scorer.order:
            raise ConfigurationError(
                f"the reader's `order` must be the model's, {self.scorer.order}"
            )
        is_told = self.head_words is not None and self.head_words.guesser is None
        if tree is None and (self.encoder.tree is not None or self.scorer.tree_paths or is_told):
            raise ConfigurationError("the model uses trees, so its reader's `syntax` needs heads")
        if windows is None and self.span_parser is not None:
            raise ConfigurationError("the model has a `span_parser`, so its reader needs the same")

    def _loss(
        self,
        words: Tensor,
        encoded: Sentences,
        lemmas: list[list[str]],
        actions: Tensor,
        taught: Tensor,
        roles: Tensor,
        senses: Tensor,
    ) -> Tensor:
        # `evaluate --extend-vocab` adds roles that the heads lack.
        roles = roles.masked_fill(roles >= len(self._roles), PADDING)
        opens = actions == Action.PRD_GEN
        passed = ((actions == Action.NO_PRD) | (actions == Action.SHIFT)).cumsum(1)
        row, word = opens.nonzero()[:, 0], passed[opens]
        own = [lemmas[i][j] for i, j in zip(row.tolist(), word.tolist(), strict=True)]
        own_roles = (roles[opens] + 1).masked_fill(taught[actions == Action.SHIFT] < 0, PADDING)
        loss = self.labeler(words[row, word], own, senses[opens], own_roles)
        return sum(self.scorer(encoded, actions, taught, roles).values(), loss)

    def _frames(
        self,
        parses: list[Parse],
        words: Tensor,
        sentences: list[Sentence],
        lemmas: list[list[str]],
        reading: Optional[Reading],
    ) -> list[list[Frame]]:
        found = [(row, word) for row, parse in enumerate(parses) for word in parse.predicates]
        vectors = words[[row for row, _ in found], [word for _, word in found]]
        labels = self.labeler.decode(vectors, [lemmas[row][word] for row, word in found])
        if self.span_parser is not None and reading is not None:
            listed = self.span_parser.senses(reading, *table(found, 2).T)
            labels = [
                (sense or own[0], *own[1:]) for sense, own in zip(listed, labels, strict=True)
            ]
        frames: list[list[Frame]] = [[] for _ in parses]
        for (row, predicate), (sense, own_role, own_probability) in zip(found, labels, strict=True):
            spans = sentences[row].words
            arcs = [arc[1:] for arc in parses[row].arcs if arc.predicate == predicate]
            if own_role is not None:
                arcs.append((predicate, own_role, own_probability))
            arguments = tuple(
                Argument(role, spans[word], probability)
                for word, label, probability in sorted(arcs)
                for role in self._roles[label].split("|")
            )
            score = parses[row].predicates[predicate]
            frames[row].append(Frame((spans[predicate],), sense, arguments, score, Task.DEPENDENCY))
        return frames


def _with_given(frames: list[Frame], sentence: Sentence) -> list[Frame]:
    """Where the user gave the targets, keeps their order, and any sense that came with them."""
    if sentence.frames is None:
        return frames
    found = {frame.target[0]: frame for frame in frames}
    own = (
        found[sentence.words[sentence.word_range(each.target[0])[0]]] for each in sentence.frames
    )
    return [
        replace(frame, target=asked.target, name=asked.name or frame.name)
        for frame, asked in zip(own, sentence.frames, strict=True)
    ]
