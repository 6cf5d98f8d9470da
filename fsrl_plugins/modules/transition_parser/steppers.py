"""The device's side of a search: scoring a step of each hypothesis, and taking it."""

from typing import NamedTuple, Optional

import numpy
import torch
from numpy import ndarray
from torch import Tensor

from fsrl_plugins.modules import PADDING
from fsrl_plugins.modules.lstms import Pusher
from fsrl_plugins.modules.transfers import fetch, rows_at, send
from fsrl_plugins.modules.transition_parser.hypotheses import Hypotheses
from fsrl_plugins.modules.transition_parser.scorer import TransitionScorer
from fsrl_plugins.modules.transition_parser.states import States

_STEPS_AHEAD = 16


class Course(NamedTuple):
    """The states that hypotheses go through. Those of one sentence lie together, in order."""

    states: States
    shares: Tensor
    # Those of the pair states so far, among which the first of `states` is `first_pair`.
    distributions: Optional[Tensor]
    first_pair: Optional[int] = None
    # Shape: (states, 2). Log-probabilities that replace the network's, except where they are NaN.
    forced: Optional[Tensor] = None


class Stepper:
    """Waits for the device at each step. `rows` are states of the course."""

    def __init__(self, scorer: TransitionScorer, history: Pusher, course: Course) -> None:
        self._scorer, self._history, self._course = scorer, history, course
        self._device = course.shares.device
        self._legal = send(course.states.actions, self._device)

    def log_probs(self, beam: Hypotheses, rows: ndarray) -> ndarray:
        earlier = send(beam.arcs[..., 1], self._device)
        return fetch([self._score(send(rows, self._device), beam.history, earlier)])[0]

    def take(self, beam: Hypotheses, rows: ndarray, second: ndarray) -> None:
        """`second` marks those that take the second of their two legal actions."""
        actions = self._course.states.actions[rows, second.astype(int)]
        beam.history = self._history.push(beam.history, send(actions, self._device))

    def _score(self, rows: Tensor, history: Tensor, earlier: Tensor) -> Tensor:
        course = self._course
        shares, legal = course.shares.index_select(0, rows), self._legal.index_select(0, rows)
        log_probs = self._scorer.action_log_probs(
            shares, history[:, -1], legal, course.distributions, earlier
        )
        if course.forced is None:
            return log_probs
        forced = course.forced.index_select(0, rows)
        return torch.where(forced.isnan(), log_probs, forced)


class GreedyStepper(Stepper):
    """
    Greedy decoding needs the host for no choice. So the device takes several steps alone, and the
    search then follows them. What it takes past a predicate or a sentence's end is never read.
    """

    def __init__(self, scorer: TransitionScorer, history: Pusher, course: Course, steps: int):
        super().__init__(scorer, history, course)
        self._steps = steps
        self._sentences = numpy.zeros(0, int)
        # For each step that the search has yet to follow, the log-probabilities and histories.
        self._ahead: list[tuple[ndarray, Tensor]] = []

    def log_probs(self, beam: Hypotheses, rows: ndarray) -> ndarray:
        if not self._ahead:
            self._run_ahead(beam, rows)
        return self._ahead[0][0][self._places(beam)]

    def take(self, beam: Hypotheses, rows: ndarray, second: ndarray) -> None:
        beam.history = rows_at(self._ahead.pop(0)[1], self._places(beam))

    def _places(self, beam: Hypotheses) -> ndarray:
        order = self._sentences.argsort()
        return order[numpy.searchsorted(self._sentences, beam.sentence, sorter=order)]

    def _run_ahead(self, beam: Hypotheses, rows: ndarray) -> None:
        stops = numpy.searchsorted(self._course.states.sentence, beam.sentence, side="right")
        steps = numpy.arange(min(self._steps, (stops - rows).max()))
        history, earlier = beam.history, send(beam.arcs[..., 1], self._device)
        log_probs, histories = [], []
        for own in send(numpy.minimum(rows + steps[:, None], stops - 1), self._device):
            log_probs.append(self._score(own, history, earlier))
            second = log_probs[-1].argmax(1, keepdim=True)
            actions = self._legal.index_select(0, own).gather(1, second).squeeze(1)
            histories.append(history := self._history.push(history, actions))
            if self._course.first_pair is not None:
                made = (self._course.first_pair + own.unsqueeze(1)).masked_fill(
                    second == 0, PADDING
                )
                earlier = torch.cat([earlier, made], dim=1)
        self._sentences = beam.sentence
        self._ahead = list(zip(fetch([torch.stack(log_probs)])[0], histories, strict=True))


def stepper_for(scorer: TransitionScorer, history: Pusher, course: Course, size: int) -> Stepper:
    if size == 1 and (steps := steps_ahead(course.shares.device)) > 1:
        return GreedyStepper(scorer, history, course, steps)
    return Stepper(scorer, history, course)


def steps_ahead(device: torch.device) -> int:
    """A CPU has nothing to wait for, so steps that are never read would be a plain loss."""
    return 1 if device.type == "cpu" else _STEPS_AHEAD
