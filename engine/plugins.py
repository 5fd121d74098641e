"""Finds the fields of work. The rest of the engine knows them only through this module."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from .core.messages import Notice
from .core.parameters import Settings, Switch, Trait
from .table.table import Table

if TYPE_CHECKING:
    from .fields.field import Field

PACKAGES = ("water", "mixtures", "zones", "curves", "ranking")  # in `fields`


@cache
def declared(module: str, name: str) -> tuple[Any, ...]:
    """What the fields' packages list under a name, each in its module of that kind."""
    paths = (f"{__package__}.fields.{package}.{module}" for package in PACKAGES)
    modules = map(import_module, filter(find_spec, paths))
    return tuple(item for found in modules for item in getattr(found, name))


def has_trait(settings: Settings, trait: Trait) -> bool:
    """Whether a field's switch with this trait is on."""
    return any(settings[name] for name in _switches_with(trait))


@cache
def _switches_with(trait: Trait) -> list[str]:
    of_steps = (option for step in declared("steps", "STEPS") for option in step.options)
    options = (*declared("options", "OPTIONS"), *of_steps)
    return [o.name for o in options if isinstance(o, Switch) and trait in o.traits]


def all_fields() -> tuple["Field", ...]:
    return declared("field", "FIELDS")


def fields_for(table: Table, settings: Settings) -> list["Field"]:
    return [field for field in all_fields() if field.suits(table, settings)]


def offers(table: Table, settings: Settings) -> tuple[Notice, ...]:
    found = (field.offer(table, settings) for field in fields_for(table, settings))
    return tuple(filter(None, found))
