"""Finds what the fields of work declare. They are built on the engine, which loads them by name."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from .core.parameters import Purpose, Settings, Switch

PACKAGES = ("water", "mixtures", "zones", "curves", "ranking")  # in `fields`


@cache
def declared(module: str, name: str) -> tuple[Any, ...]:
    """All that the fields' packages list under `name`, each in its `module` if it has one."""
    paths = (f"{__package__}.fields.{package}.{module}" for package in PACKAGES)
    modules = map(import_module, filter(find_spec, paths))
    return tuple(item for found in modules for item in getattr(found, name))


def has_purpose(settings: Settings, purpose: Purpose) -> bool:
    """Whether a field's switch with this purpose is on."""
    of_steps = (option for step in declared("steps", "STEPS") for option in step.options)
    options = (*declared("options", "OPTIONS"), *of_steps)
    return any(settings[o.name] for o in options if isinstance(o, Switch) and purpose in o.purposes)
