"""The inventory of frames and their roles."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import NamedTuple, Optional

from fsrl_plugins.errors import InputError


class Phrase(NamedTuple):
    """A run of a definition's text. `role` is set where it mentions one."""

    text: str
    role: Optional[str] = None


def readable(definition: str) -> str:
    """Cutting a definition at its mentions of roles has parted them from their punctuation."""
    return re.sub(r" (?=[,.;:)]|'s\b)|(?<=\() ", "", definition)


@dataclass(frozen=True)
class FrameEntry:
    """
    `roles` maps each role to its core type, in the order of the lexicon. `role_parents` maps a
    role to the (frame, role) pairs that it inherits from. A PropBank role set is a frame too, and
    `role_functions` has its roles' function tags, such as PAG for an agent.
    """

    name: str
    roles: dict[str, str]
    definition: tuple[Phrase, ...] = ()
    lexical_units: tuple[str, ...] = ()
    role_definitions: dict[str, str] = field(default_factory=dict)
    role_parents: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    role_functions: dict[str, str] = field(default_factory=dict)

    def weight(self, role: str) -> float:
        """What a span of `role` counts for in published FrameNet scores."""
        return 1.0 if self.roles.get(role) == "Core" else 0.5

    def extended(self, more: "FrameEntry") -> "FrameEntry":
        """With the roles and lexical units that `more` adds. What it has stays, in its place."""
        added = {role: core for role, core in more.roles.items() if role not in self.roles}

        def of_added(table: dict) -> dict:
            return {role: value for role, value in table.items() if role in added}

        return replace(
            self,
            roles=self.roles | added,
            lexical_units=tuple(dict.fromkeys(self.lexical_units + more.lexical_units)),
            role_definitions=self.role_definitions | of_added(more.role_definitions),
            role_parents=self.role_parents | of_added(more.role_parents),
            role_functions=self.role_functions | of_added(more.role_functions),
        )


class Lexicon(dict[str, FrameEntry]):
    """Frames by name."""

    @classmethod
    def of(cls, entries: Iterable[FrameEntry]) -> "Lexicon":
        return cls((entry.name, entry) for entry in entries)

    def look_up(self, name: str, place: str = "") -> FrameEntry:
        if name not in self:
            hint = "".join(f"; did you mean {near!r}?" for near in get_close_matches(name, self, 1))
            raise InputError(f"unknown frame {name!r}{hint}", place)
        return self[name]

    def extended(self, more: "Lexicon") -> "Lexicon":
        """With the frames that `more` adds at the end, and what it adds to the others."""
        shared = {name: self[name].extended(more[name]) for name in more if name in self}
        return Lexicon(self | more | shared)

    def ancestors(self, frame: str, role: str) -> list[tuple[str, str]]:
        """The role itself, then all that it inherits from, nearest first."""
        found = [(frame, role)]
        for frame, role in found:
            for parent in self[frame].role_parents.get(role, ()):
                if parent not in found and parent[0] in self:
                    found.append(parent)
        return found

    def to_json(self) -> str:
        return json.dumps([vars(entry) for entry in self.values()])

    @classmethod
    def from_json(cls, text: str) -> "Lexicon":
        return cls.of(
            FrameEntry(
                entry["name"],
                entry["roles"],
                tuple(Phrase(*phrase) for phrase in entry["definition"]),
                tuple(entry["lexical_units"]),
                entry.get("role_definitions", {}),
                {
                    role: [(frame, name) for frame, name in parents]
                    for role, parents in entry.get("role_parents", {}).items()
                },
                entry.get("role_functions", {}),
            )
            for entry in json.loads(text)
        )
