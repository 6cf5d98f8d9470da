from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, Optional

from allennlp.data import DatasetReader, Instance
from allennlp.data.fields import MetadataField

from fsrl_plugins.annotations import Sentence, Task
from fsrl_plugins.assets import LEXICONS, Assets
from fsrl_plugins.dataset_readers.grammar_labels import grammar_labels
from fsrl_plugins.dataset_readers.sentence_reader import SentenceReader
from fsrl_plugins.dataset_readers.task_indexers import FrameTask, PropBankTask, TaskIndexer
from fsrl_plugins.dataset_readers.variation import Variation
from fsrl_plugins.dataset_readers.window_field import Collator, WindowField
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.passages import read_annotated
from fsrl_plugins.text import CACHED_WORDS
from fsrl_plugins.text.shapes import shapes_of
from fsrl_plugins.text.windows import Window, windows_of
from fsrl_plugins.text.wordpieces import Wordpieces

# Corpora and typeset text spell these differently, so the encoder gets one spelling of each.
_WORDS = {"``": '"', "''": '"', "`": "'", "-LRB-": "(", "-RRB-": ")", "/.": ".", "/?": "?"}
_CHARACTERS = str.maketrans(
    {"\u201c": '"', "\u201d": '"', "\u2018": "'", "\u2019": "'", "\u2014": "--", "\u2026": "..."}
)


@DatasetReader.register("framenet_sentences")
@DatasetReader.register("one_pass")
class OnePassReader(SentenceReader):
    """
    Reads FrameNet, PropBank spans or JSON Lines for the one-pass parser, as one instance for each
    sentence, or each window of a long one.

    Registered as a `DatasetReader` with name "one_pass". Format 1 calls it "framenet_sentences".

    # Parameters

    model_name : `str`
        The hub name or folder of the encoder.
    tasks : `list[str]`, optional (default = `["frames"]`)
        Which of `frames` and `propbank` to parse. A frame that names no task is the first's.
    lexicon : `str`, optional
        The release or lexicon file that gives the frames and roles. An archive keeps a copy.
    role_sets : `str`, optional
        The folder of PropBank's frame files. The same.
    max_pieces : `int`, optional (default = `192`)
        The size of a window, unless the encoder's is smaller. A window costs its size squared.
    recased : `float`, optional (default = `0.0`)
        The share of labelled sentences to put in lower case, upper case or a headline's.
    renamed : `float`, optional (default = `0.0`)
        The share of the names in labelled sentences to replace by a verb with a capital, as "Rob"
        is one. Real text has too few of those to learn from.
    strict_roles : `bool`, optional (default = `False`)
        Whether a role that its frame lacks is an error, as in training, or counts as a miss.
    exemplars_per_unit : `int`, optional
        Read only so many exemplars of each lexical unit: the shortest, which train fastest.
    language : `str`, optional (default = `"en"`)
        The code of the language whose rules, in spaCy, split plain text into words.
    """

    prediction_batch_size = 128
    prediction_max_tokens = 1024
    pads_tokens = False

    def __init__(
        self,
        model_name: str,
        tasks: Optional[list[str]] = None,
        lexicon: Optional[str] = None,
        role_sets: Optional[str] = None,
        max_pieces: int = 192,
        recased: float = 0.0,
        renamed: float = 0.0,
        strict_roles: bool = False,
        exemplars_per_unit: Optional[int] = None,
        language: str = "en",
        serialization_dir: Optional[str] = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(serialization_dir=serialization_dir, **kwargs)
        self._exemplars_per_unit, self.language = exemplars_per_unit, language
        self._wordpieces = Wordpieces(model_name, serialization_dir)
        template: list[Any] = [piece for piece, _ in self._wordpieces.template(sequences=1)]
        slot = template.index(None)
        self._specials = len(template) - 1
        self._room = min(max_pieces, self._wordpieces.window) - self._specials

        assets = Assets(serialization_dir)
        self._indexers: dict[Task, TaskIndexer] = {}
        if lexicon is not None or assets.has(LEXICONS[Task.FRAMES]):
            self._indexers[Task.FRAMES] = FrameTask(
                assets.lexicon(Task.FRAMES, lexicon), strict_roles
            )
        if role_sets is not None or assets.has(LEXICONS[Task.PROPBANK]):
            listed = assets.lexicon(Task.PROPBANK, role_sets)
            self._indexers[Task.PROPBANK] = PropBankTask(listed, assets.propbank_labels())
        self._collator = Collator(template[:slot], template[slot + 1 :], self._indexers)
        self.set_tasks(["frames"] if tasks is None else tasks)
        self._vary = Variation((self._indexers[t].lexicon for t in self.tasks), recased, renamed)

    @property
    def known_tasks(self) -> list[Task]:
        return list(self._indexers)

    def read_sentences(self, path: str) -> Iterator[Sentence]:
        return read_annotated(path, self._exemplars_per_unit, self.language)

    def sentence_to_instances(self, sentence: Sentence, labelled: bool = False) -> list[Instance]:
        frames = {task: sentence.frames_of(task, self.tasks[0]) for task in self.tasks}
        words = list(map(_spelt, sentence.tokens))
        if labelled:
            words = self._vary(words, sentence)
        # The collector soon stops tracking tuples of plain values, and never lists.
        pieces = tuple(map(self._wordpieces.of_word, words))
        lowered, shapes = tuple(map(str.lower, words)), tuple(shapes_of(words))
        if sum(map(len, pieces)) > self._room:
            pieces = tuple(own[: self._room] for own in pieces)
            windows = windows_of(sentence, frames, lowered, list(map(len, pieces)), self._room)
        else:
            everything = range(len(words))
            windows = [Window(sentence, everything, everything, frames, lowered)] if words else []
        return [
            self._instance(window, pieces, shapes, labelled)
            for window in windows
            if labelled or any(given != () for given in window.frames.values())
        ]

    def apply_token_indexers(self, instance: Instance) -> None:
        instance["inputs"].collator = self._collator

    def text_to_instance(self, sentence: Sentence, labelled: bool = False) -> Instance:
        instances = self.sentence_to_instances(sentence, labelled)
        if len(instances) != 1:
            cause = f"this sentence makes {len(instances)} instances; use `sentence_to_instances`"
            raise InputError(cause, sentence.place)
        return instances[0]

    def _instance(
        self,
        window: Window,
        pieces: Sequence[tuple[int, ...]],
        shapes: Sequence[int],
        labelled: bool,
    ) -> Instance:
        cut = slice(window.words.start, window.words.stop)
        given = {
            task: self._indexers[task].given(window, labelled)
            for task, frames in window.frames.items()
            if frames
        }
        grammar = grammar_labels(window) if labelled and Task.PROPBANK in self.tasks else None
        length = self._specials + sum(map(len, own := pieces[cut]))
        inputs = WindowField(
            window, own, shapes[cut], length, labelled, given, grammar, self._collator
        )
        return Instance({"inputs": inputs, "sentence": MetadataField(window.sentence)})


@lru_cache(maxsize=CACHED_WORDS)
def _spelt(word: str) -> str:
    return _WORDS.get(word) or word.translate(_CHARACTERS)
