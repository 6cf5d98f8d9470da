"""Keeps sentences and their labels on disk, so that neither memory nor a kill limits a job."""

import hashlib
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from fsrl_plugins.errors import InputError

# A sentence's key, and its line of JSON.
Row = tuple[int, str]

_SCHEMA = """
    PRAGMA locking_mode = EXCLUSIVE;
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS sentences (key INTEGER PRIMARY KEY, line TEXT);
    CREATE TABLE IF NOT EXISTS labels (key INTEGER PRIMARY KEY, line BLOB);
    COMMIT;
"""
_UNLABELLED = "sentences WHERE key NOT IN (SELECT key FROM labels)"


class Store:
    """A key is a hash of the sentence. So a repeat is kept once, and their order is a shuffle."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.executescript(_SCHEMA)

    def set_sentences(self, lines: Iterable[str]) -> None:
        """The labels of earlier ones stay, and serve for any that come again."""
        with self._database as database:
            database.execute("DELETE FROM sentences")
            rows = ((_key(line), line) for line in lines)
            database.executemany("INSERT OR IGNORE INTO sentences VALUES (?, ?)", rows)

    def count(self, unlabelled: bool = False) -> int:
        source = _UNLABELLED if unlabelled else "sentences"
        return int(self._database.execute(f"SELECT count(*) FROM {source}").fetchone()[0])

    def unlabelled(self, at_a_time: int) -> Iterator[list[Row]]:
        query, last = f"SELECT key, line FROM {_UNLABELLED} AND key > ? ORDER BY key LIMIT ?", -1
        while rows := self._database.execute(query, (last, at_a_time)).fetchall():
            yield rows
            last = rows[-1][0]

    def add_labels(self, rows: Iterable[Row]) -> None:
        with self._database as database:
            packed = ((key, zlib.compress(line.encode())) for key, line in rows)
            database.executemany("INSERT INTO labels VALUES (?, ?)", packed)

    def labels(self) -> Iterator[bytes]:
        query = "SELECT labels.line FROM sentences JOIN labels USING (key) ORDER BY key"
        return (zlib.decompress(line) for (line,) in self._database.execute(query))


@contextmanager
def open_store(path: Path) -> Iterator[Store]:
    try:
        with closing(sqlite3.connect(path, timeout=0)) as database:
            yield Store(database)
    except sqlite3.Error as error:
        is_busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
        raise InputError("another job is using it" if is_busy else str(error), str(path)) from None


def _key(line: str) -> int:
    return int.from_bytes(hashlib.blake2b(line.encode(), digest_size=8).digest()) >> 1
