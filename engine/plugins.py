"""Finds the fields of work. The rest of the engine knows them only through this module.

Fields are built on the whole engine, so the engine loads them by name and imports none of their
types. `fields/field.py` lists the hooks that each one has.
"""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from .core.messages import Notice
from .core.parameters import Settings, Switch, Trait
from .table.table import Table

PACKAGES = ("water", "mixtures", "zones", "curves", "ranking")  # in `fields`


@cache
def declared(module: str, name: str) -> tuple[Any, ...]:
    """All that the fields' packages list under `name`, each in its `module` if it has one."""
    paths = (f"{__package__}.fields.{package}.{module}" for package in PACKAGES)
    modules = map(import_module, filter(find_spec, paths))
    return tuple(item for found in modules for item in getattr(found, name))


def has_trait(settings: Settings, trait: Trait) -> bool:
    """Whether a field's switch with this trait is on."""
    of_steps = (option for step in declared("steps", "STEPS") for option in step.options)
    options = (*declared("options", "OPTIONS"), *of_steps)
    return any(settings[o.name] for o in options if isinstance(o, Switch) and trait in o.traits)


def all_fields() -> tuple[Any, ...]:
    return declared("field", "FIELDS")


def fields_for(table: Table, settings: Settings) -> list[Any]:
    return [field for field in all_fields() if field.suits(table, settings)]


def offers(table: Table, settings: Settings) -> tuple[Notice, ...]:
    """The notices in which fields say what they can do with a table."""
    found = (field.offer(table, settings) for field in fields_for(table, settings))
    return tuple(filter(None, found))
