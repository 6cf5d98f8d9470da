"""Completes the config of a run that streams a folder of a teacher's labels."""

import logging
from pathlib import Path
from typing import Any

from fsrl_plugins.distillation.held_out import dev_and_test
from fsrl_plugins.distillation.labels_folder import LABELS, NOTE, TeacherNote
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats import jsonl
from fsrl_plugins.formats.any_sentences import overlap_with
from fsrl_plugins.formats.passages import nothing_annotated, read_annotated

logger = logging.getLogger(__name__)


def follow_teacher(config: dict[str, Any]) -> None:
    """Sets the language, the dev set, what is held out, the gold's share and an epoch's size."""
    mixture = config.get("train_data_path")
    if not (isinstance(mixture, dict) and "streamed" in mixture):
        return
    folder = Path(mixture["streamed"])
    if "gold_passes" not in mixture and not (folder / NOTE).exists():
        return
    teacher = _teacher_of(folder, config)
    mixture["streamed"] = str(folder / LABELS)
    for reader in filter(None, map(config.get, ("dataset_reader", "validation_dataset_reader"))):
        reader.setdefault("language", teacher.language)
    dev = config.setdefault("validation_data_path", teacher.dev)

    # `label` held out the teacher's sets. The student may have others.
    held_out = dev_and_test(dev, config.get("test_data_path"))
    kept, dropped = _count(mixture["streamed"], held_out, teacher.language)
    if dropped:
        mixture["held_out"] = held_out
        logger.info("dropped %d sentences that overlap %s", dropped, " or ".join(held_out))

    passes, gold = mixture.pop("gold_passes", None), mixture.get("mixed_in")
    if gold is not None and passes is not None:
        if not (isinstance(passes, int | float) and passes > 0):
            raise InputError("`gold_passes` must be a number above 0")
        if not (size := sum(one.frames is not None for one in read_annotated(gold))):
            raise nothing_annotated(gold)
        mixture["share"] = passes * size / (passes * size + kept)
    if (loader := config.get("data_loader", {})).get("type") == "streaming":
        total = round(kept / (1 - mixture.get("share", 0)))
        logger.info("a pass has %d sentences from the teacher and %d of gold", kept, total - kept)
        loader.setdefault("sentences_per_epoch", total)


def _teacher_of(folder: Path, config: dict[str, Any]) -> TeacherNote:
    teacher = TeacherNote.read(folder)
    if not (folder / LABELS).exists():
        raise InputError("the labels are not finished; run `allennlp label` again", str(folder))
    if teacher.task not in (tasks := config["dataset_reader"].get("tasks", ["frames"])):
        cause = f"its labels are of the task {teacher.task}, and the config's is {tasks[0]}"
        raise InputError(
            f"{cause}; `student` learns frames, `student_propbank` PropBank", str(folder)
        )
    return teacher


def _count(labels: str, held_out: list[str], language: str) -> tuple[int, int]:
    overlap, total, dropped = overlap_with(held_out, language), 0, 0
    for _, record in jsonl.load_lines(labels):
        total, dropped = total + 1, dropped + (record.get("tokens", ()) in overlap)
    if total == dropped:
        raise InputError("has no sentence outside the dev and test sets", labels)
    return total - dropped, dropped
