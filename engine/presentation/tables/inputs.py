"""Listings of what went into a result: the columns, the preparation, and the options."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ...clustering.method_options import method_parameters
from ...core.about import VERSION
from ...core.formats import Format, format_number
from ...core.messages import Text, tr
from ...core.parameters import AUTO, Choice, Pairs, Parameter, Switch, Words
from ...field import all_fields
from ...options import FIELD_OPTIONS
from ...preparation.pipeline import PREPARATION
from ...reading.read_options import READING
from ...result import Result
from ...table.edits import COLUMNS
from ...table.table import ROLE_LABELS, Column, Kind, Role, Table, column_letters
from ..listing import Listing
from .clusters import headed, yes_or_no

LONGEST_VALUE = 2000  # characters
KIND_LABELS: dict[str, Text] = {
    Kind.NUMBER: Text("Numbers"),
    Kind.TEXT: Text("Text"),
    Kind.DATE: Text("Dates"),
    Kind.EMPTY: Text("Empty"),
}


def columns_listing(table: Table) -> Listing:
    """List a table's columns with their kinds, roles, gaps and ranges."""
    columns = [
        *headed([tr("Column"), tr("Name"), tr("Unit"), tr("Kind"), tr("Role")], "text"),
        *headed([tr("Gaps"), tr("Censored")], "integer"),
        *headed([tr("Min"), tr("Max")], "measure"),
    ]
    rows = []
    for column in table.columns:
        place = str(column.position) if table.source.transposed else column_letters(column.position)
        labels = KIND_LABELS[column.kind], ROLE_LABELS[column.role]
        rows.append((place, column.name, column.unit or None, *labels, *_contents(column)))
    return Listing.of(tr("Columns"), columns, rows)


def settings_listing(result: Result, most_columns: int | None = None) -> Listing:
    """The source, the version, and every option that matters, with what "automatic" came to.

    On a page, the options that are rarely touched are listed only if changed.
    """
    source, table = result.table.source, result.table
    found = {
        **source.found,
        **result.model.fit.learned,
        **result.settled_by_fields,
        "sheet": source.sheet,
        "features": result.model.pipeline.columns,
        "label": table.label and table.label.name,
        "id": _names(table, Role.ID),
        "weight": _names(table, Role.WEIGHT),
        "clusters": result.clusters,
        "fuzzifier": result.fuzzifier,
    }
    settings = dict(result.settings)
    searched = {name for name in settings if result.asked[name] != settings[name]}
    if result.prepared.aside is not None and not result.field_fit:
        settings["set_aside"] = tuple(result.prepared.row_numbers(result.prepared.aside))
    rows: list[tuple[Any, Any]] = [
        (tr("Program"), f"FuzzyDesk {VERSION}"),
        (tr("Source"), source.name or None),
        (tr("Checksum (SHA-256)"), source.checksum or None),
        (tr("Rows in the table"), format_number(len(table), "integer")),
        (tr("Rows clustered"), format_number(len(result.prepared.rows), "integer")),
    ]
    of_fields = (o for field in all_fields() for o in field.relevant(table, result.settings))
    specific = *method_parameters(result.settings), *(o for o in of_fields if o in FIELD_OPTIONS)
    for parameter in (*specific, *PREPARATION, *COLUMNS, *READING):
        text = _setting(parameter, settings[parameter.name], found.get(parameter.name))
        if parameter.name in searched:
            text = tr("{value} (automatic)", value=text)
        minor = parameter in READING or (parameter.advanced and parameter in PREPARATION)
        minor |= text in (tr("No"), tr("Automatic"))
        unused = not parameter.applies(result.settings)
        untouched = settings[parameter.name] == parameter.default
        if untouched and (text == "—" or unused or (most_columns and minor)):
            continue
        rows.append((parameter.label, text[:LONGEST_VALUE] + "…" * (len(text) > LONGEST_VALUE)))
    return Listing.of(tr("Settings"), headed([tr("Setting"), tr("Value")], "text"), rows)


def scaling_listing(result: Result) -> Listing:
    """The numbers that the preparation learned, which new rows get unchanged."""
    prepared, features = result.prepared, result.model.pipeline.features
    learned = [pair for step in prepared.pipeline.steps for pair in step.listed(prepared).items()]
    columns: list[tuple[str, Format]] = [(tr("Feature"), "text")]
    columns += [(str(heading), _format_of(values.values())) for heading, values in learned]
    rows = [(f.title, *(values.get(f.name) for _, values in learned)) for f in features]
    note = tr("Each value is transformed, and then scaled with the last two numbers.")
    return Listing.of(tr("Scaling"), columns, rows, note)


def _format_of(values: Iterable[Any]) -> Format:
    first = next(iter(values), None)
    return "text" if isinstance(first, Text) else "integer" if isinstance(first, int) else "measure"


def _contents(column: Column) -> tuple[int, int | None, float | None, float | None]:
    """Gaps, censored cells, and the range of the measured values."""
    if column.kind != Kind.NUMBER:
        return int(np.count_nonzero(column.categories[1] < 0)), None, None, None
    measured = column.measured
    measured = measured[np.isfinite(measured)]
    low, high = (float(measured.min()), float(measured.max())) if len(measured) else (None, None)
    return len(column.values) - len(measured) - column.censored, column.censored, low, high


def _names(table: Table, role: Role) -> str:
    return tr(", ").join(column.name for column in table.with_role(role))


def _setting(parameter: Parameter, value: Any, found: Any) -> str:
    """Spell an option's value, or what was `found` for one that was left to the program."""
    if value is not None and value != AUTO:
        return _spelled(parameter, value) or "—"
    if not isinstance(found, str | int | float | tuple) or found in ("", ()):
        return tr("Automatic") if value == AUTO else "—"
    shown = format_number(found) if isinstance(found, float) else _spelled(parameter, found)
    return tr("{value} (automatic)", value=shown)


def _spelled(parameter: Parameter, value: Any) -> str:
    if isinstance(parameter, Choice):
        return str(parameter.choices.get(value, value))
    if isinstance(parameter, Pairs) and isinstance(parameter.of, Choice):
        spelled = {key: _spelled(parameter.of, value[key]) for key in value}
        return tr("; ").join(tr("{name}: {value}", name=k, value=v) for k, v in spelled.items())
    if isinstance(parameter, Switch):
        return yes_or_no(value)
    if isinstance(parameter, Words):
        return tr(", ").join(value)
    if isinstance(value, float):
        return np.format_float_positional(value, trim="-")
    return parameter.spell(value)
