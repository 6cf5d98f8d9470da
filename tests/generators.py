"""Seeded random structures."""

from fsrl_plugins.propositions import Proposition


def random_heads(rng, length):
    order = rng.sample(range(length), length)
    heads = [0] * length
    for index, word in enumerate(order[1:], start=1):
        heads[word] = rng.choice(order[:index]) + 1
    return heads


def random_propositions(rng, length, roles):
    """Self-arcs included."""
    return [
        Proposition(
            predicate,
            f"sense.0{predicate}",
            {word: rng.choice(roles) for word in range(length) if rng.random() < 0.35},
        )
        for predicate in range(length)
        if rng.random() < 0.4
    ]
