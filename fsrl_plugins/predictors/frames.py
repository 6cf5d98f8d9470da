from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import chain, islice, pairwise
from typing import NamedTuple, Optional

import torch
from allennlp.data import Instance
from allennlp.models import Model
from allennlp.predictors import Predictor

from fsrl_plugins.annotations import Frame, Sentence, Task
from fsrl_plugins.dataset_readers import LengthSampler
from fsrl_plugins.dataset_readers.sentence_reader import SentenceReader
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats import jsonl
from fsrl_plugins.formats.bio import verbs_and_words
from fsrl_plugins.formats.records import Record, parse_record
from fsrl_plugins.modules.hardware import batch_scale
from fsrl_plugins.predictors.lanes import Map, lanes
from fsrl_plugins.predictors.parse import Parse
from fsrl_plugins.predictors.pickling import Picklable

# How far to read ahead, in batches: enough to sort by length, and a bound on memory.
_BATCHES_AHEAD = 16
GIVEN = ("nothing", "targets", "frames")

_Result = tuple[Record | InputError, list[Sentence]]


class _Job(NamedTuple):
    """One line of input: its sentences, and the instances of each."""

    source: Record | InputError
    sentences: Sequence[Sentence] = ()
    instances: Sequence[list[Instance]] = ()


@Predictor.register("frames")
class FramePredictor(Predictor, Picklable):
    """
    The predictor of every model here. docs/formats.md describes its JSON.

    Registered as a `Predictor` with name "frames".

    # Parameters

    batch_size : `int`, optional
        The most instances in a batch. The default suits the model. 1 also stops reading ahead.
    spacy_model : `str`, optional
        The name or folder of a spaCy pipeline, to tag and parse text for a model that needs it.
    given : `str`, optional (default = `"frames"`)
        The most that the model is told of an input's annotations: or `"targets"`, or `"nothing"`.
    tasks : `list[str]`, optional
        Which of `"frames"` and `"propbank"` to parse, where the model has both.
    output_format : `str`, optional (default = `"jsonl"`)
        Or `"allennlp"`, for the `words` and `verbs` of allennlp-models' predictor.
    """

    def __init__(
        self,
        model: Model,
        dataset_reader: SentenceReader,
        frozen: bool = True,
        batch_size: Optional[int] = None,
        spacy_model: Optional[str] = None,
        given: str = "frames",
        tasks: Optional[list[str]] = None,
        output_format: str = "jsonl",
    ) -> None:
        if given not in GIVEN:
            raise InputError(f"`given` is one of {', '.join(GIVEN)}, not {given!r}")
        self._given = given
        super().__init__(model, dataset_reader, frozen)
        self.reader = copy(dataset_reader)
        if tasks is not None:
            self.reader.set_tasks([tasks] if isinstance(tasks, str) else tasks)
        self._output = self._output_in(output_format)
        scale = batch_scale(next(model.parameters()).device)
        self._sampler = LengthSampler(
            batch_size or scale * dataset_reader.prediction_batch_size,
            scale * dataset_reader.prediction_max_tokens,
            count_padding=dataset_reader.pads_tokens,
        )
        self.reads_ahead = batch_size != 1
        self.relations = frozenset(model.vocab._token_to_index.get("relations", ()))
        self._syntax = None
        if spacy_model is not None:
            from fsrl_plugins.text.spacy_syntax import SpacySyntax

            self._syntax = SpacySyntax(spacy_model, self.relations)

    @property
    def tokens_in_a_batch(self) -> int:
        return self._sampler.max_tokens or 1

    def parse(self, text: str | Record) -> Parse:
        """The output for a string, which is a `text`, or for a record."""
        return self.predict_json(_as_record(text))

    def predict(self, sentence: str) -> Record:
        """The `words` and `verbs` of one sentence, as from allennlp-models' predictor."""
        return self._in_bio({"sentence": sentence})

    def predict_tokenized(self, tokenized_sentence: list[str]) -> Record:
        """The same, for its words."""
        return self._in_bio({"tokens": list(tokenized_sentence)})

    def predict_json(self, inputs: Record) -> Parse:
        return self.predict_batch_json([inputs])[0]

    def predict_batch_json(self, inputs: list[Record]) -> list[Parse]:
        """Raises `InputError` for a bad record."""
        jobs = [self._job(record) for record in inputs]
        return [
            Parse(self._output(record, sentences))
            for record, (_, sentences) in zip(inputs, self._run(jobs), strict=True)
        ]

    def stream(self, inputs: Iterable[str | Record | InputError]) -> Iterator[Parse | InputError]:
        """One result for each string or record, in order. A bad one gives its error instead."""
        if isinstance(inputs, str | dict):
            raise TypeError("`stream` takes many inputs; give one to `parse`")
        return (
            source if isinstance(source, InputError) else Parse(self._output(source, sentences))
            for source, sentences in self._run(map(self._job_or_error, inputs))
        )

    def label(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """Each sentence with its predicted frames, in order."""
        return (one for (one,) in self.label_documents([one] for one in sentences))

    def label_documents(self, documents: Iterable[list[Sentence]]) -> Iterator[list[Sentence]]:
        jobs = (_Job({}, sentences, self._instances(sentences)) for sentences in documents)
        return (sentences for _, sentences in self._run(jobs))

    def predict_corpus(self, path: str) -> Iterator[Record]:
        """Labels the sentences of a data path."""
        for sentence in self.label(self.reader.read_inputs(path)):
            yield self._output(jsonl.record_of(sentence), [sentence])

    def predict_instance(self, instance: Instance) -> Record:
        return self.predict_batch_instance([instance])[0]

    def predict_batch_instance(self, instances: list[Instance]) -> list[Record]:
        jobs = (_Job({}, [instance["sentence"].metadata], [[instance]]) for instance in instances)
        return [self._output(jsonl.record_of(one), [one]) for _, (one,) in self._run(jobs)]

    def load_line(self, line: str) -> Record:
        return jsonl.load_line(line)

    def dump_line(self, outputs: Record) -> str:
        return jsonl.dump_line(outputs)

    def _output_in(self, output_format: str) -> Callable[[Record, Sequence[Sentence]], Record]:
        if output_format not in ("jsonl", "allennlp"):
            raise InputError(f"`output_format` is jsonl or allennlp, not {output_format!r}")
        if output_format == "allennlp" and Task.PROPBANK not in self.reader.tasks:
            raise InputError("AllenNLP's format is for PropBank spans, which propbank-en gives")
        return verbs_and_words if output_format == "allennlp" else jsonl.with_frames

    def _in_bio(self, record: Record) -> Record:
        output = self._output_in("allennlp")
        ((_, sentences),) = self._run([self._job(record)])
        return output(record, sentences)

    def _job(self, record: Record) -> _Job:
        sentences = parse_record(record, language=self.reader.language)
        if self._syntax is not None:
            sentences = self._syntax.add_to(sentences)
        return _Job(record, sentences, self._instances(sentences))

    def _instances(self, sentences: list[Sentence]) -> list[list[Instance]]:
        return [self.reader.sentence_to_instances(_told(one, self._given)) for one in sentences]

    def _job_or_error(self, source: str | Record | InputError) -> _Job:
        try:
            return _Job(source) if isinstance(source, InputError) else self._job(_as_record(source))
        except InputError as error:
            return _Job(error)

    def _run(self, jobs: Iterable[_Job]) -> Iterator[_Result]:
        with lanes(on_cpu=self.cuda_device < 0) as run:
            started: Iterator = (self._start(window, run) for window in self._windows(jobs))
            if self.reads_ahead:
                # The next window keeps the model busy while this one is written.
                started = (window for window, _ in pairwise(chain(started, [None])))
            yield from chain.from_iterable(started)

    def _start(self, window: list[_Job], run: Map) -> Iterator[_Result]:
        instances = [one for job in window for own in job.instances for one in own]
        batches = list(self._sampler.get_batch_indices(instances))[::-1]
        found = run(self._find_frames, [[instances[i] for i in batch] for batch in batches])
        return _results(window, chain.from_iterable(batches), chain.from_iterable(found))

    def _windows(self, jobs: Iterable[_Job]) -> Iterator[list[_Job]]:
        most_jobs = _BATCHES_AHEAD * self._sampler.batch_size if self.reads_ahead else 1
        most_tokens = _BATCHES_AHEAD * self.tokens_in_a_batch
        window: list[_Job] = []
        tokens = 0
        for job in jobs:
            window.append(job)
            tokens += sum(len(one["inputs"]) for own in job.instances for one in own)
            if len(window) >= most_jobs or tokens >= most_tokens:
                yield window
                window, tokens = [], 0
        yield window

    def _find_frames(self, batch: list[Instance]) -> list[list[Frame]]:
        for instance in batch:
            self.reader.apply_token_indexers(instance)
        try:
            with torch.inference_mode():
                return self._model.frames_of(batch)
        except torch.OutOfMemoryError:
            if len(batch) == 1:
                raise InputError("the GPU has too little free memory for one sentence") from None
        # Only here has the error let go of the tensors. Later batches are as small as the halves.
        tokens = len(batch) * max(len(instance["inputs"]) for instance in batch)
        self._sampler.max_tokens = min(self.tokens_in_a_batch, tokens // 2)
        half = len(batch) // 2
        return self._find_frames(batch[:half]) + self._find_frames(batch[half:])


def _results(
    window: list[_Job], indices: Iterable[int], found: Iterable[list[Frame]]
) -> Iterator[_Result]:
    """`found` has the frames of the window's instances, in the order of `indices`."""
    in_order = (frames for _, frames in sorted(zip(indices, found, strict=True)))
    for source, sentences, instances in window:
        frames = (tuple(chain.from_iterable(islice(in_order, len(own)))) for own in instances)
        yield source, list(map(Sentence.with_frames, sentences, frames))


def _as_record(source: object) -> Record:
    if not isinstance(source, str | dict):
        raise InputError(f"an input is a string or a dict, not {type(source).__name__}")
    if isinstance(source, str):
        return {"text": source}
    # We read ahead, and meanwhile the caller may fill the same dict again.
    return {
        key: copy(value) if type(value) in (list, dict) else value for key, value in source.items()
    }


def _told(sentence: Sentence, given: str) -> Sentence:
    if given == "frames" or sentence.frames is None:
        return sentence
    targets = tuple(Frame(frame.target, task=frame.task) for frame in sentence.frames)
    return replace(sentence, frames=targets if given == "targets" else None)
