"""Cards as text, in colour where standard output is a terminal."""

import re

from termcolor import colored

from fsrl_plugins.formats.written import score_of, source_of
from fsrl_plugins.views.cards import Card, Row


def render(card: Card) -> str:
    lines = [colored(f"# {_printable(card.heading)}", attrs=["dark"])] if card.heading else []
    lines.append(colored(_printable(card.text), attrs=["bold"]))
    lines += (line for row in card.rows for line in _lines(card.passage.text, row))
    return "\n".join(lines) + "\n\n"


def _lines(text: str, row: Row) -> list[str]:
    target = " ... ".join(text[start:end] for start, end in row.frame.target)
    name = colored(_printable(row.frame.name or "?"), "cyan")
    side = f"{row.side} " if row.side else ""
    lines = [f"  {side}{name}: {_printable(target)}{_notes(row)}{_flag(row.error)}"]
    width = max((len(argument.role) for argument, _ in row.arguments), default=0)
    for argument, error in row.arguments:
        role = colored(_printable(argument.role.ljust(width)), "green")
        lines.append(f"    {role}  {_printable(text[slice(*argument.span)])}{_flag(error)}")
    return lines


def _notes(row: Row) -> str:
    score = score_of(source_of(row.frame))
    notes = ", ".join(row.notes if score is None else [f"{score:.2f}", *row.notes])
    return colored(f"  ({_printable(notes)})", attrs=["dark"]) if notes else ""


def _flag(error: str) -> str:
    return colored(f"  [{error}]", "red") if error else ""


def _printable(line: str) -> str:
    """The user's text must not reach the terminal as control codes, or reorder what follows."""
    return re.sub("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]", " ", line)
