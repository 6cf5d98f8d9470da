"""
Beam search, stepping every hypothesis of every sentence together. A beam of 1 is greedy decoding.

The search goes in rounds. Each sentence moves on word by word until one of its hypotheses opens a
predicate. The inner stacks of all those predicates are computed in one call, and their arcs are
decided in step. Hypotheses that passed over the word wait, and meet the others after it, so that
those with more predicates, and so more steps, are never pruned for being ahead.
"""

import math
from typing import NamedTuple, Optional

import numpy
import torch
from numpy import ndarray
from torch import Tensor

from fsrl_plugins.modules import PADDING
from fsrl_plugins.modules.lstms import Pusher
from fsrl_plugins.modules.transfers import fetch, rows_at, send
from fsrl_plugins.modules.transition_parser.hypotheses import Hypotheses, best_scores, survivors
from fsrl_plugins.modules.transition_parser.scorer import ArcFeatures, TransitionScorer
from fsrl_plugins.modules.transition_parser.states import Sentences
from fsrl_plugins.modules.transition_parser.steppers import Course, stepper_for
from fsrl_plugins.transitions import Action


class Arc(NamedTuple):
    predicate: int
    word: int
    role: int
    probability: float


class Parse(NamedTuple):
    """`score` is the log-probability of the actions. `predicates` has each one's probability."""

    score: float
    predicates: dict[int, float]
    arcs: list[Arc]


