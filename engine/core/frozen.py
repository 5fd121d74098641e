"""Making values really immutable, so that no edit by a caller can change a result or a default."""

from dataclasses import fields, is_dataclass
from typing import Any, NoReturn, TypeVar

import numpy as np

Value = TypeVar("Value")


class FrozenDict(dict[str, Any]):
    """Unlike `MappingProxyType`, it can be sent to a child process and written as JSON."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("This cannot be changed. Edit a copy, made with dict(…).")

    __setitem__ = __delitem__ = __setattr__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[type, tuple[dict[str, Any]]]:
        return type(self), (dict(self),)


def freeze(value: Value) -> Value:
    """The value, after every array within it has been made read-only."""
    if isinstance(value, np.ndarray):
        value.flags.writeable = False
    elif is_dataclass(value):
        for field in fields(value):
            freeze(getattr(value, field.name))
    elif isinstance(value, dict | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            if not isinstance(item, int | float | str):
                freeze(item)
    return value
