"""The pipeline component. It imports fsrl_plugins only once it is used."""

import multiprocessing
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Optional, Self

from spacy.language import Language
from spacy.tokens import Doc

from fsrl_spacy.extension import DEFAULT_EXTENSION, Passage, register_extension, set_frames

if TYPE_CHECKING:
    from fsrl_plugins.predictors import FramePredictor

ErrorHandler = Callable[[str, Any, list[Doc], Exception], Any]

_ARCHIVE = "model.tar.gz"
# Enough to sort sentences by length, and a bound on memory where documents are long.
_TOKENS_AT_ONCE = 50_000


@Language.factory("fsrl", assigns=["doc._.frames", "doc.spans"])
class FrameComponent:
    """Sets `doc._.frames` to the `frames` of the JSON output, with offsets into `doc.text`."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: str = "frames-en",
        cuda_device: Optional[int] = None,
        tasks: Optional[list[str]] = None,
        extension: str = DEFAULT_EXTENSION,
    ) -> None:
        register_extension(extension)
        self.name, self.extension = name, extension
        self._nlp, self._model, self._cuda_device, self._tasks = nlp, model, cuda_device, tasks
        self._error_handler: Optional[ErrorHandler] = None
        # A custom model's archive, since its file may have changed by the time of `to_disk`.
        self._archive = b""
        self._predictor: Optional[FramePredictor] = None
        self._was_pickled = False
        if not _is_built_from_config():
            self._loaded()

    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc])
        return doc

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000, **options: Any) -> Iterator[Doc]:
        from more_itertools import constrained_batches

        for batch in constrained_batches(docs, _TOKENS_AT_ONCE, batch_size, strict=False):
            try:
                self._annotate(batch)
            except Exception:
                yield from self._one_by_one(batch)
            else:
                yield from batch

    def set_error_handler(self, error_handler: ErrorHandler) -> None:
        self._error_handler = error_handler

    def get_error_handler(self) -> ErrorHandler:
        return self._error_handler or self._nlp.default_error_handler

    def to_bytes(self, **options: Any) -> bytes:
        """The model's archive, or nothing for a shipped model."""
        self._loaded()
        return self._archive

    def from_bytes(self, archive: bytes, **options: Any) -> Self:
        self._archive, self._predictor = archive, None
        self._loaded()
        return self

    def to_disk(self, path: str | Path, **options: Any) -> None:
        from fsrl_plugins.formats.files import staged

        Path(path).mkdir(parents=True, exist_ok=True)
        if archive := self.to_bytes():
            with staged(Path(path, _ARCHIVE)) as partial:
                partial.write_bytes(archive)
        else:
            Path(path, _ARCHIVE).unlink(missing_ok=True)

    def from_disk(self, path: str | Path, **options: Any) -> Self:
        file = Path(path, _ARCHIVE)
        return self.from_bytes(file.read_bytes() if file.exists() else b"")

    def __getstate__(self) -> dict[str, Any]:
        # The archive rebuilds the predictor, and is the smaller.
        return vars(self) | {"_predictor": None, "_was_pickled": True}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        register_extension(self.extension)

    def _loaded(self) -> "FramePredictor":
        if self._predictor is None:
            self._predictor = self._load()
        return self._predictor

    def _load(self) -> "FramePredictor":
        import torch

        from fsrl_plugins import load
        from fsrl_plugins.predictors.packing import packed
        from fsrl_plugins.text.spacy_syntax import check_relations

        if self._was_pickled and multiprocessing.parent_process() is not None:
            # One of several workers, whose threads would all fight over the same cores.
            torch.set_num_threads(1)
        if self._archive:
            with TemporaryDirectory() as folder:
                Path(folder, _ARCHIVE).write_bytes(self._archive)
                predictor = load(Path(folder, _ARCHIVE), self._cuda_device, tasks=self._tasks)
        else:
            predictor = load(self._model, self._cuda_device, tasks=self._tasks)
            self._archive = packed(self._model)
        check_relations(self._nlp, predictor.relations)
        return predictor

    def _one_by_one(self, docs: Iterable[Doc]) -> Iterator[Doc]:
        """So that a bad document costs only itself. A model that cannot load is no document's."""
        self._loaded()
        for doc in docs:
            try:
                self(doc)
            except Exception as error:
                self.get_error_handler()(self.name, self, [doc], error)
            else:
                yield doc

    def _annotate(self, docs: Sequence[Doc]) -> None:
        from fsrl_plugins.formats.jsonl import frames_json
        from fsrl_plugins.text.spacy_syntax import sentences_of

        predictor = self._loaded()
        results = predictor.label_documents(sentences_of(doc, predictor.relations) for doc in docs)
        for sentences, doc in zip(results, docs, strict=True):
            passages = [Passage(*one.span_of(0, -1), frames_json([one])) for one in sentences]
            set_frames(doc, passages, self.extension)


def _is_built_from_config() -> bool:
    """`spacy.load` builds a component first, and only then hands over the model that it saved."""
    stack = traceback.walk_stack(None)
    return any(frame.f_code.co_qualname == "Language.from_config" for frame, _ in stack)