class BeamSearch:
    """
    One search. Hypotheses more than `margin` below their sentence's best are dropped.

    `given` (batch, words) is 1 for a word that must be a predicate, 0 for one that must not,
    and `PADDING` where the parser decides.
    """

    def __init__(
        self,
        scorer: TransitionScorer,
        sentences: Sentences,
        given: ndarray,
        size: int,
        margin: float,
    ) -> None:
        self._scorer, self._sentences, self._given = scorer, sentences, given
        self._size, self._margin = size, margin
        self._history = Pusher(scorer.states.history, scorer.states.actions.weight)
        self._lengths = sentences.lengths
        self._position = numpy.zeros_like(self._lengths)
        self._projected = scorer.action_head.project(sentences.tables)
        self._device = sentences.words.device
        words = scorer.states.word_states(sentences)
        shares = scorer.static_shares(self._projected, words)
        told = given[words.sentence, words.word, None]
        forced = numpy.where(told == numpy.arange(2), 0.0, -numpy.inf)
        forced = numpy.where(told == PADDING, numpy.nan, forced).astype(numpy.float32)
        self._words = Course(words, shares, None, forced=send(forced, self._device))
        self._first_word = numpy.cumsum(self._lengths) - self._lengths
        # Of every pair state so far.
        self._distributions: Optional[Tensor] = None
        self._pair_count = 0
        # Of every arc that any hypothesis has made: role features; (predicate, word, log-prob).
        self._arc_features: list[ArcFeatures] = []
        self._arcs: list[tuple[int, int, float]] = []

    def run(self) -> list[Parse]:
        batch, width = self._given.shape
        beam = Hypotheses(
            sentence=numpy.arange(batch),
            score=numpy.zeros(batch),
            greedy=numpy.ones(batch, dtype=bool),
            predicates=numpy.full((batch, width), numpy.nan, dtype=numpy.float32),
            arcs=numpy.zeros((batch, 0, 2), dtype=int),
            history=self._history.empty(batch),
        )
        finished: list[Hypotheses] = []
        while True:
            waiting, opened = self._to_next_predicates(beam, finished)
            if not len(opened):
                return self._best_parses(Hypotheses.join(finished))
            beam = Hypotheses.join([waiting, self._decide_arcs(opened, waiting)])
            beam = beam[self._survivors(beam.sentence, beam.score, beam.greedy)]
            self._position[numpy.unique(beam.sentence)] += 1

    def _to_next_predicates(
        self, beam: Hypotheses, finished: list[Hypotheses]
    ) -> tuple[Hypotheses, Hypotheses]:
        """Those that passed over their sentence's next predicate, and those that opened it."""
        stopped = [beam[numpy.zeros(0, dtype=int)]]
        course = self._words._replace(distributions=self._distributions)
        stepper = stepper_for(self._scorer, self._history, course, self._size)
        while True:
            ended = self._position[beam.sentence] == self._lengths[beam.sentence]
            if ended.any():
                finished.append(beam[ended])
                beam = beam[~ended]
            if not len(beam):
                break
            word = self._position[beam.sentence]
            rows = self._first_word[beam.sentence] + word
            log_probs = stepper.log_probs(beam, rows)
            beam, parent, opens = self._expand(beam, log_probs, compare_choices=False)
            stepper.take(beam, rows[parent], opens)
            beam.predicates[opens, word[parent[opens]]] = log_probs[parent[opens], 1]
            if opens.any():
                stops = numpy.isin(beam.sentence, beam.sentence[opens])
                stopped.append(beam[stops])
                beam = beam[~stops]
            self._position[numpy.unique(beam.sentence)] += 1
        beam = Hypotheses.join(stopped)
        passed = numpy.isnan(
            beam.predicates[numpy.arange(len(beam)), self._position[beam.sentence]]
        )
        return beam[passed], beam[~passed]

    def _decide_arcs(self, beam: Hypotheses, waiting: Hypotheses) -> Hypotheses:
        """Takes each open predicate through all the other words, and SHIFT."""
        scorer, sentence = self._scorer, numpy.unique(beam.sentence)
        pairs = scorer.states.pair_states(
            self._sentences, sentence, self._position[sentence], scorer.order
        )
        shares = scorer.static_shares(self._projected, pairs)
        first_pair = self._remember(scorer.pair_action_logits(self._sentences, pairs))
        course = Course(pairs, shares, self._distributions, first_pair)
        stepper = stepper_for(scorer, self._history, course, self._size)
        first_row = numpy.searchsorted(pairs.sentence, numpy.arange(len(self._lengths)))
        # Scores only fall, so what is too far behind a waiting hypothesis can go at once.
        rivals = best_scores(waiting.sentence, waiting.score, len(self._lengths))
        done, arc_rows, arc_histories = [], [], []
        for step in range(self._lengths.max()):
            ended = self._lengths[beam.sentence] == step + 1
            if ended.any():
                done.append(beam[ended])
                beam = beam[~ended]
            if not len(beam):
                break
            rows = first_row[beam.sentence] + step
            log_probs = stepper.log_probs(beam, rows)
            beam, parent, takes = self._expand(beam, log_probs, rivals=rivals)
            rows = rows[parent]
            if takes.any():
                made = numpy.flatnonzero(takes)
                numbers = len(self._arcs) + numpy.arange(len(made))
                beam.add_arcs(made, numpy.stack([numbers, first_pair + rows[made]], axis=1))
                found = (
                    pairs.word[rows[made]],
                    pairs.candidate[rows[made]],
                    log_probs[parent[made], 1],
                )
                self._arcs += zip(*(column.tolist() for column in found), strict=True)
                arc_rows.append(rows[made])
                arc_histories.append(rows_at(beam.history[:, -1], made))
            stepper.take(beam, rows, takes)
        if arc_rows:
            arcs, history = numpy.concatenate(arc_rows), torch.cat(arc_histories)
            self._arc_features.append(scorer.arc_features(self._sentences, pairs, arcs, history))
        beam = Hypotheses.join([beam, *done])
        shifts = send(numpy.full(len(beam), Action.SHIFT), self._device)
        beam.history = self._history.push(beam.history, shifts)
        return beam

    def _remember(self, pair_logits: Optional[Tensor]) -> int:
        """Keeps the distributions of some pair states, and gives the number of the first."""
        first = self._pair_count
        if pair_logits is not None:
            earlier = [] if self._distributions is None else [self._distributions]
            self._distributions = torch.cat([*earlier, pair_logits.softmax(-1)])
            self._pair_count = len(self._distributions)
        return first

    def _expand(
        self,
        beam: Hypotheses,
        log_probs: ndarray,
        compare_choices: bool = True,
        rivals: Optional[ndarray] = None,
    ) -> tuple[Hypotheses, ndarray, ndarray]:
        """The children that survive, each one's parent, and whether it took the second action."""
        if self._size == 1:
            # Each has one child, which can take its place without a copy.
            beam.score = beam.score + log_probs.max(1)
            return beam, numpy.arange(len(beam)), log_probs.argmax(1) == 1
        sentence, choice = numpy.repeat(beam.sentence, 2), numpy.tile([0, 1], len(beam))
        score = (beam.score[:, None] + log_probs).ravel()
        greedy = numpy.repeat(beam.greedy, 2) & (choice == numpy.repeat(log_probs.argmax(1), 2))
        group = sentence if compare_choices else 2 * sentence + choice
        kept = self._survivors(sentence, score, greedy, group, rivals)
        children = beam[kept // 2]
        children.score, children.greedy = score[kept], greedy[kept]
        return children, kept // 2, choice[kept] == 1

    def _survivors(
        self,
        sentence: ndarray,
        score: ndarray,
        greedy: ndarray,
        group: Optional[ndarray] = None,
        rivals: Optional[ndarray] = None,
    ) -> ndarray:
        best = best_scores(sentence, score, len(self._lengths))
        floor = (best if rivals is None else numpy.maximum(best, rivals))[sentence] - self._margin
        return survivors(sentence if group is None else group, score, greedy, floor, self._size)

    def _best_parses(self, beam: Hypotheses) -> list[Parse]:
        """Roles feed into no later step, so only the winners' arcs are labelled."""
        order = numpy.lexsort((-beam.score, beam.sentence))
        best = beam[order[numpy.unique(beam.sentence[order], return_index=True)[1]]]
        parses = []
        for score, log_probs in zip(best.score.tolist(), best.predicates, strict=True):
            words = numpy.flatnonzero(~numpy.isnan(log_probs))
            probabilities = numpy.exp(log_probs[words])
            parses.append(
                Parse(score, dict(zip(words.tolist(), probabilities.tolist(), strict=True)), [])
            )
        sentence, slot = (best.arcs[..., 0] != PADDING).nonzero()
        if len(sentence):
            numbers = best.arcs[sentence, slot, 0]
            shares, pair_logits = zip(*self._arc_features, strict=True)
            features = ArcFeatures(
                rows_at(torch.cat(shares), numbers),
                None if pair_logits[0] is None else rows_at(torch.cat(pair_logits), numbers),
            )
            logits = self._scorer.role_logits(features, sentence)
            log_probs, roles = fetch(logits.log_softmax(-1).max(-1))
            for row, number, role, role_log_prob in zip(
                sentence, numbers, roles.tolist(), log_probs.tolist(), strict=True
            ):
                predicate, word, log_prob = self._arcs[number]
                parses[row].arcs.append(
                    Arc(predicate, word, role, math.exp(log_prob + role_log_prob))
                )
        return parses
