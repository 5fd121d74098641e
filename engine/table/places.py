"""The columns that say where and when a sample was taken, where the user names them."""

from msgspec.structs import replace

from ..core.messages import InputError, Text
from ..core.parameters import ColumnName, Settings
from .table import Kind, Role, Table

_AXES = {"x": "east", "y": "north"}
PLACES = (
    ColumnName(
        "x",
        Text("Map: east"),
        Text("The column of eastings or longitudes, where its name does not say so."),
        advanced=True,
    ),
    ColumnName(
        "y",
        Text("Map: north"),
        Text("The column of northings or latitudes, where its name does not say so."),
        advanced=True,
    ),
    ColumnName(
        "site",
        Text("Site"),
        Text("The column that names a place that was sampled more than once."),
        advanced=True,
    ),
    ColumnName(
        "date",
        Text("Date"),
        Text("The column that says when a site was sampled."),
        advanced=True,
    ),
)


def placed_alike(table: Table, settings: Settings) -> Table:
    """New rows, with those of the named columns that they have."""
    absent = {p.name: None for p in PLACES if not table.find(settings[p.name] or "")}
    return placed(table, Settings({**settings, **absent}))


def placed(table: Table, settings: Settings) -> Table:
    """The named columns are no features, unless they are made so afterward."""
    named = {table.column(settings[p.name], p.name): p.name for p in PLACES if settings[p.name]}
    if not named:
        return table
    if settings.x and settings.y and table.column(settings.x) is table.column(settings.y):
        raise InputError(Text("The map needs two different columns."), "y")
    changed = {}
    for column, option in named.items():
        if option in _AXES and column.kind != Kind.NUMBER:
            message = Text("These columns do not hold numbers: {names}.", names=[column.name])
            raise InputError(message, option)
        role = Role.IGNORED if column.role == Role.FEATURE else column.role
        changed[column] = replace(column, role=role, axis=_AXES.get(option, column.axis))
    return replace(table, columns=tuple(changed.get(c, c) for c in table.columns))
