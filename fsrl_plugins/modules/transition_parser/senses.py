"""What Fei et al. leave out at PRD-GEN: the predicate's sense, and any role of its own."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Optional

import torch
from torch import Tensor, nn

from fsrl_plugins.modules import PADDING
from fsrl_plugins.modules.transition_parser.scorer import summed_loss


def sense_label(lemma: str, sense: str) -> str:
    """The vocabulary holds senses with their lemmas, which makes it the sense inventory too."""
    return json.dumps([lemma, sense], ensure_ascii=False)


class PredicateLabeler(nn.Module):
    """A predicate chooses among the senses that its lemma had in training."""

    def __init__(self, input_dim: int, sense_labels: Sequence[str], roles: int) -> None:
        super().__init__()
        pairs = [json.loads(label) for label in sense_labels]
        self._senses = [sense for _, sense in pairs]
        self._candidates: dict[str, list[int]] = {}
        for index, (lemma, _) in enumerate(pairs):
            self._candidates.setdefault(lemma, []).append(index)
        endings = Counter(sense.rpartition(".")[2] for sense in self._senses if "." in sense)
        self._usual_ending = max(endings, key=endings.__getitem__, default="01")
        self.sense = nn.Linear(input_dim, max(len(pairs), 1))
        # Label 0 is no role.
        self.own_role = nn.Linear(input_dim, 1 + roles)

    def forward(
        self, predicates: Tensor, lemmas: Sequence[str], senses: Tensor, roles: Tensor
    ) -> Tensor:
        """The summed loss. A role is 0 for none, or 1 plus its id. `PADDING` has no loss."""
        candidates, logits = self._sense_logits(predicates, lemmas)
        gold = (candidates == senses[:, None]).long().argmax(1).masked_fill(senses < 0, PADDING)
        return summed_loss(logits, gold) + summed_loss(self.own_role(predicates), roles)

    def decode(
        self, predicates: Tensor, lemmas: Sequence[str]
    ) -> list[tuple[str, Optional[int], float]]:
        """Each predicate's sense, its own role if any, and that role's probability."""
        candidates, logits = self._sense_logits(predicates, lemmas)
        best = candidates.gather(1, logits.argmax(1, keepdim=True)).squeeze(1).tolist()
        probabilities, roles = self.own_role(predicates).softmax(-1).max(-1)
        return [
            (
                f"{lemma}.{self._usual_ending}" if sense == PADDING else self._senses[sense],
                role - 1 if role else None,
                probability,
            )
            for lemma, sense, role, probability in zip(
                lemmas, best, roles.tolist(), probabilities.tolist(), strict=True
            )
        ]

    def _sense_logits(self, predicates: Tensor, lemmas: Sequence[str]) -> tuple[Tensor, Tensor]:
        rows = [self._candidates.get(lemma, [PADDING]) for lemma in lemmas]
        width = max(map(len, rows), default=1)
        padded = [row + [PADDING] * (width - len(row)) for row in rows]
        # Shape: (predicates, candidates)
        candidates = torch.tensor(padded, dtype=torch.long, device=predicates.device).view(
            -1, width
        )
        weights = nn.functional.embedding(candidates.clamp(min=0), self.sense.weight)
        logits = (weights @ predicates.unsqueeze(2)).squeeze(2) + self.sense.bias[candidates]
        return candidates, logits.masked_fill(candidates == PADDING, -1e4)
