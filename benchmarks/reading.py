"""How long FrameNet takes to read: `python -m benchmarks.reading RELEASE`."""

import sys

from benchmarks.common import report, report_hardware, seconds
from fsrl_plugins.formats.framenet import Release, read_framenet, read_lexicon


def main(release: str) -> None:
    def read(*splits: str) -> None:
        read_lexicon(Release(release))
        for split in splits:
            list(read_framenet(f"{release}#{split}"))

    report_hardware()
    report("Lexicon and all full text", seconds(lambda: read("train", "dev", "test")), "s")
    report("Lexicon and exemplars", seconds(lambda: read("exemplars")), "s")


if __name__ == "__main__":
    main(*sys.argv[1:])
