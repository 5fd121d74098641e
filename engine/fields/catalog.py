"""Every field, and those that a table is for."""

from ..core.messages import Notice
from ..core.parameters import Parameter, Settings
from ..table.table import Table
from .field import Field
from .water.field import SITES, WATER

FIELDS = (WATER, SITES)


def fields_for(table: Table, settings: Settings) -> list[Field]:
    return [field for field in FIELDS if field.suits(table, settings)]


def offers(table: Table, settings: Settings) -> tuple[Notice, ...]:
    found = (field.offer(table, settings) for field in fields_for(table, settings))
    return tuple(filter(None, found))


def field_parameters(table: Table, settings: Settings) -> list[Parameter]:
    return [option for field in FIELDS for option in field.relevant(table, settings)]
