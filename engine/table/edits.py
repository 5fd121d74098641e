"""The user's edits to a table, kept as settings: the roles of columns, and corrected cells."""

import re
from collections import defaultdict

import numpy as np
from msgspec.structs import replace

from ..core.messages import Fix, InputError, Notice, Text
from ..core.parameters import (
    AUTO,
    Choice,
    ColumnName,
    ColumnNames,
    Pairs,
    Parameter,
    PerColumn,
    RowNumbers,
    Settings,
)
from .cells import CellType, parse, says_percent
from .guesses import notices_for_roles
from .table import ROLE_LABELS, Column, Kind, Mark, Reason, Role, Table, column_position
from .vocabulary import key

# A table is mostly categories from this many for each measurement, and from this many in all.
_CATEGORIES_PER_MEASUREMENT, _FEWEST_CATEGORIES = 1.5, 3
_AXES = {"x": "east", "y": "north"}

COLUMNS: tuple[Parameter, ...] = (
    ColumnNames(
        "features",
        Text("Features"),
        Text("The columns to cluster by. By default, every column of measurements."),
    ),
    Choice(
        "categories",
        Text("Categories"),
        Text(
            "Whether columns such as region or yes/no shape the clusters, or only describe them. "
            "Automatic lets them shape the clusters when the table is mostly categories."
        ),
        AUTO,
        choices={
            AUTO: Text("Automatic"),
            "features": Text("Shape the clusters"),
            "describe": Text("Only describe them"),
        },
    ),
    ColumnName("id", Text("Identifier"), Text("The column that names each row.")),
    ColumnName(
        "label",
        Text("Label"),
        Text("A column of known groups. It is compared with the clusters, and never shapes them."),
    ),
    ColumnName("weight", Text("Row weight"), Text("A column that says how much each row counts.")),
    PerColumn(
        "roles",
        Text("Column roles"),
        Text("The role of single columns, such as Depth=feature,Year=ignored."),
        advanced=True,
        of=Choice("role", Text("Role"), Text("What a column is used for."), choices=ROLE_LABELS),
    ),
    Pairs(
        "corrections",
        Text("Corrected cells"),
        Text("New contents for single cells, such as F17=7.2. The file itself is not changed."),
        advanced=True,
        of=Parameter("cell", Text("Cell"), Text("What a cell holds.")),
    ),
    RowNumbers(
        "leave_out",
        Text("Rows to leave out"),
        Text("Rows that take no part in the clustering, numbered as in the file."),
        (),
        advanced=True,
    ),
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


def arrange(table: Table, settings: Settings) -> Table:
    """The table with the user's corrections and roles. Untouched columns are shared."""
    table = _corrected(table, settings.corrections) if settings.corrections else table
    table = with_places(table, settings)
    chosen = _chosen_roles(table, settings)
    if not (chosen or settings.features is not None or table.with_role(Role.CATEGORY)):
        return table
    # Whatever the user has named in full replaces the guesses of that role.
    replaced: set[Role] = {role for role in chosen.values() if role in (Role.LABEL, Role.WEIGHT)}
    replaced |= {Role.ID} if settings.id else set()
    replaced |= {Role.FEATURE} if settings.features is not None else set()
    roles = {
        c.name: chosen.get(c.name, fallback_role(c) if c.role in replaced else c.role)
        for c in table.columns
    }
    promoted, announced = _categories_as_features(table, roles, chosen, settings)
    roles |= dict.fromkeys(promoted, Role.FEATURE)
    if Role.FEATURE not in roles.values() and settings.features is None:  # only a map is left
        roles |= {c.name: Role.FEATURE for c in table.columns if c.axis and c.name not in chosen}
    columns = tuple(
        replace(c, role=Role.FEATURE, kind=Kind.TEXT, rival=None)
        if c.name in promoted
        else _with_role(c, roles[c.name], c.name in chosen)
        for c in table.columns
    )
    if columns == table.columns:
        return table
    return replace(table, columns=columns, notices=(*announced, *notices_for_roles(table, columns)))


def fallback_role(column: Column) -> Role:
    """The role of a column that is no longer a feature, the identifier, the label or the weight."""
    return Role.CATEGORY if column.is_category else Role.IGNORED


def with_places(table: Table, settings: Settings, required: bool = True) -> Table:
    """Takes the columns named as x, y, site and date out of the features, and marks the axes."""
    names = {option: settings[option] for option in ("x", "y", "site", "date") if settings[option]}
    named = {o: table.column(name, o) for o, name in names.items() if required or table.find(name)}
    if "x" in named and named["x"] is named.get("y"):
        raise InputError(Text("The map needs two different columns."), "y")
    changed: dict[Column, Column] = {}
    for option, column in named.items():
        if option in _AXES and column.kind != Kind.NUMBER:
            message = Text("These columns do not hold numbers: {names}.", names=[column.name])
            raise InputError(message, option)
        role = Role.IGNORED if column.role == Role.FEATURE else column.role
        axis = _AXES.get(option, changed.get(column, column).axis)  # x may be the site as well
        changed[column] = replace(column, role=role, axis=axis)
    columns = tuple(changed.get(column, column) for column in table.columns)
    return replace(table, columns=columns) if changed else table


def _categories_as_features(
    table: Table, roles: dict[str, Role], chosen: dict[str, Role], settings: Settings
) -> tuple[list[str], list[Notice]]:
    """The categories that are features although the user has not named them, and a notice."""
    names = [name for name, role in roles.items() if role == Role.CATEGORY and name not in chosen]
    if settings.categories != AUTO or settings.features is not None:
        return names if settings.categories == "features" else [], []
    # Only what was read counts, so that leaving out one measurement has no further effect.
    categories = sum(c.reason != Reason.ONE_HOT for c in table.with_role(Role.CATEGORY))
    needed = max(_CATEGORIES_PER_MEASUREMENT * len(table.measurements), _FEWEST_CATEGORIES)
    if not names or (table.measurements and categories < needed):
        return [], []
    message = Text(
        "The table is mostly categories, so they shape the clusters too: {names}.", names=names
    )
    fix = Fix(Text("Only describe the clusters by them"), {"categories": "describe"})
    return names, [Notice("categories_used", message, fix=fix)]


def _chosen_roles(table: Table, settings: Settings) -> dict[str, Role]:
    """The roles that the user has given, by column. Those in `roles` win over the others."""
    named = [(name, Role.FEATURE, "features") for name in settings.features or ()]
    named += [(settings[r], r, r.value) for r in (Role.ID, Role.LABEL, Role.WEIGHT) if settings[r]]
    chosen: dict[str, Role] = {}
    for name, role, option in named:
        column = _column_for(table, name, role, option)
        if chosen.setdefault(column.name, role) != role:
            message = Text(
                "“{column}” cannot have two roles: {first} and {second}.",
                column=column.name,
                first=ROLE_LABELS[chosen[column.name]],
                second=ROLE_LABELS[role],
            )
            raise InputError(message, option)
    for name, value in settings.roles.items():
        role = Role(value)
        if role in (Role.LABEL, Role.WEIGHT):
            chosen = {other: Role.IGNORED if r == role else r for other, r in chosen.items()}
        chosen[_column_for(table, name, role, "roles").name] = role
    return chosen


def _column_for(table: Table, name: str, role: Role, option: str) -> Column:
    column = table.column(name, option)
    suits = column.kind == Kind.NUMBER or (role == Role.FEATURE and column.kind == Kind.TEXT)
    if role in (Role.FEATURE, Role.WEIGHT) and not suits and np.isnan(column.values).all():
        message = Text(
            "Column “{column}” holds no numbers, so it cannot be a feature or a weight.",
            column=column.name,
        )
        raise InputError(message, option)
    return column


def _with_role(column: Column, role: Role, chosen: bool) -> Column:
    """The column in this role. Text becomes numbers as a feature, unless it names categories."""
    if role == column.role:
        return replace(column, rival=None) if chosen and column.rival else column
    unordered = column.is_category and column.reason != Reason.RANKS
    stays_text = column.kind == Kind.TEXT and (unordered or np.isnan(column.values).all())
    numeric = role == Role.WEIGHT or (role == Role.FEATURE and not stays_text)
    kind = Kind.NUMBER if numeric else column.kind
    reason = Reason.RANKS if column.reason == Reason.RANKS else Reason.CHOSEN
    axis = "" if column.rival == role else column.axis  # it was no coordinate after all
    return replace(column, role=role, kind=kind, reason=reason, rival=None, axis=axis)


def _corrected(table: Table, corrections: dict[str, str]) -> Table:
    edits: dict[int, dict[int, str]] = defaultdict(dict)
    for address, text in corrections.items():
        if not (places := cell_places(table, address)):
            message = Text("Cell {cell} is not among the table's data.", cell=address)
            raise InputError(message, "corrections")
        for position, row in places:
            edits[position][row] = text
    comma = table.source.found.get("decimal") == "comma"
    columns = (
        _edited(c, edits[c.position], comma) if c.position in edits else c for c in table.columns
    )
    return replace(table, columns=tuple(columns))


def cell_places(table: Table, address: str) -> list[tuple[int, int]]:
    """Where a cell of the source stands in the table: each column's position, and the row."""
    match = re.fullmatch(r"([A-Z]{1,4})(\d{1,9})", address.upper())
    across, down = (column_position(match[1]), int(match[2])) if match else (0, 0)
    if table.source.transposed:
        across, down = down, across
    row = int(np.searchsorted(table.source_rows, down))
    places = []
    for column in table.columns if down else ():
        if column.origins is not None:
            rows = np.flatnonzero((column.origins == (down, across)).all(1))
            places += [(column.position, row) for row in rows.tolist()]
        elif column.position == across and down in table.source_rows[row : row + 1]:
            places.append((across, row))
    return places


def _edited(column: Column, texts: dict[int, str], comma: bool) -> Column:
    """The column with what the user has typed into these rows."""
    values = column.values.astype(float)
    marks = np.zeros(len(values), np.int8) if column.marks is None else column.marks.copy()
    cells = column.typed_cells().copy()
    for row, text in texts.items():
        bare_text = text.rstrip("%％‰ ") if says_percent(column.title) else text
        parsed, rank = parse(bare_text), column.ranks.get(key(text))
        if rank is not None:  # an ordered word, such as "Agree"
            values[row], cells[row] = rank, text
            continue
        readings = (parsed.comma, parsed.point) if comma else (parsed.point, parsed.comma)
        value = next((value for value in readings if not np.isnan(value)), np.nan)
        numeric = parsed.type in (CellType.NUMBER, CellType.UNDETECTED)
        if column.kind == Kind.NUMBER and column.role != Role.ID and parsed.type >= CellType.DATE:
            message = Text(
                "“{text}” is not a number, and column “{column}” holds numbers.",
                text=text,
                column=column.name,
            )
            raise InputError(message, "corrections")
        values[row], marks[row] = (value, parsed.mark) if numeric else (np.nan, Mark.PLAIN)
        is_plain = numeric and not parsed.mark and column.kind in (Kind.NUMBER, Kind.EMPTY)
        cells[row] = value if is_plain else text or None
    kind, edited = column.kind, cells[list(texts)]
    if kind == Kind.EMPTY and any(cell is not None for cell in edited):
        kind = Kind.TEXT if np.isnan(values).all() else Kind.NUMBER
    if column.cells is not None or any(isinstance(cell, str) for cell in edited):
        column = replace(column, cells=cells)
    return replace(column, kind=kind, values=values, marks=marks if marks.any() else None)
