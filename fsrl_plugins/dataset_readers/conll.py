from collections.abc import Iterator
from dataclasses import replace
from itertools import repeat
from typing import Any, Optional

from allennlp.common.checks import ConfigurationError
from allennlp.data import DatasetReader, Instance, Token, TokenIndexer
from allennlp.data.fields import MetadataField, TextField

from fsrl_plugins.annotations import Frame, Sentence, Task
from fsrl_plugins.dataset_readers.arrays_field import ArraysField
from fsrl_plugins.dataset_readers.sentence_reader import SentenceReader
from fsrl_plugins.dataset_readers.span_parser_inputs import SpanParserInputs
from fsrl_plugins.dataset_readers.steps_field import StepsField
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats import jsonl
from fsrl_plugins.formats.conll import read_conll
from fsrl_plugins.formats.data_paths import Format, format_of
from fsrl_plugins.formats.passages import read_annotated
from fsrl_plugins.modules import PADDING
from fsrl_plugins.modules.transition_parser.senses import sense_label
from fsrl_plugins.propositions import Proposition, propositions_of
from fsrl_plugins.text.lemmas import lemmas_of
from fsrl_plugins.text.windows import cut_into_windows, part_of, share_frames
from fsrl_plugins.transitions import Action, Order, oracle
from fsrl_plugins.trees import depths

# Each predicate takes a step for every word, so time grows with the square of a sentence.
MAX_WORDS = 1000
_MOST_WORDS_UNCUT, _WINDOW = 256, 96
# Bounds what one URL adds to a batch's characters. Word vectors are looked up by the same text.
_MAX_CHARACTERS_IN_A_WORD = 40
_SYNTAX = ("tags", "universal_tags", "heads", "relations")


