import pytest
import torch
from allennlp.common.checks import ConfigurationError

from fsrl_plugins.modules.crf.full_factor import product_of_others
from fsrl_plugins.modules.crf.span_crf import SpanCrf
from fsrl_plugins.modules.crf.span_decoding import decode_likely_spans, decode_spans
from fsrl_plugins.modules.crf.span_distributions import logcumsumexp
from fsrl_plugins.modules.frame_encoder import EncodedTargets
from fsrl_plugins.modules.transfers import finish
from tests.literal.crf import LiteralCrf, dense_message, list_spans, literal_mean_field


def batch(words, roles, dim=6, dtype=torch.float64):
    def mask(sizes):
        return torch.arange(max(sizes)) < torch.tensor(sizes)[:, None]

    positions, roles = mask([count + 1 for count in words]), mask(roles)
    vectors = [torch.randn(*each.shape, dim, dtype=dtype) for each in (positions, roles)]
    return EncodedTargets(vectors[0], positions, vectors[1], roles)


def trained_looking(**settings):
    crf = SpanCrf(6, **{"hidden_dim": 5, "rank": 4} | settings).double()
    for parameter in crf.parameters():
        torch.nn.init.normal_(parameter, std=0.6)
    return crf


def listed(distribution):
    table = distribution.table()
    first, last = list_spans(table.size(-1)).T
    return table[:, :, first, last].exp()


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"iterations": 1},
        {"temperature": 0.7},
        {"step_size": 0.4},
        {"temperature": 1.6, "step_size": 0.7, "iterations": 4, "zero_null": False, "mlps": False},
    ],
    ids=str,
)
def test_inference_equals_mean_field_on_the_dense_tensor(settings):
    crf, encoded = trained_looking(**settings), batch([4, 2, 1, 3], [3, 4, 2, 1])
    expected = literal_mean_field(crf, encoded, dense_message)
    torch.testing.assert_close(listed(crf(encoded))[encoded.role_mask], expected[encoded.role_mask])
    crf.iterations = 0
    assert (literal_mean_field(crf, encoded) - expected).abs().max() > 0.01


@pytest.mark.parametrize("settings", [{}, {"rank": 0}, {"step_size": 0.6}], ids=str)
def test_coverage_equals_mean_field_on_every_choice_of_spans(settings):
    crf, encoded = trained_looking(coverage=True, **settings), batch([4, 2, 3], [2, 3, 1])
    expected = literal_mean_field(crf, encoded)
    torch.testing.assert_close(listed(crf(encoded))[encoded.role_mask], expected[encoded.role_mask])
    crf.coverage_factor = None
    assert (literal_mean_field(crf, encoded) - expected).abs().max() > 0.01


@pytest.mark.parametrize(
    "settings", [{"iterations": 0}, {}, {"step_size": 0.5}, {"coverage": True}], ids=str
)
def test_loss_and_gradients_equal_the_literal_crfs(settings):
    crf, encoded = trained_looking(**settings), batch([5, 3], [2, 3])
    gold = torch.tensor([[[0, 0], [2, 5], [0, 0]], [[1, 1], [0, 0], [2, 3]]])
    losses = [
        each(encoded).log_prob(gold)[encoded.role_mask].sum() for each in (crf, LiteralCrf(crf))
    ]
    torch.testing.assert_close(*losses)
    torch.testing.assert_close(*(torch.autograd.grad(x, list(crf.parameters())) for x in losses))


def test_an_untrained_model_equals_first_order():
    crf, encoded = SpanCrf(6, coverage=True).double(), batch([7, 3], [5, 2])
    first_order = SpanCrf(6, iterations=0).double()
    first_order.load_state_dict(crf.state_dict(), strict=False)
    torch.testing.assert_close(listed(crf(encoded)), listed(first_order(encoded)))


def test_batching_changes_no_result():
    words, roles = [6, 2, 4], [2, 5, 3]
    crf, encoded = trained_looking(step_size=0.8, coverage=True), batch(words, roles)
    together = crf(encoded).table().exp()
    for row, (n, m) in enumerate(zip(words, roles, strict=True)):
        sizes = (n + 1, n + 1, m, m)
        alone = EncodedTargets(*(x[row : row + 1, :k] for x, k in zip(encoded, sizes, strict=True)))
        torch.testing.assert_close(crf(alone).table().exp()[0], together[row, :m, : n + 1, : n + 1])


@pytest.mark.parametrize(("iterations", "learns"), [(1, True), (0, False)])
def test_only_the_full_factor_learns_a_three_way_parity(iterations, learns):
    """Two roles' vectors each name a word. The third role, whose vector is fixed, takes the XOR."""
    bits = torch.tensor([[a, b, a ^ b] for a in (0, 1) for b in (0, 1)])
    shown = torch.stack([bits[:, 0], 2 + bits[:, 1], torch.full((4,), 4)], dim=1)
    everything = torch.ones(4, 3, dtype=torch.bool)
    vectors = torch.eye(5)
    encoded = EncodedTargets(vectors[:3].expand(4, 3, 5), everything, vectors[shown], everything)
    gold = (bits + 1)[..., None].expand(4, 3, 2)
    crf = SpanCrf(5, hidden_dim=16, rank=16, iterations=iterations)
    optimizer = torch.optim.Adam(crf.parameters(), lr=0.02)
    for _ in range(300):
        optimizer.zero_grad()
        (-crf(encoded).log_prob(gold).mean()).backward()
        optimizer.step()
    probabilities = crf(encoded).log_prob(gold).exp()
    assert probabilities[:, :2].min() > 0.9
    assert probabilities[:, 2].min() > 0.9 if learns else probabilities[:, 2].min() <= 0.5


