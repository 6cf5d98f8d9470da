"""Stands for a name that AllenNLP imports from a slow library, and imports it on first use."""

import pkgutil
from functools import cache
from typing import Any

_resolve = cache(pkgutil.resolve_name)


class OnDemand:
    def __init__(self, dotted_name: str) -> None:
        self._dotted_name = dotted_name

    def __getattr__(self, attribute: str) -> Any:
        # `typing`, `inspect` and `pickle` look for special names on whatever they meet.
        if attribute.startswith("__") and attribute != "__version__":
            raise AttributeError(attribute)
        return getattr(_resolve(self._dotted_name), attribute)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return _resolve(self._dotted_name)(*args, **kwargs)

    def __getitem__(self, key: Any) -> Any:
        return _resolve(self._dotted_name)[key]

    def __instancecheck__(self, instance: Any) -> bool:
        return isinstance(instance, _resolve(self._dotted_name))

    def __mro_entries__(self, bases: Any) -> tuple[type]:
        return (_resolve(self._dotted_name),)
