"""What `label` leaves for a student: the labels, the teacher's lexicon, and a note of the rest."""

import json
from pathlib import Path
from typing import NamedTuple, Optional

from fsrl_plugins.annotations import Task
from fsrl_plugins.assets import Assets
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.files import replacing

LABELS, STORE, NOTE = "labels.jsonl.gz", "progress.sqlite", "teacher.json"


class TeacherNote(NamedTuple):
    """`digest` tells one teacher from another. `dev` is its dev set, where that was found."""

    digest: str
    task: Task
    language: str
    dev: Optional[str]

    @classmethod
    def read(cls, folder: Path) -> "TeacherNote":
        try:
            fields = json.loads((folder / NOTE).read_bytes())
            return cls(**fields | {"task": Task(fields["task"])})
        except FileNotFoundError:
            cause = "this is no folder of a teacher's labels; `allennlp label` makes one"
            raise InputError(cause, str(folder)) from None
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"it is damaged: {error}", str(folder / NOTE)) from None


def claim(folder: Path, note: TeacherNote, teacher: Path) -> None:
    """Makes `folder` that of the model unpacked in `teacher`, unless it holds something else."""
    if (folder / NOTE).exists():
        if TeacherNote.read(folder)[:2] != note[:2]:
            cause = "holds the labels of another teacher or task; name a new folder"
            raise InputError(cause, str(folder))
    elif any(folder.glob("[!.]*")):
        raise InputError("holds other files; name a new folder for the labels", str(folder))
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / NOTE) as stream:
        json.dump(note._asdict(), stream, indent=2)
    Assets(str(folder)).lexicon(note.task, str(teacher))
