"""PropBank's span labels, in its own layout and in OntoNotes', and its frame files."""

from fsrl_plugins.formats.propbank.reader import read_propbank
from fsrl_plugins.formats.propbank.role_sets import read_role_sets
from fsrl_plugins.formats.propbank.tables import is_folder_of_spans
from fsrl_plugins.formats.propbank.writer import rewrite_propbank

__all__ = ["is_folder_of_spans", "read_propbank", "read_role_sets", "rewrite_propbank"]