@pytest.mark.parametrize("spread", [0.1, 10.0])
def test_32_roles_stay_finite_in_bf16(spread):
    crf, encoded = SpanCrf(6, hidden_dim=16), batch([20, 3], [32, 32], dtype=torch.float32)
    for parameter in crf.full_factor.parameters():
        torch.nn.init.normal_(parameter, std=spread)
    with torch.autocast("cpu", torch.bfloat16):
        loss = -crf(encoded).log_prob(torch.ones(2, 32, 2, dtype=torch.long)).mean()
    loss.backward()
    assert loss.isfinite()
    assert all(parameter.grad.isfinite().all() for parameter in crf.parameters())
    assert crf.full_factor.gates.grad.abs().max() > 0


def test_what_is_kept_for_the_backward_pass_is_linear_in_words_and_roles():
    def kept(words, roles):
        sizes = []
        with torch.autograd.graph.saved_tensors_hooks(lambda x: sizes.append(x.numel()), id):
            trained_looking()(batch([words], [roles]))
        return sum(sizes)

    assert kept(400, 8) < 10.5 * kept(40, 8)
    assert kept(40, 80) < 10.5 * kept(40, 8)


def test_the_product_of_the_others_survives_a_zero():
    factors = torch.tensor([[2.0, 0.0, 3.0, 5.0]])
    assert product_of_others(factors).tolist() == [[0, 30, 0, 0]]


def test_pointers_choose_the_start_first_and_then_an_end_after_it():
    crf, encoded = trained_looking(iterations=0, pointers=True), batch([6] * 20, [3] * 20)
    pointers = crf(encoded)
    for row, spans in enumerate(decode_spans(pointers.table(), encoded.role_mask, True)):
        expected = set()
        for role in range(3):
            if first := pointers._start[row, role].argmax().item():
                last = first + pointers._end[row, role, first:].argmax().item()
                expected.add((role, first - 1, last - 1))
        assert {span[:3] for span in spans} == expected


@pytest.mark.parametrize("settings", [{"pointers": True}, {"step_size": 0}, {"temperature": 0}])
def test_settings_that_make_no_sense_are_refused(settings):
    with pytest.raises(ConfigurationError):
        SpanCrf(6, **settings)


def test_decoding_with_overlap_is_each_roles_argmax():
    encoded = batch([5, 2, 7] * 5, [4, 2, 3] * 5)
    distribution = trained_looking()(encoded)
    best = list_spans(8)[listed(distribution).argmax(-1)] - 1
    for row, spans in enumerate(decode_spans(distribution.table(), encoded.role_mask, True)):
        own = best[row][encoded.role_mask[row]].tolist()
        assert {span[:3] for span in spans} == {(i, *s) for i, s in enumerate(own) if s[0] >= 0}


def test_the_less_likely_of_two_overlapping_roles_takes_its_next_best_span():
    table = torch.zeros(1, 2, 4, 4)
    table[0, 0, 1, 2], table[0, 0, 0, 0] = 0.9, 0.1
    table[0, 1, 2, 3], table[0, 1, 3, 3], table[0, 1, 0, 0] = 0.6, 0.3, 0.1
    (spans,) = decode_spans(table.log(), torch.ones(1, 2, dtype=torch.bool), False)
    assert spans == [(0, 0, 1, pytest.approx(0.9)), (1, 2, 2, pytest.approx(0.3))]


@pytest.mark.parametrize("threshold", [0.05, 0.2, 0.35, 0.5])
@pytest.mark.parametrize(
    "settings", [{}, {"step_size": 0.5}, {"iterations": 0, "pointers": True}], ids=str
)
def test_likely_spans_equal_a_search_of_every_span(settings, threshold):
    words, roles = [5, 1, 3, 7] * 4, [3, 2, 4, 1] * 4
    encoded = batch(words, roles)
    distributions = [trained_looking(**settings)(encoded) for _ in range(2)]
    with torch.no_grad():
        work = decode_likely_spans(distributions, encoded.role_mask, threshold)
    decoded = finish(work).by_target(len(words))
    spans = torch.triu_indices(max(words), max(words)).T
    probabilities = [
        [each.log_prob((span + 1).expand(*encoded.role_mask.shape, 2)).exp() for span in spans]
        for each in distributions
    ]
    for row, found in enumerate(decoded):
        candidates = [
            (probabilities[rank][index][row, role].item(), rank, role, first, last)
            for rank in range(2)
            for role in range(roles[row])
            for index, (first, last) in enumerate(spans.tolist())
        ]
        wanted, taken = [], set()
        for probability, rank, role, first, last in sorted(candidates, reverse=True):
            needs = {(rank, role), *range(first, last + 1)}
            if probability > threshold and not needs & taken:
                wanted.append((role, first, last, pytest.approx(probability)))
                taken |= needs
        assert found == wanted
    assert any(decoded)


@pytest.mark.parametrize("spread", [1, 100, 10_000])
def test_logcumsumexp_equals_torchs_at_any_spread(spread):
    scores = (spread * torch.randn(4, 3, 9, dtype=torch.float64)).requires_grad_()
    results = logcumsumexp(scores), scores.logcumsumexp(-1)
    torch.testing.assert_close(*results)
    torch.testing.assert_close(*(torch.autograd.grad(each.sum(), scores) for each in results))
