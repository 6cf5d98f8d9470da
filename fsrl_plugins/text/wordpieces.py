"""Words to the wordpiece ids of a pretrained transformer, with nothing fetched after training."""

import json
from functools import lru_cache
from typing import Any, Optional

from tokenizers import Tokenizer

from fsrl_plugins.assets import Assets
from fsrl_plugins.errors import InputError
from fsrl_plugins.text import CACHED_WORDS

# Bounds what one URL or hash can take of the window.
MAX_PIECES_IN_A_WORD = 16


def from_pretrained(kind: Any, name: str, **options: Any) -> Any:
    """`kind.from_pretrained`, with a one-line error."""
    try:
        return kind.from_pretrained(name, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise InputError(f"cannot load this encoder: {cause}", name) from None


class Wordpieces:
    """`window` is the most pieces that the transformer takes, special ones included."""

    def __init__(self, model_name: str, serialization_dir: Optional[str] = None) -> None:
        assets = Assets(serialization_dir)
        self.__setstate__(assets.parsed("wordpieces.json", lambda: _describe(model_name)))

    def __getstate__(self) -> dict[str, Any]:
        return self._state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._state = state
        self.window: int = state["window"]
        self._tokenizer = Tokenizer.from_str(state["tokenizer"])
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        # "[SEP]" in the user's text is text.
        self._tokenizer.encode_special_tokens = True
        self.of_word = lru_cache(maxsize=CACHED_WORDS)(self._of_word)

    def _of_word(self, word: str) -> tuple[int, ...]:
        # Byte-level tokenizers mark the start of a word with the space before it.
        ids = self._tokenizer.encode(" " + word, add_special_tokens=False).ids
        return tuple(ids[:MAX_PIECES_IN_A_WORD]) or (self._state["unknown"],)

    def template(self, sequences: int) -> list[tuple[Optional[int], int]]:
        """The (id, type id) of each special piece around one or two sequences, which are `None`."""
        encoding = self._tokenizer.encode("a", "b" if sequences == 2 else None)
        template: list[tuple[Optional[int], int]] = []
        for piece, type_id, special in zip(
            encoding.ids, encoding.type_ids, encoding.special_tokens_mask, strict=True
        ):
            if special:
                template.append((piece, type_id))
            elif not template or template[-1][0] is not None:
                template.append((None, type_id))
        return template


def _describe(model_name: str) -> str:
    from transformers import AutoConfig, AutoTokenizer

    tokenizer = from_pretrained(AutoTokenizer, model_name)
    positions = getattr(from_pretrained(AutoConfig, model_name), "max_position_embeddings", -1)
    # RoBERTa counts positions from 2, and XLNet has no limit.
    window = min(tokenizer.model_max_length, positions - 2 if positions > 0 else 512)
    return json.dumps(
        {
            "tokenizer": tokenizer.backend_tokenizer.to_str(),
            "unknown": tokenizer.unk_token_id,
            "window": window,
        }
    )
