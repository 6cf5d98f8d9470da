"""What `evaluate` does not show of the shipped model: `python -m benchmarks.shipped EWT_FILE`."""

import argparse
from dataclasses import replace

import numpy

import fsrl_plugins
from benchmarks.accuracy import f1_of
from benchmarks.common import report
from benchmarks.propbank import with_verbs_alone
from fsrl_plugins.formats.conll import read_conll
from fsrl_plugins.formats.framenet import read_framenet
from fsrl_plugins.formats.propbank import read_propbank
from fsrl_plugins.metrics.matches import Matches
from fsrl_plugins.propbank_roles import MODAL, NEGATION
from fsrl_plugins.text.shapes import as_headline

BINS = numpy.array([0, 0.5, 0.7, 0.9, 0.97])


def parsed(parser, sentences):
    return list(parser.label(replace(one, frames=None) for one in sentences))


def verbs(found, gold) -> None:
    matches = Matches()
    for ours, theirs in zip(found, gold, strict=True):
        wanted = [frame.target for frame in with_verbs_alone(theirs).frames]
        matches.add((frame.target for frame in ours.frames), wanted)
    report(f"Recall of {matches.gold:,} verbal predicates", 100 * matches.recall, "%")


def cues(name: str, found, gold) -> None:
    """On the frames whose target starts with a gold predicate."""
    for key, role in (("negated", NEGATION), ("modal", MODAL)):
        matches = Matches()
        for ours, theirs in zip(found, gold, strict=True):
            roles = {f.target[0].start: [each.role for each in f.arguments] for f in theirs.frames}
            shared = {f.target[0].start: f for f in ours.frames if f.target[0].start in roles}
            matches.add(
                (start for start, frame in shared.items() if getattr(frame.grammar, key)),
                (start for start in shared if role in roles[start]),
            )
        report(f"{name}: F1 of `{key}`, of {matches.gold} in gold", 100 * matches.f1)


def tags_and_lemmas(parser, path: str) -> None:
    gold, right = list(read_conll(path, labels=False)), []
    for ours, theirs in zip(parsed(parser, gold), gold, strict=True):
        syntax = theirs.syntax
        known = dict(zip(theirs.words, zip(syntax.universal_tags, syntax.lemmas or ())))  # noqa: B905
        for frame in ours.frames:
            if (wanted := known.get(frame.target[0])) and len(frame.target) == 1:
                lemma, pos, *_ = frame.grammar
                right.append((pos == wanted[0], lemma == wanted[1].lower()))
    for key, share in zip(("pos", "lemma"), numpy.mean(right, axis=0), strict=True):
        report(f"Accuracy of `{key}` on {len(right):,} one-word targets", 100 * share, "%")


def calibration(name: str, found, gold) -> None:
    """Frames count where the gold has their target, and arguments where it has their frame."""
    frames, arguments = [], []
    for ours, theirs in zip(found, gold, strict=True):
        targets = {frame.target for frame in theirs.frames}
        known = {(frame.target, frame.name): frame.arguments for frame in theirs.frames}
        for frame in ours.frames:
            if frame.target in targets:
                frames.append((frame.score, (frame.target, frame.name) in known))
            if (wanted := known.get((frame.target, frame.name))) is not None:
                spans = {(each.role, each.span) for each in wanted}
                arguments += [(a.score, (a.role, a.span) in spans) for a in frame.arguments]
    for kind, pairs in (("frames", frames), ("arguments", arguments)):
        scores, right = numpy.transpose(pairs)
        bins = [numpy.digitize(scores, BINS) == index + 1 for index in range(len(BINS))]
        cells = (f"{scores[own].mean():.2f}: {right[own].mean():.2f}" for own in bins if own.any())
        error = sum(abs((scores - right)[own].sum()) for own in bins) / len(scores)
        print(
            f"{name}, {kind}: mean score and share right", *cells, f"error {error:.3f}", sep=" | "
        )


def cases(parser, gold) -> None:
    styles = {"as written": str, "lower": str.lower, "upper": str.upper, "headline": as_headline}
    for name, style in styles.items():
        texts = (" ".join(map(style, one.text.split(" "))) for one in gold)
        # A change of case can change the length, as with ß.
        recased = [
            replace(one, text=text) if len(text) == len(one.text) else one
            for one, text in zip(gold, texts, strict=True)
        ]
        report(f"FrameNet F1 end to end, {name}", f1_of(zip(parsed(parser, recased)), gold))


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("spans", help="ewt.dev.gold_conll, or ewt.test.gold_conll")
    arguments.add_argument("--tags", help="the same split of UD English-EWT, or of UP English")
    arguments.add_argument("--frames", help="a FrameNet split")
    arguments.add_argument("--archive", default="frames-en")
    args = arguments.parse_args()
    frames, propbank = (fsrl_plugins.load(args.archive, tasks=[t]) for t in ("frames", "propbank"))
    gold = list(read_propbank(args.spans))
    found = parsed(propbank, gold)
    verbs(found, gold)
    cues("PropBank", found, gold)
    cues("Frames", parsed(frames, gold), gold)
    calibration("PropBank", found, gold)
    if args.tags:
        tags_and_lemmas(frames, args.tags)
    if args.frames:
        gold = list(read_framenet(args.frames))
        calibration("Frames", parsed(frames, gold), gold)
        cases(frames, gold)


if __name__ == "__main__":
    main()
