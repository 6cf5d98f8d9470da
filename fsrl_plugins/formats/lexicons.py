"""Finds a model's lexicon: a FrameNet release, or a JSON file of the user's own frames."""

import json
from collections.abc import Container
from typing import Any

from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.files import checked, numbered_lines, suffix
from fsrl_plugins.formats.framenet import Release, read_lexicon
from fsrl_plugins.lexicon import FrameEntry, Lexicon, Phrase

_CORE_TYPES = ("Core", "Core-Unexpressed", "Peripheral", "Extra-Thematic")
_KEYS = ("roles", "definition", "lexical_units")


def load_lexicon(source: str, known: Container[str] = ()) -> Lexicon:
    """A frame that is already `known` needs no roles, as a file may only add words to it."""
    return _read_file(source, known) if suffix(source) == ".json" else read_lexicon(Release(source))


def _read_file(path: str, known: Container[str]) -> Lexicon:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found:
                raise InputError(f"{key!r} is listed twice", path)
            found[key] = value
        return found

    text = "\n".join(checked(line, f"{path}:{number}") for number, line in numbered_lines(path))
    try:
        frames = json.loads(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        raise InputError(f"not JSON: {error.msg}", f"{path}:{error.lineno}") from None
    if not isinstance(frames, dict) or not frames:
        raise InputError("a lexicon is a JSON object with one key for each frame", path)
    return Lexicon.of(
        _entry(name, frames[name], name in known, f"{path}: frame {name!r}") for name in frames
    )


def _entry(name: str, frame: Any, is_known: bool, place: str) -> FrameEntry:
    if not isinstance(frame, dict) or not set(frame) <= set(_KEYS):
        raise InputError(f"must be an object whose keys are among {', '.join(_KEYS)}", place)
    roles, definition = frame.get("roles", []), frame.get("definition", "")
    units = frame.get("lexical_units", [])
    if _is_strings(roles):
        roles = dict.fromkeys(roles, "Core")
    if (
        not (roles or is_known)
        or not isinstance(roles, dict)
        or any(t not in _CORE_TYPES for t in roles.values())
    ):
        kinds = ", ".join(_CORE_TYPES)
        raise InputError(f"`roles` must list names, or map each to one of {kinds}", place)
    if not isinstance(definition, str) or not _is_strings(units):
        raise InputError("`definition` must be a string, and `lexical_units` strings", place)
    return FrameEntry(name, roles, (Phrase(definition),) if definition else (), tuple(units))


def _is_strings(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
