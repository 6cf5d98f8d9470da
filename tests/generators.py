"""Seeded random structures."""

from fsrl_plugins.propositions import Proposition


def random_heads(chance, length):
    order = chance.sample(range(length), length)
    heads = [0] * length
    for index, word in enumerate(order[1:], start=1):
        heads[word] = chance.choice(order[:index]) + 1
    return heads


def random_propositions(chance, length, roles):
    """Self-arcs included."""
    return [
        Proposition(
            predicate,
            f"sense.0{predicate}",
            {word: chance.choice(roles) for word in range(length) if chance.random() < 0.35},
        )
        for predicate in range(length)
        if chance.random() < 0.4
    ]
