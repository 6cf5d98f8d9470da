import torch
from allennlp.data import Vocabulary
from allennlp.modules import TokenEmbedder
from torch import Tensor, nn


@TokenEmbedder.register("character_cnn")
class CharacterCnn(TokenEmbedder):
    """
    A convolution over each word's characters, max-pooled. Unlike `character_encoding`, it does
    no work on padding, which one long URL would make most of a batch.

    Registered as a `TokenEmbedder` with name "character_cnn". Its indexer is "characters".

    # Parameters

    embedding_dim : `int`, optional (default = `32`)
    filters : `int`, optional (default = `50`)
    namespace : `str`, optional (default = `"token_characters"`)
    """

    def __init__(
        self,
        vocab: Vocabulary,
        embedding_dim: int = 32,
        filters: int = 50,
        namespace: str = "token_characters",
    ) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocab.get_vocab_size(namespace), embedding_dim, padding_idx=0)
        self.filters = nn.Linear(3 * embedding_dim, filters)

    def get_output_dim(self) -> int:
        return self.filters.out_features

    def forward(self, token_characters: Tensor) -> Tensor:
        """(batch, words, characters) -> (batch, words, filters)"""
        words = token_characters.flatten(0, 1)
        word, position = words.nonzero(as_tuple=True)
        # Shape: (characters in the batch, 3)
        windows = nn.functional.pad(words, (1, 1)).unfold(1, 3, 1)[word, position]
        features = self.filters(self.embedding(windows).flatten(1)).relu()
        pooled = torch.zeros(len(words), features.size(1)).to(features)
        pooled = pooled.scatter_reduce(0, word[:, None].expand_as(features), features, "amax")
        return pooled.view(*token_characters.shape[:2], -1)
