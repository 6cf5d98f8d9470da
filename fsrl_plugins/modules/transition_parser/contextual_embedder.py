from allennlp.modules import TokenEmbedder
from torch import Tensor

from fsrl_plugins.modules import PADDING
from fsrl_plugins.modules.transformer import Transformer, pool_words


@TokenEmbedder.register("contextual")
class ContextualEmbedder(TokenEmbedder):
    """
    One vector for each word from BERT, XLNet or their like: the mean of its first and last piece.

    Registered as a `TokenEmbedder` with name "contextual". Its indexer has the same name.

    # Parameters

    transformer : `Transformer`
    """

    def __init__(self, transformer: Transformer) -> None:
        super().__init__()
        self.transformer = transformer

    def get_output_dim(self) -> int:
        return self.transformer.get_output_dim()

    def forward(self, pieces: Tensor, words: Tensor) -> Tensor:
        """`pieces` is (batch, windows, pieces), and `words` (batch, words, 2) indexes them flat."""
        used = pieces[..., 0] != PADDING
        windows = pieces[used]
        embedded = self.transformer.embeddings(windows.clamp(min=0))
        encoded = self.transformer.padded(embedded, windows != PADDING)
        # A sentence's windows are next to each other among those that are used.
        counts = used.sum(1)
        return pool_words(encoded, words, starts=counts.cumsum(0) - counts)
