from typing import Any, Optional

import torch
from allennlp.data import IndexedTokenList, Token, TokenIndexer, Vocabulary
from more_itertools import constrained_batches
from torch import Tensor

from fsrl_plugins.modules import PADDING
from fsrl_plugins.text.wordpieces import Wordpieces


@TokenIndexer.register("contextual")
class ContextualIndexer(TokenIndexer):
    """
    Wordpieces for the "contextual" embedder. A long sentence takes several windows. It puts
    nothing in the vocabulary.

    Registered as a `TokenIndexer` with name "contextual".

    # Parameters

    model_name : `str`
        The hub name or folder of the encoder.
    """

    def __init__(self, model_name: str, serialization_dir: Optional[str] = None) -> None:
        super().__init__()
        self._wordpieces = Wordpieces(model_name, serialization_dir)
        template = [piece for piece, _ in self._wordpieces.template(sequences=1)]
        middle = template.index(None)
        self._before, self._after = template[:middle], template[middle + 1 :]

    def count_vocab_items(self, token: Token, counter: Any) -> None:
        pass

    def tokens_to_indices(self, tokens: list[Token], vocabulary: Vocabulary) -> IndexedTokenList:
        room = self._wordpieces.window - len(self._before) - len(self._after)
        windows: list[list[Optional[int]]] = []
        words = []
        for group in constrained_batches((self._wordpieces.of_word(t.text) for t in tokens), room):
            pieces = list(self._before)
            for word in group:
                words.append((len(windows), len(pieces), len(pieces) + len(word) - 1))
                pieces += word
            windows.append(pieces + self._after)
        return {"pieces": windows, "words": words}

    def get_padding_lengths(self, indexed_tokens: IndexedTokenList) -> dict[str, int]:
        windows = indexed_tokens["pieces"]
        width = max(map(len, windows))
        return {"windows": len(windows), "width": width, "words": len(indexed_tokens["words"])}

    def as_padded_tensor_dict(
        self, tokens: IndexedTokenList, padding_lengths: dict[str, int]
    ) -> dict[str, Tensor]:
        pieces = torch.full((padding_lengths["windows"], padding_lengths["width"]), PADDING)
        for row, window in zip(pieces, tokens["pieces"], strict=False):
            row[: len(window)] = torch.tensor(window)
        located = torch.tensor(tokens["words"])
        words = torch.full((padding_lengths["words"], 2), PADDING)
        words[: len(located)] = located[:, :1] * pieces.size(1) + located[:, 1:]
        return {"pieces": pieces, "words": words}
