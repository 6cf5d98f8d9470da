"""Vectors for the frames and roles of a lexicon, those that training never shows included."""

import re
from collections.abc import Hashable, Sequence
from itertools import accumulate
from typing import Any, Optional

import torch
from torch import Tensor, nn

from fsrl_plugins.lexicon import FrameEntry, Lexicon
from fsrl_plugins.text.wordpieces import Wordpieces

_TEXT_DIM = 64
_DEFINITION_WORDS = 40
_MOST_FEATURES = 16


class _Described(nn.Module):
    """Things that each have some fixed texts, and some features whose vectors are learnt."""

    features: Tensor

    def __init__(self, features: Sequence[Sequence[Hashable]], texts: int, dim: int) -> None:
        super().__init__()
        ids: dict[Hashable, int] = {None: 0}
        rows = [
            [ids.setdefault(feature, len(ids)) for feature in own[:_MOST_FEATURES]]
            for own in features
        ]
        padded = [row + [0] * (_MOST_FEATURES - len(row)) for row in rows]
        self.register_buffer("features", torch.tensor(padded), persistent=False)
        self.text_vectors = nn.Parameter(torch.zeros(len(rows), texts * _TEXT_DIM), False)
        # A feature that training never shows then adds nothing.
        self.learnt = nn.EmbeddingBag.from_pretrained(
            torch.zeros(len(ids), dim), freeze=False, mode="sum", padding_idx=0
        )
        self.text = nn.Linear(texts * _TEXT_DIM, dim)
        self.norm = nn.LayerNorm(dim)
        self._table: Optional[Tensor] = None
        self.register_load_state_dict_post_hook(_Described._forget)

    def forward(self, ids: Tensor | slice) -> Tensor:
        if self.training:
            return self._embed(ids)
        if self._table is None or self._table.device != self.features.device:
            in_fp32 = torch.autocast(self.features.device.type, enabled=False)
            with torch.inference_mode(False), torch.no_grad(), in_fp32:
                self._table = self._embed(slice(None))
        return self._table[ids]

    def train(self, mode: bool = True) -> "_Described":
        if mode:
            self._forget()
        return super().train(mode)

    def _embed(self, ids: Tensor | slice) -> Tensor:
        return self.norm(self.text(self.text_vectors[ids]) + 2 * self.learnt(self.features[ids]))

    def _forget(self, *_: Any) -> None:
        self._table = None


class LexiconEmbedder(nn.Module):
    """
    A role shares learnt vectors with the roles that it takes after and with all of the same name.
    A frame shares them with its ancestors. Outside training, all vectors are computed once.
    """

    role_ids: Tensor

    def __init__(self, lexicon: Lexicon, dim: int) -> None:
        super().__init__()
        entries = list(lexicon.values())
        lines = [{role: lexicon.ancestors(e.name, role) for role in e.roles} for e in entries]
        self.frames = _Described(
            [
                [*dict.fromkeys([entry.name, *(f for line in own.values() for f, _ in line)])]
                for entry, own in zip(entries, lines, strict=True)
            ],
            texts=3,
            dim=dim,
        )
        self.roles = _Described(
            [
                [role, (entry.roles[role],), (entry.roles[role], min(place, 3)), *own[role]]
                for entry, own in zip(entries, lines, strict=True)
                for place, role in enumerate(entry.roles)
            ],
            texts=2,
            dim=dim,
        )
        sizes = torch.tensor([len(entry.roles) for entry in entries]).unsqueeze(1)
        places = torch.arange(max(int(sizes.max()), 1))
        ids = torch.where(places < sizes, sizes.cumsum(0) - sizes + places, -1)
        self.register_buffer("role_ids", ids, persistent=False)

    @torch.no_grad()
    def read(self, lexicon: Lexicon, wordpieces: Wordpieces, embeddings: Tensor) -> None:
        """Fills the fixed vectors from the encoder's embeddings of wordpieces."""

        def vectors(*kinds: list[str]) -> Tensor:
            return torch.cat([_summarise(texts, wordpieces, embeddings) for texts in kinds], dim=1)

        entries = list(lexicon.values())
        roles = [(entry, role) for entry in entries for role in entry.roles]
        self.frames.text_vectors[:] = vectors(
            [entry.name for entry in entries],
            [_lemmas(entry) for entry in entries],
            [" ".join(phrase.text for phrase in entry.definition) for entry in entries],
        )
        self.roles.text_vectors[:] = vectors(
            [role for _, role in roles],
            [entry.role_definitions.get(role, role) for entry, role in roles],
        )


def _lemmas(entry: FrameEntry) -> str:
    return " ".join(re.sub(r"\.\w+$", "", unit) for unit in entry.lexical_units) or entry.name


def _summarise(texts: list[str], wordpieces: Wordpieces, embeddings: Tensor) -> Tensor:
    """The principal components of each text's mean embedding, with a mean square of 1."""
    pieces = [
        [
            piece
            for word in re.findall(r"[^\W_]+", text.lower())[:_DEFINITION_WORDS]
            for piece in wordpieces.of_word(word)
        ]
        for text in texts
    ]
    flat = torch.tensor([piece for own in pieces for piece in own], dtype=torch.long)
    offsets = torch.tensor([0, *accumulate(map(len, pieces[:-1]))])
    means = nn.functional.embedding_bag(flat, embeddings, offsets, mode="mean")
    centred = nn.functional.normalize(means - means.mean(0))
    components = centred @ torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -_TEXT_DIM:]
    components = nn.functional.pad(components, (0, _TEXT_DIM - components.size(1)))
    return components / components.square().mean().sqrt().clamp(min=1e-6)
