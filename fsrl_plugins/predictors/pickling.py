"""Lets a predictor go to another process, whether or not its archive still exists."""

import inspect
import io
import pickle
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Self

_CACHED = type(lru_cache(len))


class Picklable:
    """
    Pickles its attributes as plain bytes. `multiprocessing` would move each tensor into shared
    memory, which takes a file descriptor apiece and more room than a container gives.
    """

    def __getstate__(self) -> bytes:
        stream = io.BytesIO()
        _Pickler(stream, pickle.HIGHEST_PROTOCOL).dump(vars(self))
        return stream.getvalue()

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(pickle.loads(state))

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        # Pickle would look an instance's own cache up by name. It arrives empty instead.
        if type(value) is _CACHED and inspect.ismethod(method := value.__wrapped__):
            return _cached, (method, value.cache_parameters())
        return NotImplemented


def _cached(method: Callable[..., Any], parameters: dict[str, Any]) -> Callable[..., Any]:
    return lru_cache(**parameters)(method)
