"""Reads the annotated sentences of a split, or of one full-text file."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Optional

from fsrl_plugins.annotations import Sentence
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.framenet.release import Release, split_path
from fsrl_plugins.formats.framenet.sentences import read_sentence
from fsrl_plugins.formats.framenet.splits import HELD_OUT, SPLITS
from fsrl_plugins.formats.xml import Element, File, attribute, parse

logger = logging.getLogger(__name__)

_FULL_TEXT = "fullTextAnnotation"
_HELD_OUT_NAMES = {f"{name}.xml" for names in HELD_OUT.values() for name in names}


def read_framenet(
    path: str, keep_unannotated: bool = False, exemplars_per_unit: Optional[int] = None
) -> Iterator[Sentence]:
    """
    Reads `RELEASE#SPLIT` or one XML file, and logs what it leaves out. `exemplars_per_unit` keeps
    only so many of each lexical unit's exemplars: the shortest.
    """
    dropped: Counter[str] = Counter()
    has_target = False
    for sentence in _read_all(path, dropped, exemplars_per_unit):
        has_target |= bool(sentence.frames)
        if sentence.frames or (keep_unannotated and sentence.words):
            yield sentence
        else:
            dropped["sentences with no frame"] += 1
    if not has_target:
        needs = "each needs a set with a frameName and a layer named Target, and roles one named FE"
        raise InputError(f"no target is recognised: {needs}", path)
    if dropped:
        reasons = "; ".join(f"{count:,} {reason}" for reason, count in dropped.most_common())
        logger.info("%s: left out %s", path, reasons)


def _read_all(path: str, dropped: Counter[str], per_unit: Optional[int]) -> Iterator[Sentence]:
    if Path(path).is_file():
        return _read_full_text([Path(path)], dropped)
    parts = split_path(path)
    if parts is None:
        splits = ", ".join(SPLITS)
        raise InputError(f"no such file; a FrameNet split is RELEASE#SPLIT, with {splits}", path)
    release, split = Release(parts[0]), parts[1]
    if split == "exemplars":
        return _read_exemplars(release, dropped, per_unit)
    if split == "train":
        return _read_train(release, dropped)
    return _read_full_text(_held_out_files(release, split), dropped)


def _read_full_text(files: Iterable[File], dropped: Counter[str]) -> Iterator[Sentence]:
    for file in files:
        for element in parse(file, _FULL_TEXT).iter("{*}sentence"):
            yield read_sentence(element, file, dropped)


def _held_out_files(release: Release, split: str) -> list[File]:
    names = {f"{name}.xml" for name in HELD_OUT[split]}
    files = [file for file in release.files("fulltext") if file.name in names]
    if not files:
        raise InputError(f"the release has none of the standard {split} documents", release.name)
    if len(files) < len(names):
        logger.warning(
            "%s has only %d of the %d standard %s documents",
            *(release.name, len(files), len(names), split),
        )
    return files


def _read_train(release: Release, dropped: Counter[str]) -> Iterator[Sentence]:
    files = release.files("fulltext")
    held_out = {
        _identity(element)
        for file in files
        if file.name in _HELD_OUT_NAMES
        for element in parse(file, _FULL_TEXT).iter("{*}sentence")
    }
    for file in files:
        if file.name not in _HELD_OUT_NAMES:
            for element in parse(file, _FULL_TEXT).iter("{*}sentence"):
                # A stray copy of a test document, under another name, must not be trained on.
                if _identity(element) in held_out:
                    dropped["copies of dev or test sentences"] += 1
                else:
                    yield read_sentence(element, file, dropped)


def _read_exemplars(
    release: Release, dropped: Counter[str], per_unit: Optional[int]
) -> Iterator[Sentence]:
    units = release.files("lu")
    documents, held_out = set(), set()
    for file in release.files("fulltext"):
        for element in parse(file, _FULL_TEXT).iter("{*}sentence"):
            documents.add(element.get("docID"))
            if file.name in _HELD_OUT_NAMES:
                held_out.add(_wording(element))
    documents.discard(None)
    for file in units:
        unit = parse(file, "lexUnit")
        sentences = []
        for element in unit.iter("{*}sentence"):
            if element.get("docID") in documents:
                dropped["sentences that repeat the full text"] += 1
            elif _wording(element) in held_out:
                dropped["copies of dev or test sentences"] += 1
            else:
                frame = attribute(unit, "frame", file)
                sentences.append(read_sentence(element, file, dropped, frame))
        if per_unit is not None:
            sentences.sort(key=lambda sentence: (not sentence.frames, len(sentence.words)))
        yield from sentences[:per_unit]


def _wording(sentence: Element) -> str:
    return "".join(sentence.findtext("{*}text", "").casefold().split())


def _identity(sentence: Element) -> tuple[Optional[str], str]:
    return sentence.get("docID"), _wording(sentence)
