"""The CRF as Ai and Tu write it, on a `SpanCrf`'s weights: every span is listed and scored."""

import itertools
import string

import torch


def list_spans(positions):
    """The null span, then every (first, last) position."""
    words = range(1, positions)
    return torch.tensor([(0, 0), *((s, e) for s in words for e in words if s <= e)])


def literal_scores(crf, encoded):
    """Eq. 7 as (batch, roles, spans), and Eq. 14 as (batch, roles, spans, rank)."""
    first, last = list_spans(encoded.positions.size(1)).T
    q = crf.role_head(encoded.roles)
    starts, ends = crf.start_head(encoded.positions), crf.end_head(encoded.positions)
    z_start, z_end = starts[:, first], ends[:, last]
    unary = crf.bilinear(q) @ torch.cat([z_start, z_end], dim=-1).mT
    if crf.zero_null:
        unary = unary.masked_fill(first == 0, 0)
    unary = unary.masked_fill(~encoded.position_mask[:, None, last], -torch.inf)
    if (factor := crf.full_factor) is None:
        return unary, None
    role_count = encoded.role_mask.sum(-1).to(q)[:, None, None]
    of_role = factor.role(q).tanh() / role_count.sqrt() * encoded.role_mask[..., None]
    of_span = factor.start(z_start).tanh() + factor.end(z_end).tanh()
    return unary, 1 + of_role[:, :, None] * of_span[:, None]


def cp_message(x, gates, q):
    """Eq. 17."""
    expected = (q[:, :, None] @ x).squeeze(2)
    roles = x.size(1)
    is_self = torch.eye(roles, dtype=torch.bool)[:, :, None]
    others = expected[:, None].masked_fill(is_self, 1).prod(2)
    return (x @ (gates * others)[..., None]).squeeze(-1)


def dense_message(x, gates, q):
    """Eq. 16, on the whole tensor of Eq. 13: one axis for each role."""
    axes = string.ascii_lowercase[: x.size(1)]
    full = torch.einsum(f"R,{','.join(f'B{a}R' for a in axes)}->B{axes}", gates, *x.unbind(1))
    return expected_scores(full, q)


def dense_coverage(factor, encoded):
    """The coverage factor's score for every choice of one span for each role."""
    (batch, roles), positions = encoded.role_mask.shape, encoded.positions.size(1)
    spans = list_spans(positions).tolist()
    once, each = (layer(encoded.positions).squeeze(-1) for layer in (factor.once, factor.each))
    scores = []
    for row, count in enumerate(encoded.role_mask.sum(1)):
        for chosen in itertools.product(spans, repeat=roles):
            words = [w for first, last in chosen[:count] if first for w in range(first, last + 1)]
            scores.append(once[row, list(set(words))].sum() + each[row, words].sum())
    return torch.stack(scores).view(batch, *[len(spans)] * roles)


def expected_scores(full, q):
    """For each role and span, the mean of `full` over the other roles' spans."""
    axes = string.ascii_lowercase[: q.size(1)]
    messages = []
    for own in axes:
        others = [(f"B{a}", q[:, i]) for i, a in enumerate(axes) if a != own]
        inputs = ",".join([f"B{axes}", *(name for name, _ in others)])
        messages.append(torch.einsum(f"{inputs}->B{own}", full, *(each for _, each in others)))
    return torch.stack(messages, dim=1)


def literal_mean_field(crf, encoded, message=cp_message):
    """Q of shape (batch, roles, spans), by Eq. 15 and 20."""
    unary, x = literal_scores(crf, encoded)
    q = unary.softmax(-1)
    for _ in range(crf.iterations):
        scores = unary if x is None else unary + message(x, crf.full_factor.gates, q)
        if crf.coverage_factor is not None:
            scores = scores + expected_scores(dense_coverage(crf.coverage_factor, encoded), q)
        update = (scores / crf.temperature).softmax(-1)
        q = crf.step_size * update + (1 - crf.step_size) * q
    return q


class LiteralCrf(torch.nn.Module):
    """Stands in for the `SpanCrf` of a model."""

    def __init__(self, crf):
        super().__init__()
        self.crf = crf

    def forward(self, encoded):
        # Four rows at a time, or a real batch's temporaries would not fit in memory.
        parts = zip(*(tensor.split(4) for tensor in encoded), strict=True)
        q = torch.cat([literal_mean_field(self.crf, type(encoded)(*part)) for part in parts])
        return ListedSpans(q, encoded.positions.size(1))


class ListedSpans:
    def __init__(self, q, positions):
        self.q, self.positions = q, positions

    def log_prob(self, spans):
        is_gold = (spans[:, :, None] == list_spans(self.positions)).all(-1)
        return (self.q * is_gold).sum(-1).log()

    def table(self):
        first, last = list_spans(self.positions).T
        table = self.q.new_zeros(*self.q.shape[:2], self.positions, self.positions)
        table[:, :, first, last] = self.q
        return table.log()
