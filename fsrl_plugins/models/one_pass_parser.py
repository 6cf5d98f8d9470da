from itertools import chain
from typing import Any, Optional

import torch
from allennlp.common import Lazy, Params
from allennlp.common.checks import ConfigurationError
from allennlp.data import Instance, Vocabulary
from allennlp.models import Model
from allennlp.nn import InitializerApplicator

from fsrl_plugins import format_1
from fsrl_plugins.annotations import Frame, Sentence, Task
from fsrl_plugins.assets import Assets
from fsrl_plugins.dataset_readers.window_field import WindowBatch
from fsrl_plugins.errors import InputError
from fsrl_plugins.metrics import FrameParsingScores, PropBankParsingScores
from fsrl_plugins.models.annotators import Annotator, Answers, FrameAnnotator, PropBankAnnotator
from fsrl_plugins.models.srl_model import SrlModel
from fsrl_plugins.modules.int8 import use_int8
from fsrl_plugins.modules.one_pass.frame_head import FrameHead
from fsrl_plugins.modules.one_pass.grammar_head import GrammarHead, WordGrammar
from fsrl_plugins.modules.one_pass.head import Parsed, TaskHead
from fsrl_plugins.modules.one_pass.propbank_head import PropBankHead
from fsrl_plugins.modules.one_pass.sentence_encoder import SentenceEncoder
from fsrl_plugins.modules.one_pass.targets import TaskInputs, Words
from fsrl_plugins.modules.transfers import Steps, finish, together
from fsrl_plugins.text.wordpieces import Wordpieces


