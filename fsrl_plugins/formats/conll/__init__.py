"""CoNLL-2009 and the Universal Proposition Banks."""

from fsrl_plugins.formats.conll.reader import NO_LABEL_COLUMNS, read_conll
from fsrl_plugins.formats.conll.tables import split_pair
from fsrl_plugins.formats.conll.writer import rewrite_conll

__all__ = ["NO_LABEL_COLUMNS", "read_conll", "rewrite_conll", "split_pair"]
