"""PropBank's labels, which all role sets share."""

import re
from typing import Optional

NEGATION, MODAL = "ARGM-NEG", "ARGM-MOD"

_NUMBERED = [f"ARG{number}" for number in (*range(7), "A", "1-DSP")]
_MODIFIERS = [
    f"ARGM-{function}"
    for function in [
        "ADJ",
        "ADV",
        "CAU",
        "COM",
        "CXN",
        "DIR",
        "DIS",
        "DSP",
        "EXT",
        "GOL",
        "LOC",
        "LVB",
        "MNR",
        "MOD",
        "NEG",
        "PNC",
        "PRD",
        "PRP",
        "PRR",
        "PRX",
        "REC",
        "TMP",
    ]
]
# C- continues an argument, and R- refers to one.
LABELS = tuple(link + role for link in ("", "C-", "R-") for role in _NUMBERED + _MODIFIERS)

_NUMBER = re.compile(r"(?:[CR]-)?(ARG[0-6A])")
# What the numbers tend to mean, for a role set that does not say.
USUAL_DESCRIPTIONS = {
    "ARG0": "agent",
    "ARG1": "patient or theme",
    "ARG2": "instrument, beneficiary or attribute",
    "ARG3": "starting point, beneficiary or attribute",
    "ARG4": "end point",
    "ARG5": "other participant",
    "ARG6": "other participant",
    "ARGA": "causer",
}


def numbered_role(label: str) -> Optional[str]:
    """ARG1 for ARG1, C-ARG1 and R-ARG1, and `None` for a modifier."""
    return found[1] if (found := _NUMBER.match(label)) else None
