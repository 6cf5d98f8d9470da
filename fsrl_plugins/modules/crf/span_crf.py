"""The arbitrary-order CRF of Ai and Tu (2024). Equation numbers are theirs."""

import math

import torch
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn

from fsrl_plugins.modules.crf.coverage_factor import CoverageFactor, CoverageTerms
from fsrl_plugins.modules.crf.full_factor import FactorTerms, FullFactor
from fsrl_plugins.modules.crf.span_distributions import (
    Mixture,
    Pointers,
    SpanDistribution,
    SpanSoftmax,
)
from fsrl_plugins.modules.frame_encoder import EncodedTargets
from fsrl_plugins.modules.hardware import full_precision

Factor = FactorTerms | CoverageTerms


class SpanCrf(nn.Module, FromParams):
    """
    Gives each role a distribution over the spans of the sentence and the null span.

    # Parameters

    input_dim : `int`
        The size of the encoder's vectors. The model supplies it.
    hidden_dim : `int`, optional (default = `768`)
        Ai and Tu's d.
    rank : `int`, optional (default = `512`)
        R, the rank of the full factor, or 0 for none.
    iterations : `int`, optional (default = `3`)
        T, the steps of mean field. 0 gives the first-order model, with neither factor.
    temperature : `float`, optional (default = `1.0`)
        Their tau.
    step_size : `float`, optional (default = `1.0`)
        Their alpha.
    mlps : `bool`, optional (default = `True`)
        Whether the encoder's vectors pass through the feed-forward layers of Eq. 4 and 6.
    zero_null : `bool`, optional (default = `True`)
        Whether the null span scores 0 (Eq. 8), rather than what the [CLS] vector gives.
    pointers : `bool`, optional (default = `False`)
        Score and choose the start and the end one after the other. First order only.
    coverage : `bool`, optional (default = `False`)
        Add our factor over the words that the roles cover. docs/departures.md describes it.
    """

    def __init__(
        self,
        input_dim: int,
        hidden_dim: int = 768,
        rank: int = 512,
        iterations: int = 3,
        temperature: float = 1.0,
        step_size: float = 1.0,
        mlps: bool = True,
        zero_null: bool = True,
        pointers: bool = False,
        coverage: bool = False,
    ) -> None:
        super().__init__()
        if min(rank, iterations) < 0 or temperature <= 0 or not 0 < step_size <= 1:
            raise ConfigurationError(
                "need rank >= 0, iterations >= 0, temperature > 0, 0 < step_size <= 1"
            )
        if pointers and iterations:
            raise ConfigurationError("pointers are a first-order baseline: set iterations to 0")
        self.iterations, self.temperature, self.step_size = iterations, temperature, step_size
        self.zero_null, self.pointers = zero_null, pointers

        def head() -> nn.Module:
            layers = (nn.Linear(input_dim, hidden_dim), nn.ReLU()) if mlps else ()
            return nn.Sequential(*layers)

        dim = hidden_dim if mlps else input_dim
        self.role_head, self.start_head, self.end_head = head(), head(), head()
        self.bilinear = nn.Linear(dim, 2 * dim, bias=False)
        if not mlps:
            # Raw encoder vectors have a norm near sqrt(dim), which would saturate the softmax.
            nn.init.normal_(self.bilinear.weight, std=1 / dim)
        self.full_factor = FullFactor(dim, rank) if iterations and rank else None
        self.coverage_factor = CoverageFactor(input_dim) if iterations and coverage else None

    def forward(self, encoded: EncodedTargets) -> SpanDistribution:
        # Shape: (batch, roles, dim)
        queries = self.role_head(encoded.roles)
        # Shape: (batch, 1 + words, dim)
        starts, ends = self.start_head(encoded.positions), self.end_head(encoded.positions)
        # Shape: (batch, roles, 2(1 + words))
        unary = self._unary_scores(starts, ends, queries)
        factors: list[Factor] = []
        if self.full_factor is not None:
            factors.append(self.full_factor(starts, ends, queries, encoded.role_mask))
        if self.coverage_factor is not None:
            factors.append(self.coverage_factor(encoded.positions, encoded.role_mask))
        if not factors:
            softmax = Pointers if self.pointers else SpanSoftmax
            start, end = unary.chunk(2, dim=-1)
            return softmax(start, end, encoded.position_mask)
        with full_precision(unary.device):
            return self._mean_field(unary, factors, encoded.position_mask)

    def _unary_scores(self, starts: Tensor, ends: Tensor, queries: Tensor) -> Tensor:
        """Eq. 7, as the start and end terms of Eq. 24."""
        for_start, for_end = self.bilinear(queries).chunk(2, dim=-1)
        scores = torch.stack([for_start @ starts.mT, for_end @ ends.mT], dim=2)
        if self.zero_null:
            scores[..., 0] = 0
        return scores.flatten(2).to(self.bilinear.weight)

    def _mean_field(self, unary: Tensor, factors: list[Factor], mask: Tensor) -> SpanDistribution:
        def softmax(scores: Tensor) -> SpanSoftmax:
            start, end = scores.chunk(2, dim=-1)
            return SpanSoftmax(start, end, mask)

        steps = [softmax(unary)]  # Eq. 15
        marginals = steps[0].marginals()
        for step in range(self.iterations):
            if step:
                marginals = marginals.lerp(steps[-1].marginals(), self.step_size)
            scores = sum((factor.message(marginals) for factor in factors), unary)
            steps.append(softmax(scores / self.temperature))  # Eq. 20
        if self.step_size == 1:
            return steps[-1]
        # Each step enters with weight alpha, and each later one scales it by 1 - alpha.
        log_weights = [
            (self.iterations - step) * math.log1p(-self.step_size)
            + (math.log(self.step_size) if step else 0)
            for step in range(len(steps))
        ]
        return Mixture(steps, log_weights)
