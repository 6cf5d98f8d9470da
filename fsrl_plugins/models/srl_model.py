import traceback
from typing import Any

from allennlp.common.util import is_distributed
from allennlp.data import Instance, Vocabulary
from allennlp.models import Model
from allennlp.training.metrics import Metric
from torch import Tensor

from fsrl_plugins import format_1
from fsrl_plugins.annotations import Frame
from fsrl_plugins.assets import Assets
from fsrl_plugins.errors import InputError
from fsrl_plugins.modules.int8 import restore_weights


class SrlModel(Model):
    """Outside training, it gives `frames` for each instance, and scores those that have labels."""

    default_predictor = "frames"
    _metric: Metric

    def __init__(self, vocab: Vocabulary, **kwargs: Any) -> None:
        super().__init__(vocab, **kwargs)
        # Records the format version, or checks it, even where there is no other asset.
        Assets(self.serialization_dir)

    def frames_of(self, instances: list[Instance]) -> list[list[Frame]]:
        return [output["frames"] for output in self.forward_on_instances(instances)]

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        """Without `reset` it is for a progress bar, which has room for one score."""
        if self.training:
            return {}
        scores = self._metric.get_metric(reset)
        return scores if reset else {"f1": scores["f1"]}

    def load_state_dict(self, state_dict: dict[str, Tensor], *args: Any, **kwargs: Any) -> Any:
        restore_weights(state_dict)
        format_1.upgrade_weights(state_dict)
        for name, weights in state_dict.items():
            if not weights.sum().isfinite():
                raise InputError(f"the weights are damaged: {name} is not finite")
        return super().load_state_dict(state_dict, *args, **kwargs)

    def _reaching_all(self, loss: Tensor) -> Tensor:
        """Distributed training wants a gradient for every weight, even from a batch of nothing."""
        if not (is_distributed() and self.training):
            return loss
        return loss + 0 * sum(each.sum() for each in self.parameters() if each.requires_grad)

    @classmethod
    def _load(cls, *args: Any, **kwargs: Any) -> Model:
        try:
            return super()._load(*args, **kwargs)
        except Exception as error:
            # What junk makes torch's reader raise is anyone's guess.
            calls = {frame.name for frame in traceback.extract_tb(error.__traceback__)}
            in_weights = isinstance(error, RuntimeError) or calls & {
                "read_state_dict",
                "load_state_dict",
            }
            if not in_weights or isinstance(error, InputError):
                raise
            cause = " ".join(str(error).split())[:300]
            raise InputError(f"the archive's weights cannot be loaded: {cause}") from error
