import shutil
from typing import Optional

from allennlp.common.file_utils import cached_path
from allennlp.modules import TokenEmbedder
from allennlp.modules.token_embedders import ElmoTokenEmbedder

from fsrl_plugins.assets import Assets


@TokenEmbedder.register("archived_elmo")
class ArchivedElmo(ElmoTokenEmbedder):
    """
    AllenNLP's ELMo embedder, with its files kept in the archive, and no state carried from one
    batch to the next.

    Registered as a `TokenEmbedder` with name "archived_elmo". Its indexer is "elmo_characters".

    # Parameters

    options_file : `str`
    weight_file : `str`
    """

    def __init__(
        self, options_file: str, weight_file: str, serialization_dir: Optional[str] = None
    ) -> None:
        assets = Assets(serialization_dir)

        def kept(name: str, source: str) -> str:
            path = assets.file(name, lambda path: shutil.copyfile(cached_path(source), path))
            return source if path is None else str(path)

        super().__init__(kept("elmo.json", options_file), kept("elmo.hdf5", weight_file), dropout=0)
        self._elmo._elmo_lstm._elmo_lstm.stateful = False