@Model.register("one_pass_parser")
class OnePassParser(SrlModel):
    """
    Finds targets, chooses their frames and labels their roles, for each task that the reader asks
    for, with one pass of the encoder. It takes the targets and frames that are given.

    Registered as a `Model` with name "one_pass_parser".

    # Parameters

    encoder : `SentenceEncoder`
    frames : `FrameHead`, optional
    propbank : `PropBankHead`, optional
    grammar : `GrammarHead`, optional
        Gives each frame its `lemma`, `pos`, `negated` and `modal`.
    target_threshold : `float`, optional
        Replaces that of every head.
    role_threshold : `float`, optional
        The same.
    trim_stops : `bool`, optional (default = `True`)
        Whether an argument ends before its sentence's last stop.
    tune_texts : `bool`, optional (default = `False`)
        Whether training moves the vectors of the lexicon's texts. Each belongs to one frame or
        role alone, so a few examples can move it far and leave the others as they were.
    int8 : `bool`, optional (default = `True`)
        Whether a CPU predicts with its larger matrix products in 8-bit integers. One that has
        bf16 still uses that for the LSTMs.
    initializer : `InitializerApplicator`, optional
    """

    def __init__(
        self,
        vocab: Vocabulary,
        encoder: Lazy[SentenceEncoder],
        frames: Optional[Lazy[FrameHead]] = None,
        propbank: Optional[Lazy[PropBankHead]] = None,
        grammar: Optional[Lazy[GrammarHead]] = None,
        target_threshold: Optional[float] = None,
        role_threshold: Optional[float] = None,
        trim_stops: bool = True,
        tune_texts: bool = False,
        int8: bool = True,
        initializer: Optional[InitializerApplicator] = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        wanted = {Task.FRAMES: frames, Task.PROPBANK: propbank}
        if not (heads := {task: head for task, head in wanted.items() if head is not None}):
            raise ConfigurationError("the parser needs a head: `frames`, `propbank` or both")
        self.encoder: SentenceEncoder = encoder.construct(tasks=list(heads))
        transformer = self.encoder.transformer
        sizes = {"input_dim": transformer.get_output_dim(), "precision": transformer.precision}
        self._heads: dict[Task, TaskHead] = {
            t: head.construct(**sizes) for t, head in heads.items()
        }
        self.heads = torch.nn.ModuleDict({task.value: head for task, head in self._heads.items()})
        self.grammar: Optional[GrammarHead] = grammar and grammar.construct(**sizes)

        self._annotators: dict[Task, Annotator] = {}
        self._metrics: dict[Task, FrameParsingScores | PropBankParsingScores] = {}
        for task, head in self._heads.items():
            head.replace_thresholds(target=target_threshold, role=role_threshold)
            for table in head.embedder.children():
                table.get_parameter("text_vectors").requires_grad_(tune_texts)
            self._annotators[task] = (
                PropBankAnnotator(head.lexicon, trim_stops, head.labels)
                if isinstance(head, PropBankHead)
                else FrameAnnotator(head.lexicon, trim_stops)
            )
        if int8:
            use_int8(self, but=(head.embedder for head in self._heads.values()))
        if initializer is not None:
            initializer(self)
        # An archive's config has neither, and its weights are yet to be loaded.
        if initializer is not None or transformer.pretrained_file is not None:
            wordpieces = Wordpieces(transformer.pretrained_file or "", self.serialization_dir)
            assets = Assets(self.serialization_dir)
            for head in self._heads.values():
                head.read_texts(wordpieces, transformer.embeddings.weight, assets)

    @property
    def tasks(self) -> list[Task]:
        return list(self._heads)

    def forward(
        self, inputs: WindowBatch, sentence: Optional[list[Sentence]] = None
    ) -> dict[str, Any]:
        if missing := inputs.tasks.keys() - self._heads.keys():
            raise InputError(f"this model has no head for the task {min(missing)}")
        encoding = self.encoder(inputs.pieces)
        losses, scores = [], None
        if self.grammar is not None and (inputs.grammar_labels is not None or not self.training):
            scores = self.grammar(self.encoder.words(encoding), inputs.pieces.shapes)
            if inputs.grammar_labels is not None:
                losses.append(self.grammar.loss(scores, inputs.grammar_labels))
        words = {task: self.encoder.words(encoding, task) for task in inputs.tasks}
        for task, own in inputs.tasks.items():
            if own.taught is not None:
                losses.append(self._heads[task].loss(words[task], own))
        output: dict[str, Any] = {}
        if not self.training:
            output["frames"] = self._predict(inputs, words, scores)
        if losses:
            output["loss"] = self._reaching_all(torch.stack(losses).sum())
        return output

    def frames_of(self, instances: list[Instance]) -> list[list[Frame]]:
        fields = [instance["inputs"] for instance in instances]
        frames: list[list[Frame]] = self(fields[0].batch_tensors(fields))["frames"]
        return frames

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        """The scores of the first task that had labels keep their names. Others get a prefix."""
        if self.training:
            return {}
        scores: dict[str, float] = {}
        for task, metric in self._metrics.items():
            prefix = f"{task}_" if scores else ""
            scores |= {prefix + name: value for name, value in metric.get_metric().items()}
        if reset:
            self._metrics.clear()
        return scores if reset else {"f1": scores.get("f1", 0.0)}

    def _predict(
        self, batch: WindowBatch, words: dict[Task, Words], scores: Optional[WordGrammar]
    ) -> list[list[Frame]]:
        works: list[Steps] = [self._parse(t, words[t], own) for t, own in batch.tasks.items()]
        if self.grammar is not None and scores is not None:
            works.append(self.grammar.decode(scores))
        results = finish(together(*works))
        answers = Answers(batch, None if scores is None else results.pop())
        by_task = (
            self._annotate(task, answers, *parses)
            for task, parses in zip(batch.tasks, results, strict=True)
        )
        return [list(chain(*own)) for own in zip(*by_task, strict=True)]

    def _parse(self, task: Task, words: Words, inputs: TaskInputs) -> Steps[list[list[Parsed]]]:
        """From what is given, from nothing, and where there are labels from the targets alone."""
        head = self._heads[task]
        works = [head.parse(words, inputs, inputs.given), head.parse_found(words, inputs)]
        if inputs.taught is not None:
            works.append(head.parse(words, inputs, inputs.given.unnamed()))
        return together(*works)

    def _annotate(
        self,
        task: Task,
        answers: Answers,
        from_frames: list[Parsed],
        from_nothing: list[Parsed],
        from_targets: Optional[list[Parsed]] = None,
    ) -> list[list[Frame]]:
        annotate = self._annotators[task]
        given, found = annotate.given(from_frames, answers), annotate.found(from_nothing, answers)
        if from_targets is None:
            return [some or others for some, others in zip(given, found, strict=True)]
        chosen = annotate.given(from_targets, answers, keep_names=False)
        for row, window in enumerate(answers.windows):
            if (gold := window.frames[task]) is not None:
                if not window.sentence.all_targets:
                    listed = {frame.target for frame in gold}
                    found[row] = [frame for frame in found[row] if frame.target in listed]
                lexicon = self._heads[task].lexicon
                self._metric_of(task)(given[row], chosen[row], found[row], gold, lexicon)
        return given

    def _metric_of(self, task: Task) -> FrameParsingScores | PropBankParsingScores:
        if task not in self._metrics:
            self._metrics[task] = (
                PropBankParsingScores() if task is Task.PROPBANK else FrameParsingScores()
            )
            self._metrics = {t: self._metrics[t] for t in self._heads if t in self._metrics}
        return self._metrics[task]


@Model.register(format_1.MODEL_TYPE)
class Format1Parser(OnePassParser):
    """The parser under the name and settings that archives and runs of format 1 have."""

    @classmethod
    def from_params(cls, params: Params, *args: Any, **kwargs: Any) -> "Format1Parser":
        upgraded = Params(format_1.upgraded_model(params.as_dict(quiet=True)), params.history)
        parser: Format1Parser = super().from_params(upgraded, *args, **kwargs)
        return parser
