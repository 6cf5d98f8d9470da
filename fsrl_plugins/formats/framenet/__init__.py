"""FrameNet 1.5 and 1.7, in the XML that they are released in."""

from fsrl_plugins.formats.framenet.corpus import read_framenet
from fsrl_plugins.formats.framenet.frames import read_lexicon
from fsrl_plugins.formats.framenet.release import Release, split_path

__all__ = ["Release", "read_framenet", "read_lexicon", "split_path"]
