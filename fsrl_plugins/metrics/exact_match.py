from collections.abc import Iterable, Mapping
from typing import NamedTuple, Optional

from allennlp.training.metrics import Metric

from fsrl_plugins.annotations import Frame, Span
from fsrl_plugins.lexicon import FrameEntry
from fsrl_plugins.metrics.matches import Matches


class _RoleSpan(NamedTuple):
    target: tuple[Span, ...]
    frame: Optional[str]
    role: str
    span: Span


@Metric.register("exact_match_f1")
class ExactMatchF1(Metric):
    """
    Micro scores of (target, frame, role, span), against every gold span. Given a lexicon, it
    also reports `weighted_f1`, in which core roles count 1 and all others 0.5.

    Registered as a `Metric` with name "exact_match_f1".
    """

    _weighted: Optional[Matches]

    def __init__(self) -> None:
        self.reset()

    def __call__(
        self,
        predicted: Iterable[Frame],
        gold: Iterable[Frame],
        lexicon: Optional[Mapping[str, FrameEntry]] = None,
    ) -> None:
        """Counts frames of one sentence."""
        found, wanted = _role_spans(predicted), _role_spans(gold)
        self._plain.add(found, wanted)
        if lexicon is not None:

            def weight(item: _RoleSpan) -> float:
                return lexicon.get(item.frame or "", FrameEntry("", {})).weight(item.role)

            self._weighted = self._weighted or Matches()
            self._weighted.add(found, wanted, weight)

    def get_metric(self, reset: bool = False) -> dict[str, float]:
        scores = self._plain.as_role_scores()
        scores |= {name: matches.f1 for name, matches in self.totals().items()}
        if reset:
            self.reset()
        return scores

    def totals(self) -> dict[str, Matches]:
        """The counts behind each F1."""
        weighted = {} if self._weighted is None else {"weighted_f1": self._weighted}
        return {"f1": self._plain, **weighted}

    def reset(self) -> None:
        self._plain = Matches()
        self._weighted = None


def _role_spans(frames: Iterable[Frame]) -> list[_RoleSpan]:
    return [
        _RoleSpan(frame.target, frame.name, argument.role, argument.span)
        for frame in frames
        for argument in frame.arguments or ()
    ]
