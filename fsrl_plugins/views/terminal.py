"""Cards as text, in colour where standard output is a terminal."""

import re

from termcolor import colored

from fsrl_plugins.views.cards import Card, Row


def render(card: Card) -> str:
    lines = [colored(_printable(card.text), attrs=["bold"])]
    lines += (line for rows in card.groups for row in rows for line in _lines(card.text, row))
    return "\n".join(lines) + "\n\n"


def _lines(text: str, row: Row) -> list[str]:
    target = " ... ".join(text[start:end] for start, end in row.frame.target)
    name = colored(_printable(row.frame.name or "?"), "cyan")
    side = f"{row.side} " if row.side else ""
    lines = [f"  {side}{name}: {_printable(target)}{_flag(row.error)}"]
    width = max((len(argument.role) for argument, _ in row.arguments), default=0)
    for argument, error in row.arguments:
        role = colored(_printable(argument.role.ljust(width)), "green")
        lines.append(f"    {role}  {_printable(text[slice(*argument.span)])}{_flag(error)}")
    return lines


def _flag(error: str) -> str:
    return colored(f"  [{error}]", "red") if error else ""


def _printable(line: str) -> str:
    """The user's text must not reach the terminal as control codes, or reorder what follows."""
    return re.sub("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]", " ", line)
