"""Tells the format of a data path."""

import re
from enum import Enum
from pathlib import Path
from typing import Optional

from fsrl_plugins.formats import propbank
from fsrl_plugins.formats.conll import split_pair
from fsrl_plugins.formats.files import PARQUET_START, reading, suffix
from fsrl_plugins.formats.framenet import split_path


class Format(Enum):
    FRAMENET = "FrameNet XML"
    CONLL = "CoNLL"
    PROPBANK = "PropBank spans"
    JSONL = "JSON Lines"
    TEXT = "plain text"
    DELIMITED = "CSV or TSV"
    PARQUET = "Parquet"


_UNLESS_THE_START_TELLS = {".txt": Format.TEXT, ".csv": Format.DELIMITED, ".tsv": Format.DELIMITED}
_FIRST_ROW = re.compile(
    rb"(\xef\xbb\xbf)?(\s*+#.*+)*+\s*+1(-\d+)?((\t[^\t\n]+){9}|( +\S+){7}( +\d+){2} )"
)
# A document, its part, word 0, the word, its tag, and the top of a tree.
_FIRST_SPAN_ROW = re.compile(
    rb"(\xef\xbb\xbf)?(\s*+#.*+)*+\s*+\S++[ \t]++\d++[ \t]++0([ \t]++\S++){2}[ \t]++(\([^\s*]*+)?\*"
)
# Badly quoted JSON counts, so that it gets its error. "{laughs}" and "[1] See" do not.
_JSON = re.compile(rb"""(\xef\xbb\xbf)?\s*+(\[\s*+)?\{\s*+(["'}]|$)""")


def format_of(path: str) -> Optional[Format]:
    """`None` where neither the name tells, nor the start of a file that can be read twice."""
    ending = suffix(path)
    if ending in (".jsonl", ".json", ".ndjson"):
        return Format.JSONL
    if ending == ".xml" or split_path(path):
        return Format.FRAMENET
    if ending.endswith(("_conll", "_skel")) or propbank.is_folder_of_spans(path):
        return Format.PROPBANK
    if ending.startswith(".conll") or split_pair(path):
        return Format.CONLL
    if ending == ".parquet":
        return Format.PARQUET
    if not Path(path).is_file():
        return None
    # CoNLL-2009 is distributed as .txt.
    with reading(path) as stream:
        kind = format_of_start(stream.read(2**16).replace(b"\r", b"\n"))
    return kind or _UNLESS_THE_START_TELLS.get(ending)


def format_of_start(start: bytes) -> Optional[Format]:
    if start.startswith(PARQUET_START.encode()):
        return Format.PARQUET
    patterns = {Format.CONLL: _FIRST_ROW, Format.PROPBANK: _FIRST_SPAN_ROW, Format.JSONL: _JSON}
    return next((kind for kind, pattern in patterns.items() if pattern.match(start)), None)
