"""Building the grid's content from a state of the work. All of this may run in a worker thread."""

from collections.abc import Iterator, Sequence
from itertools import count

from msgspec.structs import replace

from engine.clustering.model import Placement
from engine.clustering.styles import Style, cluster_name
from engine.core.frozen import Frozen
from engine.core.messages import InputError, Notice, Text, tr
from engine.core.parameters import Settings
from engine.core.progress import Progress
from engine.field import offers
from engine.preparation.pipeline import PREPARATION, prepare
from engine.preparation.prepared import Prepared
from engine.preparation.steps.gaps import MISSING
from engine.preparation.steps.transform import TRANSFORM
from engine.presentation.rows import ResultColumn, result_columns
from engine.reading import reading_notices
from engine.table.edits import COLUMNS
from engine.table.table import ROLE_LABELS, Column, Kind, Role, Table, column_letters
from gui.panels.grid.fields import DataField, GridField, PreparedField, ResultField
from gui.panels.grid.model import Content
from gui.state.history import State

ORIGINAL, PREPARED, NEW = "original", "prepared", "new"  # the modes of the Data tab
# With more clusters, the memberships follow the data, so that they do not push it out of view.
MOST_LEADING_MEMBERSHIPS = 4


class Shown(Frozen, eq=False):
    """What the Data tab shows for a state in one of its modes."""

    state: State
    mode: str
    content: Content
    notices: tuple[Notice, ...]


def build(state: State, mode: str, before: Shown | None, progress: Progress) -> Shown:
    table, result, new = state.table, state.result, state.prediction
    assert table is not None
    fields: Sequence[GridField]
    if mode == NEW and new and result:
        # New rows show no roles, as columns are matched by name, and no fixes: these mend old rows.
        fields = data_fields(new.table, new.prepared)
        fields = [replace(field, caption="", help="", used=True) for field in fields]
        content = Content(new.table, _with_results(fields, new, result.styles), new.prepared)
        kept = (n for n in new.notices if not (n.fix and "roles" in n.fix.changes))
        return Shown(state, mode, content, tuple(replace(n, fix=None) for n in kept))
    try:
        prepared = _prepared(state, table, mode, before, progress)
        notices = (*offers(table, state.settings), *table.notices, *prepared.notices)
    except InputError as error:
        problem = Notice("not_prepared", error.message, "warning", next(iter(error.fixes), None))
        prepared, notices = None, (problem, *reading_notices(table))
    fields = originals = data_fields(table, prepared, state)
    if mode == PREPARED and prepared:
        fields = list(_prepared_fields(originals, prepared))
    if result:
        fields = _with_results(fields, result, result.styles)
    return Shown(state, mode, Content(table, fields, prepared, editable=True), notices)


def data_fields(
    table: Table, prepared: Prepared | None = None, state: State | None = None
) -> list[DataField]:
    """A field for each column. If the table is the `state`'s, they show the user's edits too."""
    corrections = frozenset(map(str.upper, state.settings.corrections if state else ()))
    dropped = set(prepared.pipeline.offered) - set(prepared.pipeline.names) if prepared else ()
    source, fields = state and state.source_table, []
    for index, column in enumerate(table.columns):
        left_out = column.role == Role.FEATURE and column.name in dropped
        rules = _column_rules(column, state.settings) if state else []
        role = str(Text("Left out") if left_out else ROLE_LABELS[column.role])
        place = tr("Column {letters}", letters=column_letters(column.position))
        field = DataField(
            key=("data", column.name),
            name=column.name,
            title=column.title,
            unit=column.unit,
            caption=role + " ?" * bool(column.rival) + " *" * bool(rules),
            help="\n".join([role if table.source.transposed else f"{place} · {role}", *rules]),
            numeric=column.kind == Kind.NUMBER,
            column=column,
            index=index,
            used=not left_out and column.role != Role.IGNORED,
            table=table,
            filled=prepared.filled.get(column.name) if prepared else None,
            source=source.find(column.name) if source else None,
            corrections=corrections,
            wild=prepared.wild.get(column.name) if prepared else None,
        )
        fields.append(field)
    return fields


def _column_rules(column: Column, settings: Settings) -> list[str]:
    """What is set for this column alone, in words."""
    rules = [
        tr("{subject}: {text}", subject=option.label, text=option.choices[rule])
        for option in (MISSING, TRANSFORM)
        if (rule := settings[f"column_{option.name}"].get(column.name))
    ]
    return rules + [tr("Lower is better")] * (column.name in settings.lower_is_better)


def _prepared(
    state: State, table: Table, mode: str, before: Shown | None, progress: Progress
) -> Prepared:
    """The table as it would be clustered. The result's or the last one serves if it still fits."""
    options = (*COLUMNS, *PREPARATION)
    if state.result and state.settings.agree(state.result.asked, options):
        return state.result.prepared
    if before and before.content.table is table and before.state.result is state.result:
        kept = before.content.prepared
        alike = state.settings.agree(before.state.settings, options)
        if kept and alike and (mode != PREPARED or len(kept.x)):
            return kept
    prepared = prepare(table, state.settings, progress)
    # The matrix may be as large as the table, so it is kept only while it is shown.
    return prepared if mode == PREPARED else replace(prepared, x=prepared.x[:0].copy())


def _prepared_fields(originals: Sequence[DataField], prepared: Prepared) -> Iterator[GridField]:
    """A field for each clustered axis. One identifier leads; any others and the label follow."""
    by_name = {} if prepared.pipeline.reduced else {field.name: field for field in originals}
    names = [f for role in (Role.ID, Role.LABEL) for f in originals if f.column.role == role]
    yield from names[:1]
    for name, values in zip(prepared.pipeline.axes, prepared.x.T, strict=True):
        key = "prepared", name
        field = PreparedField(key=key, name=name, title=name, values=values, prepared=prepared)
        if origin := by_name.get(name):
            field = replace(field, caption=origin.caption, help=origin.help, column=origin.column)
        yield replace(field, origin=origin)
    yield from names[1:]


def _with_results(
    fields: Sequence[GridField], placement: Placement, styles: tuple[Style, ...]
) -> list[GridField]:
    """The fields, after the cluster and the memberships, and before the other results."""
    leading = ("cluster", "membership" if len(styles) <= MOST_LEADING_MEMBERSHIPS else "top", "far")
    columns = [c for c in result_columns(placement, styles=styles) if c.key != "name"]
    first = [_result_field(column, styles) for column in columns if column.key in leading]
    last = [_result_field(column, styles) for column in columns if column.key not in leading]
    return [*first, *fields, *last]


def _result_field(column: ResultColumn, styles: tuple[Style, ...]) -> ResultField:
    key, title = (column.key, str(column.cluster)), column.title
    field = ResultField(key=key, name=title, title=title, numeric=not column.texts, result=column)
    names = tuple(map(cluster_name, count(), styles))
    if column.key in ("cluster", "second"):  # their numbers are shown as names
        named = replace(column, values=column.values - 1, texts=names)
        return replace(field, result=named, numeric=False, markers=styles)
    if (cluster := column.cluster) is not None:
        caption = tr("Membership") if column.key == "membership" else tr("Typicality")
        return replace(field, name=names[cluster], caption=caption, color=styles[cluster].color)
    return field
