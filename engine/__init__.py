"""Fuzzy clustering, without any window. See docs/python.md.

    from fuzzydesk import engine

    result = engine.cluster(data, clusters=3)

Every process imports this package, so each name is loaded only when it is first used.
"""

# ruff: noqa: F403, F405

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .core.about import VERSION as __version__

if TYPE_CHECKING:
    from .api import *

__all__ = [
    "Cancelled",
    "InputError",
    "Progress",
    "Result",
    "__version__",
    "choose",
    "cluster",
    "compare",
    "export",
    "fuzziness",
    "load",
    "noise_test",
    "predict",
    "read",
    "save",
    "second_opinion",
    "set_language",
    "stability",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(".api", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
