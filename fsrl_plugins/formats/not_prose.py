"""Refuses a file whose lines would parse, but to nonsense."""

import csv
import re
from collections.abc import Sequence
from typing import Optional

from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.data_paths import Format
from fsrl_plugins.formats.files import suffix

_WORKBOOKS = (".xls", ".xlsx", ".ods")
_DOCUMENTS = (".doc", ".docx", ".epub", ".htm", ".html", ".odt", ".pdf", ".rtf")
_MARKUP = re.compile(r"\s*(<\?xml\s|<!doctype\s|<html[\s>]|\{\\rtf|%pdf-)", re.IGNORECASE)
_COLUMN_NAME = re.compile(r"([^\W\d][\w#/()-]*( [\w#/()-]+){0,2})?")
_ROWS_TO_TELL_BY = 20


def refuse_workbook(path: str) -> None:
    if suffix(path) in _WORKBOOKS:
        raise InputError("this is a workbook; save the sheet as CSV in UTF-8", path)


def refuse_unless_prose(path: str, kind: Optional[Format], lines: Sequence[str]) -> None:
    """`lines` are its first ones."""
    if kind in (Format.CONLL, Format.PROPBANK):
        raise InputError(
            f"this is a file of {kind.value}, not text; name it and do not pipe it", path
        )
    if suffix(path) in (".csv", ".tsv") or _is_table(lines):
        cause = "this is a table, not prose; name its text column with --column"
    elif suffix(path) in _DOCUMENTS or _MARKUP.match("".join(lines[:3])):
        cause = "this is a formatted document, not prose; save it as plain text"
    else:
        return
    raise InputError(f"{cause}, or pass --unit to parse it as it is", path)


def _is_table(lines: Sequence[str]) -> bool:
    """A row of short names, with no space after a separator, and then rows just as wide."""
    for separator in ",;\t":
        try:
            rows = [row for row in csv.reader(lines, delimiter=separator) if row]
        except csv.Error:
            return False
        header, *rows = rows[:_ROWS_TO_TELL_BY] or [[]]
        is_header = sum(map(bool, header)) > 1 and all(map(_COLUMN_NAME.fullmatch, header))
        if is_header and rows and all(1 < len(row) <= len(header) for row in rows):
            return True
    return False
