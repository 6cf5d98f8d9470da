"""The span labeler's distributions, one span at a time."""

import torch


def span_probabilities(labeler, vectors, free):
    """For one target: the mean of each span's probability given its start, and given its end."""
    words = range(len(vectors))
    as_first, as_last = labeler.ends(vectors).chunk(2, dim=1)
    first, last, inside, no_start, no_end = labeler.words(vectors).unbind(1)
    weights = {
        (i, j): torch.exp(
            as_first[i] @ as_last[j] / 8
            + first[i]
            + last[j]
            + inside[i : j + 1].sum() / 4
            + labeler.widths[min(j - i, 32)]
        )
        for i in words
        for j in words
        if i <= j and free[i : j + 1].all()
    }
    from_start = [
        no_start[i].exp() + sum(w for s, w in weights.items() if s[0] == i) for i in words
    ]
    from_end = [no_end[j].exp() + sum(w for s, w in weights.items() if s[1] == j) for j in words]
    return {(i, j): (w / from_start[i] + w / from_end[j]) / 2 for (i, j), w in weights.items()}


def decode(labeler, vectors, free, threshold, repeatable):
    candidates = []
    for (i, j), probability in span_probabilities(labeler, vectors, free).items():
        features = torch.cat([vectors[i], vectors[j], vectors[i : j + 1].mean(0)])
        for role, share in enumerate(labeler.label(features).softmax(0)):
            candidates.append((float(probability * share), role, i, j))
    chosen = []
    for probability, role, i, j in sorted(candidates, reverse=True):
        clashes = any(
            set(range(i, j + 1)) & set(range(a, b + 1)) or (other == role not in repeatable)
            for other, a, b, _ in chosen
        )
        if probability > threshold and not clashes:
            chosen.append((role, i, j, probability))
    return chosen
