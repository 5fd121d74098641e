"""Sparing a short command the imports that it will not use."""

import sys
from importlib.util import LazyLoader, find_spec, module_from_spec

import numpy as np


def defer_numpy_tools() -> None:
    """Have NumPy's tools for developers load when they are first used.

    SciPy imports every name of NumPy, and these two take longer than its special functions.
    """
    for name in ("testing", "f2py"):
        if name not in vars(np) and (spec := find_spec(f"numpy.{name}")) and spec.loader:
            spec.loader = LazyLoader(spec.loader)
            module = sys.modules[spec.name] = vars(np)[name] = module_from_spec(spec)
            spec.loader.exec_module(module)
