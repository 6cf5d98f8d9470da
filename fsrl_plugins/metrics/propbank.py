from collections.abc import Sequence
from typing import Any

from allennlp.training.metrics import Metric

from fsrl_plugins.annotations import Frame, Span
from fsrl_plugins.metrics.predicates import PredicateScores


@Metric.register("span_srl")
class SpanSrlScores(PredicateScores):
    """
    Micro scores of (predicate, role, span), of predicates and of senses, and the overall F1 of
    the CoNLL-2005 scorer, `srl-eval.pl`.

    Registered as a `Metric` with name "span_srl".
    """

    official_name = "span_f1"

    @staticmethod
    def official_items(frames: Sequence[Frame]) -> list[tuple]:
        """`C-X` joins the latest `X` before it, and with none is an `X`. `R-X` stands alone."""
        joined: list[tuple[tuple[Span, ...], str, list[Span]]] = []
        for frame in frames:
            latest: dict[str, list[Span]] = {}
            for argument in sorted(frame.arguments or (), key=lambda each: each.span):
                role = argument.role.removeprefix("C-")
                if role == argument.role or role not in latest:
                    latest[role] = []
                    joined.append((frame.target, role, latest[role]))
                latest[role].append(argument.span)
        return [(target, role, *spans) for target, role, spans in joined if role != "V"]


@Metric.register("propbank_parsing")
class PropBankParsingScores(Metric):
    """
    Scores a parser when it is given predicates and senses, predicates alone, and nothing.

    Registered as a `Metric` with name "propbank_parsing".
    """

    def __init__(self) -> None:
        self._settings = [SpanSrlScores() for _ in range(3)]

    def __call__(
        self,
        given_senses: Sequence[Frame],
        given_predicates: Sequence[Frame],
        end_to_end: Sequence[Frame],
        gold: Sequence[Frame],
        *_: Any,
    ) -> None:
        """Counts the frames of one sentence."""
        predictions = given_senses, given_predicates, end_to_end
        for metric, predicted in zip(self._settings, predictions, strict=True):
            metric(predicted, gold)

    def get_metric(self, reset: bool = False) -> dict[str, float]:
        given_senses, given_predicates, found = (one.get_metric(reset) for one in self._settings)
        return given_senses | {
            "predicate_f1": found["predicate_f1"],
            "sense_f1": found["sense_f1"],
            "given_targets_f1": given_predicates["f1"],
            "given_targets_span_f1": given_predicates["span_f1"],
            "end_to_end_f1": found["f1"],
        }

    def reset(self) -> None:
        for metric in self._settings:
            metric.reset()
