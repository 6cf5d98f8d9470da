from os import PathLike
from pathlib import Path
from typing import Any, Optional

from allennlp.data import DataLoader
from allennlp.evaluation import Evaluator, SimpleEvaluator
from allennlp.models import Model

from fsrl_plugins.dataset_readers.sentence_reader import SentenceReader
from fsrl_plugins.formats.files import replacing
from fsrl_plugins.predictors import FramePredictor


@Evaluator.register("frames")
class FrameEvaluator(SimpleEvaluator):
    """
    Writes predictions as `predict` does: one line for each sentence, in order. Another plugin's
    model is evaluated as usual.

    Registered as an `Evaluator` with name "frames".
    """

    def __call__(
        self,
        model: Model,
        data_loader: DataLoader,
        batch_weight_key: Optional[str] = None,
        metrics_output_file: Optional[str | PathLike] = None,
        predictions_output_file: Optional[str | PathLike] = None,
    ) -> dict[str, Any]:
        reader, output = getattr(data_loader, "reader", None), predictions_output_file
        if output is not None and isinstance(reader, SentenceReader):
            predictor = FramePredictor(model, reader)
            records = predictor.predict_corpus(data_loader.data_path)
            with replacing(Path(output)) as stream:
                stream.writelines(map(predictor.dump_line, records))
            output = None
        return super().__call__(model, data_loader, batch_weight_key, metrics_output_file, output)
