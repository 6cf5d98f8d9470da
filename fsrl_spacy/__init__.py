"""
The spaCy component "fsrl". Every spaCy program imports this entry point, so it lies outside
fsrl_plugins, which it loads only when the component is added.
"""

import json
from collections.abc import Iterable, Iterator
from itertools import tee
from typing import Any, Optional

from spacy.language import Language
from spacy.tokens import Doc

# As JSON, the frames come back from `Doc.to_bytes` as they went in; lists would turn into tuples.
_KEY = "fsrl.frames"

Doc.set_extension(
    "frames",
    getter=lambda doc: json.loads(doc.user_data[_KEY]) if _KEY in doc.user_data else None,
    force=True,
)


@Language.factory("fsrl", assigns=["doc._.frames"])
class FrameComponent:
    """Sets `doc._.frames` to the `frames` of the JSON output, with offsets into `doc.text`."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: str = "frames-en",
        cuda_device: Optional[int] = None,
        tasks: Optional[list[str]] = None,
    ) -> None:
        import fsrl_plugins
        from fsrl_plugins.text.spacy_syntax import check_relations

        self.name = name
        self._predictor = fsrl_plugins.load(model, cuda_device, tasks=tasks)
        check_relations(nlp, self._predictor.relations)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], **options: Any) -> Iterator[Doc]:
        """Batches by length across documents, whatever `batch_size` is."""
        from fsrl_plugins.formats.jsonl import frames_json
        from fsrl_plugins.text.spacy_syntax import sentences_of

        waiting, ahead = tee(docs)
        relations = self._predictor.relations
        results = self._predictor.label_documents(sentences_of(doc, relations) for doc in ahead)
        for sentences, doc in zip(results, waiting, strict=True):
            doc.user_data[_KEY] = json.dumps(frames_json(sentences))
            yield doc
