from collections.abc import Sequence


def depths(heads: Sequence[int]) -> list[int]:
    """Each word's distance from a root, or -1 under a cycle. Heads count from 1; a root's is 0."""
    children: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for word, head in enumerate(heads, start=1):
        children[head].append(word)
    found = [-1] * len(heads)
    level, depth = children[0], 0
    while level:
        for word in level:
            found[word - 1] = depth
        level, depth = [child for word in level for child in children[word]], depth + 1
    return found
