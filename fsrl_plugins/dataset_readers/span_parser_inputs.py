"""Gives a transition parser's span parser the sentence as its own reader would."""

from dataclasses import dataclass
from typing import Any, Optional

from allennlp.data import Instance
from allennlp.data.fields import Field

from fsrl_plugins.annotations import Sentence, Task
from fsrl_plugins.dataset_readers.one_pass import OnePassReader
from fsrl_plugins.dataset_readers.window_field import WindowBatch, WindowField
from fsrl_plugins.span_parser_files import span_parser_files


class SpanParserInputs:
    def __init__(self, archive: str, serialization_dir: Optional[str]) -> None:
        with span_parser_files(archive, serialization_dir) as (folder, config):
            window = {k: v for k, v in config["dataset_reader"].items() if k == "max_pieces"}
            self._reader = OnePassReader("", [Task.PROPBANK], serialization_dir=folder, **window)

    def __call__(self, sentence: Sentence) -> "WindowsField":
        instances = self._reader.sentence_to_instances(sentence.with_frames(None))
        return WindowsField([instance["inputs"] for instance in instances])

    def restore(self, field: "WindowsField") -> None:
        for window in field.windows:
            self._reader.apply_token_indexers(Instance({"inputs": window}))


@dataclass(eq=False)
class WindowsField(Field[Any]):
    """The windows of one sentence. A batch has those of all its sentences, in order."""

    windows: list[WindowField]

    def __len__(self) -> int:
        return len(self.windows)

    def get_padding_lengths(self) -> dict[str, int]:
        return {}

    def as_tensor(self, padding_lengths: dict[str, int]) -> "WindowsField":
        return self

    def batch_tensors(self, tensor_list: list["WindowsField"]) -> WindowBatch:
        windows = [window for field in tensor_list for window in field.windows]
        return windows[0].batch_tensors(windows)

    def human_readable_repr(self) -> list[dict[str, list]]:
        return [window.human_readable_repr() for window in self.windows]
