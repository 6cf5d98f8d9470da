from typing import Any, Optional

import torch
from allennlp.common import Lazy, Params
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.nn import InitializerApplicator
from torch import Tensor

from fsrl_plugins import format_1
from fsrl_plugins.annotations import Frame, Sentence, Task
from fsrl_plugins.assets import Assets
from fsrl_plugins.errors import InputError
from fsrl_plugins.metrics import FrameParsingScores, PropBankParsingScores
from fsrl_plugins.models.annotators import Annotator, FrameAnnotator, PropBankAnnotator, Tagged
from fsrl_plugins.models.srl_model import SrlModel
from fsrl_plugins.modules.int8 import use_int8
from fsrl_plugins.modules.one_pass.frame_head import FrameHead
from fsrl_plugins.modules.one_pass.grammar_head import GrammarHead
from fsrl_plugins.modules.one_pass.head import TaskHead
from fsrl_plugins.modules.one_pass.propbank_head import PropBankHead
from fsrl_plugins.modules.one_pass.sentence_encoder import SentenceEncoder, Words
from fsrl_plugins.modules.one_pass.targets import Targets, TaskInputs
from fsrl_plugins.text.windows import Window
from fsrl_plugins.text.wordpieces import Wordpieces

_Tensors = dict[str, Tensor]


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
        bf16 still uses that for the small layers after the transformer.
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
            for part in (self.encoder, *(head.target_encoder for head in self._heads.values())):
                use_int8(part)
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
        self,
        inputs: _Tensors,
        sentence: list[Sentence],
        window: list[Window],
        grammar: Optional[_Tensors] = None,
        **by_task: _Tensors,
    ) -> dict[str, Any]:
        """`by_task` has the `TaskInputs` of each task, and `grammar` that head's labels."""
        encoding = self.encoder(**inputs)
        losses, tagged = [], None
        if self.grammar is not None and (grammar is not None or not self.training):
            scores = self.grammar(self.encoder.words(encoding), encoding.shapes)
            if grammar is not None:
                losses.append(self.grammar.loss(scores, **grammar))
            if not self.training:
                tagged = Tagged(*(part.tolist() for part in self.grammar.decode(scores)))

        parsed: list[list[Frame]] = [[] for _ in sentence]
        for task in window[0].frames:
            if task not in self._heads:
                raise InputError(f"this model has no head for the task {task}")
            words, given = self.encoder.words(encoding, task), TaskInputs(**by_task[task])
            if given.taught is not None:
                losses.append(self._heads[task].loss(words, given))
            if not self.training:
                with torch.no_grad():
                    own = self._predict(task, words, given, window, tagged)
                parsed = [before + more for before, more in zip(parsed, own, strict=True)]
        output: dict[str, Any] = {} if self.training else {"frames": parsed}
        if losses:
            output["loss"] = self._reaching_all(torch.stack(losses).sum())
        return output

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
        self,
        task: Task,
        words: Words,
        inputs: TaskInputs,
        windows: list[Window],
        tagged: Optional[Tagged],
    ) -> list[list[Frame]]:
        """Where there are labels, it also scores the parses with less and less given."""
        head, annotate = self._heads[task], self._annotators[task]
        targets = Targets.given(inputs)
        given = annotate.given(head.parse(words, inputs, targets), windows, tagged)
        found = annotate.found(head.parse_found(words, inputs), windows, tagged)
        if inputs.taught is None:
            return [some or others for some, others in zip(given, found, strict=True)]
        unnamed = head.parse(words, inputs, targets.unnamed())
        chosen = annotate.given(unnamed, windows, tagged, keep_names=False)
        for row, window in enumerate(windows):
            if (gold := window.frames[task]) is not None:
                if not window.sentence.all_targets:
                    listed = {frame.target for frame in gold}
                    found[row] = [frame for frame in found[row] if frame.target in listed]
                self._metric_of(task)(given[row], chosen[row], found[row], gold, head.lexicon)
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
