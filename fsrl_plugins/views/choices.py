"""The frames and roles that the page offers, and which frames each of its words can evoke."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from textwrap import shorten

from fsrl_plugins.annotations import Sentence, Task
from fsrl_plugins.formats.records import Record
from fsrl_plugins.lexicon import FrameEntry, Lexicon, readable
from fsrl_plugins.propbank_roles import LABELS
from fsrl_plugins.ragged import spread
from fsrl_plugins.text.aliases import Aliases
from fsrl_plugins.text.lexical_units import LexicalUnits

_LONGEST_DEFINITION = 240


def choices(
    lexicons: Mapping[Task, Lexicon], passages: Sequence[Sentence], default: Task
) -> dict[Task, Record]:
    """For each task that the passages hold. Frames that name none are the `default`'s."""
    used: dict[Task, dict[str, dict[str, str]]] = defaultdict(dict)
    for passage in passages:
        for frame in passage.frames or ():
            names = used[frame.task or passage.task or default]
            if frame.name is not None:
                roles = names.setdefault(frame.name, {})
                roles |= {argument.role: "" for argument in frame.arguments or ()}
    return {
        task: _of_task(task, lexicons.get(task, Lexicon()), used[task], passages)
        for task in list(used) or [default]
        if task is not Task.DEPENDENCY
    }


def _of_task(
    task: Task, lexicon: Lexicon, used: dict[str, dict[str, str]], passages: Sequence[Sentence]
) -> Record:
    # A model of the user's own may have frames that the lexicon lacks.
    unlisted = [FrameEntry(name, roles) for name, roles in used.items() if name not in lexicon]
    names = list(lexicon)
    evoked = defaultdict(list)
    for word, _, number in sorted(set(_matches(task, lexicon, passages))):
        evoked[word].append(names[number])
    return {
        "frames": [_entry(entry) for entry in (*unlisted, *lexicon.values())],
        "sharedRoles": LABELS if task is Task.PROPBANK else (),
        "evoked": list(evoked.items()),
    }


def _matches(
    task: Task, lexicon: Lexicon, passages: Sequence[Sentence]
) -> Iterator[tuple[str, int, int]]:
    """A word or phrase in lower case, a rank that puts verbs first, and a frame that lists it."""
    index = Aliases(lexicon) if task is Task.PROPBANK else LexicalUnits(lexicon)
    for passage in passages:
        if not (words := [word.lower() for word in passage.tokens]):
            continue
        _, matches = index.look_up(words, [len(words)] * len(words))
        for first, row in zip(spread(matches.lengths)[0], matches.rows.tolist(), strict=True):
            later, number, kind = (0, row[0], 0) if task is Task.PROPBANK else row
            rest = [words[first + 1 + i] for i in range(later.bit_length()) if later >> i & 1]
            yield " ".join([words[first], *rest]), kind, number


def _entry(entry: FrameEntry) -> list:
    """Lists, not objects: there are 12,000 of them."""
    roles = [
        [role, int(kind.startswith("Core")), _brief(entry.role_definitions.get(role, ""))]
        for role, kind in entry.roles.items()
    ]
    definition = _brief(" ".join(phrase.text for phrase in entry.definition))
    return [entry.name, roles, definition, " ".join(entry.lexical_units)]


def _brief(definition: str) -> str:
    definition = readable(definition)
    if len(definition) <= _LONGEST_DEFINITION:
        return definition
    return shorten(definition, _LONGEST_DEFINITION, placeholder=" \u2026")
