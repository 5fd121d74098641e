"""Making values really immutable, so that no edit by a caller can change a result or a default."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, wraps
from typing import Any, NoReturn, TypeVar, dataclass_transform

import numpy as np
from msgspec import Struct, field
from msgspec.structs import astuple

Owner = TypeVar("Owner")
Value = TypeVar("Value")

_PLAIN = (str, int, float, type(None))


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Frozen(Struct, frozen=True, dict=True, weakref=True):
    """The base of immutable records: like a frozen dataclass, but much quicker to define.

    `vars` holds only the cached properties. With `eq=False`, each instance equals only itself.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        return *super().__reduce__(), vars(self)  # so that a child process need not compute them


class FrozenDict(dict[str, Any]):
    """A read-only dict that, unlike `MappingProxyType`, can be pickled and written as JSON."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("This cannot be changed. Edit a copy, made with dict(…).")

    __setitem__ = __delitem__ = __setattr__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[type, tuple[dict[str, Any]]]:
        return type(self), (dict(self),)


class LazyDict(Mapping[str, Value]):
    """A read-only mapping that computes each value when it is first asked for."""

    def __init__(self, names: Iterable[str], compute: Callable[[str], Value]) -> None:
        self._names, self._compute = dict.fromkeys(names), cache(compute)

    def __getitem__(self, name: str) -> Value:
        if name not in self._names:
            raise KeyError(name)
        return self._compute(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __reduce__(self) -> tuple[type, tuple[dict[str, Value]]]:
        return FrozenDict, (dict(self),)


def cached_on_argument(compute: Callable[[Owner], Value]) -> Callable[[Owner], Value]:
    """Cache a function's result on its one argument, as `cached_property` does for a method."""
    key = f"{compute.__module__}.{compute.__name__}"

    @wraps(compute)
    def cached(owner: Owner) -> Value:
        if key not in vars(owner):
            vars(owner)[key] = freeze(compute(owner))
        return vars(owner)[key]

    return cached


def freeze(value: Value) -> Value:
    """Make every array within a value read-only, and return the value."""
    if isinstance(value, np.ndarray):
        value.flags.writeable = False
        return value
    parts: Iterable[Any] = value if isinstance(value, tuple) else ()
    if isinstance(value, dict):
        parts = value.values()
    elif isinstance(value, Frozen):
        parts = astuple(value)
    for part in parts:
        if not isinstance(part, _PLAIN):
            freeze(part)
    return value