@DatasetReader.register("conll_srl")
class ConllSrlReader(SentenceReader):
    """
    Reads CoNLL-2009, UP 1.0, `UP_FILE#UD_FILE` or JSON Lines, as one instance for each sentence.

    Registered as a `DatasetReader` with name "conll_srl".

    # Parameters

    token_indexers : `dict[str, TokenIndexer]`
        Tokens have `tag_`, `pos_` (the universal tag) and `dep_`.
    syntax : `list[str]`, optional
        What the model needs of each sentence: `tags`, `universal_tags`, `heads`, `relations`.
    language : `str`, optional (default = `"en"`)
        For the words and lemmas of text that comes without them.
    order : `str`, optional (default = `"close_first"`)
        The parsing order, which must be the model's.
    given_predicates : `bool`, optional (default = `False`)
        Whether the model is told where a file's predicates are.
    gold_syntax : `bool`, optional (default = `False`)
        Whether to read CoNLL-2009's gold lemmas, tags and trees, not its predicted ones.
    layout : `str`, optional
        `conll2009`, `up1`, `up1_english` or `up2`. By default each file shows its own.
    span_parser : `str`, optional
        The archive of the model's `span_parser`, if it has one.
    """

    prediction_batch_size = 512
    prediction_max_tokens = 6144

    def __init__(
        self,
        token_indexers: dict[str, TokenIndexer],
        syntax: Optional[list[str]] = None,
        language: str = "en",
        order: str = "close_first",
        given_predicates: bool = False,
        gold_syntax: bool = False,
        layout: Optional[str] = None,
        span_parser: Optional[str] = None,
        serialization_dir: Optional[str] = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(serialization_dir=serialization_dir, **kwargs)
        self.tasks = [Task.DEPENDENCY]
        self._syntax = syntax or []
        if not set(self._syntax) <= set(_SYNTAX):
            raise ConfigurationError(f"syntax may name {', '.join(_SYNTAX)}, not {syntax}")
        if order not in list(Order):
            raise ConfigurationError(f"order is one of {', '.join(Order)}, not {order!r}")
        self._token_indexers, self.language, self._order = token_indexers, language, Order(order)
        self._given_predicates, self._gold_syntax = given_predicates, gold_syntax
        self._layout = layout
        self._span_inputs = (
            None if span_parser is None else SpanParserInputs(span_parser, serialization_dir)
        )

    def read_sentences(self, path: str, labels: bool = True) -> Iterator[Sentence]:
        if (kind := format_of(path)) is Format.JSONL:
            return jsonl.read_sentences(path, self.language)
        if kind in (Format.PROPBANK, Format.FRAMENET):
            return read_annotated(path)
        return read_conll(path, self._layout, self._gold_syntax, labels)

    def read_inputs(self, path: str) -> Iterator[Sentence]:
        for sentence in self.read_sentences(path, labels=self._given_predicates):
            targets = tuple(Frame(frame.target) for frame in sentence.frames or ())
            yield replace(sentence, frames=targets if self._given_predicates else None)

    def sentence_to_instances(self, sentence: Sentence, labelled: bool = False) -> list[Instance]:
        sentence = replace(sentence, frames=sentence.frames_of(Task.DEPENDENCY, Task.DEPENDENCY))
        if labelled or len(sentence.words) <= _MOST_WORDS_UNCUT:
            return [self.text_to_instance(sentence, labelled)]
        cuts = list(cut_into_windows([1] * len(sentence.words), _WINDOW))
        # A given argument may lie outside its window, and is not read anyway.
        asked = sentence.frames and tuple(Frame(each.target, each.name) for each in sentence.frames)
        shares = share_frames(sentence, asked, [own for _, own in cuts])
        return [
            self.text_to_instance(
                replace(part_of(sentence, seen), frames=frames),
                own=range(own.start - seen.start, own.stop - seen.start),
            )
            for (seen, own), frames in zip(cuts, shares, strict=True)
        ]

    def text_to_instance(
        self, sentence: Sentence, labelled: bool = False, own: Optional[range] = None
    ) -> Instance:
        """Only the words in `own` may be predicates."""
        self._check(sentence)
        syntax, length = sentence.syntax, len(sentence.words)
        columns = (
            each or repeat("_") for each in (syntax.tags, syntax.universal_tags, syntax.relations)
        )
        tokens = [
            Token(text[:_MAX_CHARACTERS_IN_A_WORD], tag_=tag, pos_=universal, dep_=relation)
            for text, tag, universal, relation in zip(sentence.tokens, *columns, strict=False)
        ]
        lemmas = lemmas_of(sentence, self.language)
        propositions = propositions_of(sentence)
        predicates = [PADDING if own is None or word in own else 0 for word in range(length)]
        if sentence.frames is not None and (self._given_predicates or not labelled):
            given = {proposition.predicate for proposition in propositions}
            predicates = [word in given for word in range(length)]
        fields = {
            "inputs": TextField(tokens),
            "given": ArraysField(predicates=predicates),
            "sentence": MetadataField(sentence),
            "lemmas": MetadataField(lemmas),
        }
        if "heads" in self._syntax:
            fields["tree"] = ArraysField(heads=syntax.heads, depths=depths(syntax.heads or ()))
        if self._span_inputs is not None:
            fields["windows"] = self._span_inputs(sentence)
            if labelled:
                fields["taught_tree"] = ArraysField(heads=syntax.heads or [PADDING] * length)
        if labelled:
            fields["labels"] = self._gold_steps(sentence, propositions, lemmas)
            fields["order"] = MetadataField(self._order)
        return Instance(fields)

    def apply_token_indexers(self, instance: Instance) -> None:
        instance["inputs"].token_indexers = self._token_indexers
        if self._span_inputs is not None:
            self._span_inputs.restore(instance["windows"])

    def _gold_steps(
        self, sentence: Sentence, propositions: list[Proposition], lemmas: list[str]
    ) -> StepsField:
        named = [
            Proposition(word, sense and sense_label(lemmas[word], sense), roles)
            for word, sense, roles in propositions
        ]
        unlabelled = {
            sentence.word_range(frame.target[0])[0]
            for frame in sentence.frames or ()
            if frame.arguments is None
        }
        steps = oracle(named, len(sentence.words), self._order)
        word, known = 0, []
        for step in steps:
            known.append(word not in unlabelled or step.action is Action.PRD_GEN)
            word += step.action in (Action.NO_PRD, Action.SHIFT)
        return StepsField(steps, known)

    def _check(self, sentence: Sentence) -> None:
        if len(sentence.words) > MAX_WORDS:
            cause = (
                f"a sentence of {len(sentence.words):,} words is over the limit of {MAX_WORDS:,}"
            )
            raise InputError(cause, sentence.place)
        missing = [name for name in self._syntax if getattr(sentence.syntax, name) is None]
        if missing:
            raise InputError(
                f"this model needs {', '.join(missing)}: give CoNLL input that has them, or text "
                "and a --spacy-model that makes them",
                sentence.place,
            )
