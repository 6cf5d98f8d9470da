"""What a frame or a role set means, from a word or a name."""

from pathlib import Path
from typing import Optional

from fsrl_plugins.annotations import Task
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.framenet.release import NLTK_NAMES, installed
from fsrl_plugins.formats.records import Record
from fsrl_plugins.lexicon import FrameEntry, Lexicon, readable
from fsrl_plugins.lexicon_sources import lexicon_of, lexicons_of
from fsrl_plugins.text.frame_search import search


def look_up(
    query: str,
    lexicon: str | Path = "frames-en",
    definitions: Optional[str | Path] = None,
    task: Optional[str] = None,
) -> list[Record]:
    """
    The frames and role sets that a word or a name finds. docs/look_up.md describes them. Where
    there is none it raises `InputError`, with the nearest spellings.

    # Parameters

    lexicon : `str`, optional (default = `"frames-en"`)
        A model, a FrameNet release, a folder of PropBank's frame files or a lexicon file.
    definitions : `str`, optional
        Another of those, for the definitions that a shrunk model lacks. The default is the
        FrameNet under `NLTK_DATA` or `~/nltk_data`, if any.
    task : `str`, optional
        `"frames"` or `"propbank"`, to search that alone.
    """
    held = {name: own for name, own in lexicons_of(lexicon).items() if task in (None, name)}
    if not held:
        raise InputError(f"has no lexicon{f' for the task {task}' if task else ''}", str(lexicon))
    tasks = {name: of for of, own in held.items() for name in own}
    entries = Lexicon.of(entry for own in held.values() for entry in own.values())
    found = search(entries, query)
    if definitions is None and any(
        tasks[name] is Task.FRAMES and not entries[name].definition for name in found
    ):
        # A look-up is no reason to download one.
        definitions = next(filter(installed, reversed(NLTK_NAMES)), None)
    defined = Lexicon() if definitions is None else lexicon_of(definitions)
    return [
        _described(entries[name], tasks[name], found[name], defined.get(name))
        for name in sorted(found, key=lambda name: tasks[name] is Task.PROPBANK)
    ]


def _described(
    entry: FrameEntry, task: Task, matched: list[str], fuller: Optional[FrameEntry]
) -> Record:
    # A user's own frame may have the name of one that means something else.
    core = {role for role, core_type in entry.roles.items() if core_type == "Core"}
    if fuller is None or (core and core.isdisjoint(fuller.roles)):
        fuller = entry
    meanings = fuller.role_definitions | entry.role_definitions
    phrases = entry.definition or fuller.definition
    return {
        "frame": entry.name,
        "task": task.value,
        "definition": readable(" ".join(phrase.text for phrase in phrases)) or None,
        "roles": [
            {
                "role": role,
                "core_type": core_type,
                "definition": readable(meanings.get(role, "")) or None,
            }
            for role, core_type in entry.roles.items()
        ],
        "lexical_units": list(entry.lexical_units),
        "matched": matched,
    }
