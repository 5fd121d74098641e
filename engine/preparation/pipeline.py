"""The steps in their order: fitted to a table, or applied unchanged to new rows."""

import numpy as np
from msgspec.structs import replace

from ..core.arrays import Floats, Ints
from ..core.messages import InputError, Notice, Text
from ..core.parameters import Settings
from ..core.progress import UNWATCHED, Progress
from ..core.threads import one_blas_thread
from ..plugins import declared
from ..table.table import Column, Kind, Role, Table, with_ranks
from .prepared import Feature, Pipeline, Prepared, Step
from .steps.categories import Categories
from .steps.censoring import Censoring
from .steps.columns import ConstantColumns, LargestBatch, SparseColumns
from .steps.extremes import Extremes
from .steps.gaps import Gaps
from .steps.outliers import OutliersAside, WildCells
from .steps.rotation import Directions, Rotation
from .steps.rows import ChosenRows
from .steps.scaling import Scaling
from .steps.transform import Transform
from .working_copy import WorkingCopy

# Up to the transform, each axis is one column. Later steps may add axes or mix them.
STEPS: list[type[Step]] = [
    ChosenRows,
    Censoring,
    LargestBatch,
    SparseColumns,
    Gaps,
    ConstantColumns,
    Extremes,
    WildCells,
    OutliersAside,
    Transform,
    Scaling,
    Categories,
    Rotation,
    Directions,
]
for added in declared("steps", "STEPS"):
    STEPS.insert([step.key for step in STEPS].index(added.follows) + 1, added)
PREPARATION = tuple(option for step in STEPS for option in step.options)


@one_blas_thread()
def prepare(
    table: Table, settings: Settings, progress: Progress = UNWATCHED, rows: Ints | None = None
) -> Prepared:
    """Fit the steps to a table whose roles are arranged, or to some of its `rows`."""
    offered = table.with_role(Role.FEATURE)
    if not offered:
        message = Text("No column of numbers is chosen as a feature. Choose at least one.")
        raise InputError(message, "features")
    work = WorkingCopy(table, offered, is_new=False, progress=progress)
    work.rows = work.rows if rows is None else rows
    for kind in STEPS:
        progress.check()
        if step := kind.fit(work, settings):
            _apply(step, work)
    features = tuple(Feature(c.name, c.unit, c.title, _word_ranks(c, table)) for c in work.columns)
    numeric = tuple(column.name for column in offered if not column.is_category)
    categories = tuple(column.name for column in work.categories)
    pipeline = Pipeline(features, numeric, tuple(work.steps), categories)
    weights = (column.values[work.rows] for column in table.with_role(Role.WEIGHT))
    return _as_prepared(work, pipeline, next(weights, None))


@one_blas_thread()
def prepare_new(table: Table, pipeline: Pipeline) -> Prepared:
    """Apply fitted steps to new rows, whose columns are matched by name."""
    # A few new rows may lack some of the ordered words, which would give the others new ranks.
    ranks = {table.find(f.name): f.ranks for f in pipeline.features if f.ranks}
    columns = (with_ranks(c, ranks[c]) if c in ranks else c for c in table.columns)
    table = replace(table, columns=tuple(columns))
    matches = _matching_columns(table, pipeline)
    # The table keeps its own spellings, and answers to the saved ones too.
    respelled = {
        column: replace(column, aliases=(*column.aliases, name))
        for name, column in matches.items()
        if not table.find(name)
    }
    table = replace(table, columns=tuple(respelled.get(column, column) for column in table.columns))
    kinds = dict.fromkeys(pipeline.names, Kind.NUMBER)
    kinds |= dict.fromkeys(pipeline.categories, Kind.TEXT)
    features = [replace(matches[n], name=n, role=Role.FEATURE, kind=kinds[n]) for n in kinds]
    work = WorkingCopy(table, features, is_new=True)
    for column, feature in zip(work.columns, pipeline.features, strict=True):
        if column.unit and feature.unit and column.unit.casefold() != feature.unit.casefold():
            message = Text(
                "“{name}” is in {unit} here, but the clusters were found in {saved}. "
                "Nothing was converted.",
                name=feature.name,
                unit=column.unit,
                saved=feature.unit,
            )
            work.notices.append(Notice("unit_differs", message, "warning"))
    for step in pipeline.steps:
        _apply(step, work)
    return _as_prepared(work, pipeline, None)


def _apply(step: Step, work: WorkingCopy) -> None:
    step.apply(work)
    work.axes = step.axes(work.axes)
    work.steps.append(step)


def _word_ranks(column: Column, table: Table) -> dict[str, float]:
    """The ranks of ordered words, with those that only other columns happen to have."""
    ranked = (*table.columns, column) if column.ranks else ()
    return {word: rank for other in ranked for word, rank in other.ranks.items()}


def _as_prepared(work: WorkingCopy, pipeline: Pipeline, weights: Floats | None) -> Prepared:
    notices = (*work.notices, *(n for step in pipeline.steps for n in step.notices(work)))
    return Prepared(
        table=work.table,
        pipeline=pipeline,
        x=work.by_feature.T,
        rows=work.rows,
        weights=weights,
        left_out=work.left_out,
        filled=work.filled,
        replaced=work.replaced,
        notices=notices,
        aside=work.aside,
        wild=work.wild,
        grouped=work.grouped,
        remote=work.remote,
    )


def _matching_columns(table: Table, pipeline: Pipeline) -> dict[str, Column]:
    """The table's column for each of the pipeline's, ignoring case and spaces if need be."""
    loosely = {"".join(c.name.casefold().split()): c for c in table.columns}
    wanted = {
        n: table.find(n) or loosely.get("".join(n.casefold().split())) for n in pipeline.columns
    }
    found = {name: column for name, column in wanted.items() if column}
    if len(set(found.values())) < len(wanted):
        absent = [name for name in wanted if not table.find(name)]
        raise InputError(Text("The new rows lack these columns: {names:all}.", names=absent))
    texts = (found[n] for n in pipeline.names if found[n].kind in (Kind.TEXT, Kind.DATE))
    if not_numeric := [column.name for column in texts if np.isnan(column.values).mean() >= 0.5]:
        raise InputError(Text("These columns do not hold numbers: {names}.", names=not_numeric))
    return found
