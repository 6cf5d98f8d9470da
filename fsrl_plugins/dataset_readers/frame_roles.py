import logging
from typing import Optional

from fsrl_plugins.errors import InputError
from fsrl_plugins.lexicon import Lexicon

logger = logging.getLogger(__name__)


class FrameRoles:
    """
    Numbers each frame's roles in the order of the lexicon. A role that its frame lacks is an error
    if `strict`, and otherwise counts as a miss.
    """

    def __init__(self, lexicon: Lexicon, strict: bool) -> None:
        self._strict = strict
        self._numbers = {
            name: {role: number for number, role in enumerate(entry.roles)}
            for name, entry in lexicon.items()
        }
        self._unknown: set[tuple[str, str]] = set()

    def number(self, frame: str, role: str, place: str) -> Optional[int]:
        number = self._numbers[frame].get(role)
        if number is None and self._strict:
            roles = ", ".join(self._numbers[frame])
            raise InputError(f"{frame} has no role {role!r}; its roles are {roles}", place)
        if number is None and (frame, role) not in self._unknown:
            self._unknown.add((frame, role))
            logger.warning("%s: %s has no role %r, so it counts as a miss", place, frame, role)
        return number
