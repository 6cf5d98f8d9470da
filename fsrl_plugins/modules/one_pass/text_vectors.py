"""Small fixed vectors for a lexicon's names and definitions, from the encoder's embeddings."""

import re
from itertools import accumulate
from typing import NamedTuple, Optional

import torch
from torch import Tensor, nn

from fsrl_plugins.text.wordpieces import Wordpieces

TEXT_DIM = 64
_MOST_WORDS = 40
_RIDGE = 1e-6


class Projection(NamedTuple):
    """Takes the mean embedding of a text to its vector. An archive keeps it, for new frames."""

    centre: Tensor
    matrix: Tensor

    @classmethod
    def fitted(cls, means: Tensor, vectors: Tensor) -> "Projection":
        """The one that comes nearest to giving these texts the `vectors` that they have."""
        centre = means.mean(0)
        centred = nn.functional.normalize(means - centre).double()
        gram = centred.T @ centred + _RIDGE * len(means) * torch.eye(len(centre))
        return cls(centre, torch.linalg.solve(gram, centred.T @ vectors.double()).float())

    def __call__(self, means: Tensor) -> Tensor:
        return nn.functional.normalize(means - self.centre) @ self.matrix


def fill_in(
    vectors: Tensor, means: list[Tensor], kept: Optional[list[tuple[Tensor, ...]]]
) -> list[tuple[Tensor, ...]]:
    """
    Writes the rows of `vectors` that are all zeros, from the `means` of each kind of text. Gives
    the projections that it used: those that were `kept`, or else those that fit the other rows.
    """
    if not vectors.any():
        vectors[:] = torch.cat(list(map(principal_components, means)), dim=1)
    known, projections = vectors.any(1), []
    for kind, (own, part) in enumerate(zip(means, vectors.split(TEXT_DIM, dim=1), strict=True)):
        project = Projection(*kept[kind]) if kept else Projection.fitted(own[known], part[known])
        part[~known] = project(own[~known])
        projections.append(tuple(project))
    return projections


def mean_embeddings(texts: list[str], wordpieces: Wordpieces, embeddings: Tensor) -> Tensor:
    pieces = [
        [
            piece
            for word in re.findall(r"[^\W_]+", text.lower())[:_MOST_WORDS]
            for piece in wordpieces.of_word(word)
        ]
        for text in texts
    ]
    flat = torch.tensor([piece for own in pieces for piece in own], dtype=torch.long)
    offsets = torch.tensor([0, *accumulate(map(len, pieces[:-1]))])
    return nn.functional.embedding_bag(flat, embeddings, offsets, mode="mean")


def principal_components(means: Tensor) -> Tensor:
    """`TEXT_DIM` of them, with a mean square of 1."""
    centred = nn.functional.normalize(means - means.mean(0))
    components = centred @ torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -TEXT_DIM:]
    components = nn.functional.pad(components, (0, TEXT_DIM - components.size(1)))
    return components / components.square().mean().sqrt().clamp(min=1e-6)
