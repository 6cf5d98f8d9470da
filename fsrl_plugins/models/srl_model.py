import pickle
from typing import Any

from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.training.metrics import Metric

from fsrl_plugins.archive import Assets
from fsrl_plugins.errors import InputError


class SrlModel(Model):
    """Outside training, it gives `frames` for each instance, and scores those that have labels."""

    default_predictor = "frames"
    _metric: Metric

    def __init__(self, vocab: Vocabulary, **kwargs: Any) -> None:
        super().__init__(vocab, **kwargs)
        # Records the format version, or checks it, even where there is no other asset.
        Assets(self.serialization_dir)

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return {} if self.training else self._metric.get_metric(reset)

    @classmethod
    def _load(cls, *args: Any, **kwargs: Any) -> Model:
        try:
            return super()._load(*args, **kwargs)
        except (RuntimeError, EOFError, pickle.UnpicklingError) as error:
            cause = " ".join(str(error).split())[:300]
            raise InputError(f"the archive's weights cannot be loaded: {cause}") from error
