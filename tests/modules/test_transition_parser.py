import itertools
import random

import numpy
import pytest
import torch
from torch.nn.utils.rnn import pad_sequence

from fsrl_plugins.modules.transition_parser import search, steppers
from fsrl_plugins.modules.transition_parser.scorer import TransitionScorer
from fsrl_plugins.modules.transition_parser.search import BeamSearch
from fsrl_plugins.propositions import Proposition
from fsrl_plugins.transitions import Order, oracle
from tests.generators import random_heads, random_propositions
from tests.literal.parser import LiteralParser

ROLES = ["A0", "A1", "A2"]
SETTINGS = [
    *({"order": order} for order in Order),
    {"action_attention": False},
    {"role_attention": False},
    {"action_attention": False, "role_attention": False, "tree_paths": False},
]


class Case:
    """A random network, with weights large enough for every part to matter, and a batch."""

    def __init__(self, lengths, seed=0, **settings):
        torch.manual_seed(seed)
        self.random_source = random.Random(seed)
        self.scorer = TransitionScorer(5, len(ROLES), state_dim=4, hidden_dim=6, **settings)
        self.scorer.double().eval()
        for parameter in self.scorer.parameters():
            torch.nn.init.normal_(parameter, std=0.6)
        self.lengths = numpy.array(lengths)
        self.words = [torch.randn(length, 5).double() for length in lengths]
        self.heads = [random_heads(self.random_source, length) for length in lengths]

    def encode(self):
        return self.scorer.encode(pad_sequence(self.words, True), self.lengths, pad(self.heads))

    def literal(self, row):
        return LiteralParser(self.scorer, self.words[row], self.heads[row])

    @torch.no_grad()
    def search(self, size, margin=numpy.inf, given=None):
        free = numpy.full((len(self.lengths), self.lengths.max()), -1)
        return BeamSearch(
            self.scorer, self.encode(), free if given is None else given, size, margin
        ).run()

    def actions(self, row, predicates, arcs):
        propositions = [
            Proposition(p, None, {word: "role" for own, word, *_ in arcs if own == p})
            for p in predicates
        ]
        return [step.action for step in oracle(propositions, self.lengths[row], self.scorer.order)]


def pad(rows):
    return pad_sequence([torch.tensor(row) for row in rows], True, -1)


def summary(parse):
    return pytest.approx(parse.score), list(parse.predicates), [arc[:3] for arc in parse.arcs]


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_loss_and_gradients_equal_the_literal_parsers(settings):
    case = Case([7, 1, 4, 2, 9], **settings)
    steps = [
        oracle(random_propositions(case.random_source, length, ROLES), length, case.scorer.order)
        for length in case.lengths
    ]
    actions = [[step.action for step in own] for own in steps]
    roles = [[ROLES.index(step.role) if step.role else -1 for step in own] for own in steps]

    fast = sum(case.scorer(case.encode(), pad(actions), pad(actions), pad(roles)).values())
    slow = sum(case.literal(row).loss(actions[row], roles[row]) for row in range(len(steps)))
    assert fast.item() == pytest.approx(slow.item())
    parameters = list(case.scorer.parameters())
    torch.testing.assert_close(*(torch.autograd.grad(loss, parameters) for loss in (fast, slow)))


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_greedy_parses_equal_the_literal_parsers(settings):
    arcs = 0
    for seed in range(4):
        case = Case([6, 1, 3, 8, 2], seed, **settings)
        for row, parse in enumerate(case.search(size=1)):
            assert case.literal(row).decode() == summary(parse)
            arcs += len(parse.arcs)
    assert arcs > 10


@pytest.mark.parametrize(("size", "margin"), [(2, 1.0), (32, 3.0), (32, numpy.inf)])
def test_a_beam_never_scores_below_greedy_and_scores_as_the_literal_parser_does(size, margin):
    gains = []
    for seed in range(5):
        case = Case([6, 1, 3, 7, 2], seed)
        for row, (greedy, best) in enumerate(
            zip(case.search(1), case.search(size, margin), strict=True)
        ):
            gains.append(best.score - greedy.score)
            actions = case.actions(row, best.predicates, best.arcs)
            assert case.literal(row).decode(actions) == summary(best)
    assert min(gains) > -1e-9
    assert max(gains) > 0.1


@pytest.mark.parametrize("seed", range(3))
def test_a_wide_beam_finds_the_best_of_all_parses(seed):
    case = Case([3], seed)
    choices = [
        [None, *itertools.chain(*(itertools.combinations({0, 1, 2} - {p}, n) for n in range(3)))]
        for p in range(3)
    ]
    scores = []
    with torch.no_grad():
        for parse in itertools.product(*choices):
            predicates = [p for p, words in enumerate(parse) if words is not None]
            arcs = [(p, word) for p in predicates for word in parse[p]]
            scores.append(case.literal(0).decode(case.actions(0, predicates, arcs))[0])
    assert numpy.exp(scores).sum() == pytest.approx(1)
    assert case.search(size=len(scores))[0].score == pytest.approx(max(scores))


@pytest.mark.parametrize("size", [1, 8])
def test_given_predicates_are_kept_and_no_other_is_added(size):
    given = numpy.array([[0, 1, 0, 1], [0, 0, -1, -1], [1, -1, -1, -1]])
    parses = Case([4, 2, 1]).search(size, given=given)
    assert [parse.predicates for parse in parses] == [{1: 1.0, 3: 1.0}, {}, {0: 1.0}]


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
@pytest.mark.parametrize("steps", [2, 16])
def test_running_ahead_changes_no_greedy_parse(monkeypatch, settings, steps):
    case = Case([6, 1, 3, 19, 2], steps, **settings)
    given = numpy.random.default_rng(0).choice([-1, -1, -1, 0, 1], (5, 19))
    wanted = case.search(1, given=given)
    assert sum(len(parse.arcs) for parse in wanted) > 5
    monkeypatch.setattr(steppers, "steps_ahead", lambda _: steps)
    assert list(map(summary, case.search(1, given=given))) == [
        (parse.score, *summary(parse)[1:]) for parse in wanted
    ]


def test_off_the_cpu_greedy_decoding_waits_once_in_sixteen_steps(monkeypatch):
    case, answers, fetch = Case([32, 20, 7]), [], steppers.fetch
    given = numpy.zeros((3, 32), int)
    given[:, 0] = 1

    def run_with(fetch):
        for module in (search, steppers):
            monkeypatch.setattr(module, "fetch", fetch)
        return case.search(1, given=given)

    def kept(tensors):
        answers.append(fetch(tensors))
        return answers[-1]

    # Of the longest sentence: PRD-GEN, 31 steps for its arcs and 31 NO-PRD. Then all the roles.
    run_with(kept)
    assert len(answers) == 1 + 31 + 31 + 1
    answers.clear()
    with monkeypatch.context() as patch:
        patch.setattr(steppers, "steps_ahead", lambda _: 16)
        wanted = run_with(kept)
    assert len(answers) == 1 + 2 + 2 + 1

    # Tensors on the meta device hold no values, so any other read would fail.
    case.scorer.to("meta")
    case.words = [words.to("meta") for words in case.words]
    assert run_with(lambda _: answers.pop(0)) == wanted
    assert answers == []


def test_a_batch_with_no_predicate_has_a_loss():
    case = Case([1, 1])
    losses = case.scorer(case.encode(), pad([[0], [0]]), pad([[0], [0]]), pad([[-1], [-1]]))
    assert losses["action"] > 0
    assert losses["role"] == 0
