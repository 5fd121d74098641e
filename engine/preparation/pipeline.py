"""The steps in their order: fitted to a table, or applied unchanged to new rows."""

import numpy as np
from msgspec.structs import replace

from ..core.arrays import Ints
from ..core.messages import InputError, Notice, Text
from ..core.parameters import Settings
from ..core.progress import UNWATCHED, Progress
from ..core.threads import one_blas_thread
from ..plugins import declared
from ..table.table import Column, Kind, Role, Table, with_ranks
from .prepared import Feature, Pipeline, Prepared, Step
from .steps.batches import LargestBatch
from .steps.categories import Categories
from .steps.censoring import Censoring
from .steps.constants import ConstantColumns
from .steps.directions import Directions
from .steps.extremes import Extremes
from .steps.gaps import Gaps
from .steps.outliers import OutliersAside
from .steps.rotation import Rotation
from .steps.rows import ChosenRows
from .steps.scaling import Scaling
from .steps.sparse import SparseColumns
from .steps.transform import Transform
from .steps.wild import WildCells
from .working_copy import WorkingCopy

# Up to the transform, each line is one column. Later steps may add axes or mix them.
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
for of_field in declared("steps", "STEPS"):
    STEPS.insert([step.key for step in STEPS].index(of_field.follows) + 1, of_field)
PREPARATION = tuple(option for step in STEPS for option in step.options)


@one_blas_thread()
def prepare(
    table: Table, settings: Settings, progress: Progress = UNWATCHED, rows: Ints | None = None
) -> Prepared:
    """Fit the steps to a table whose roles are arranged, or to some of its rows."""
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
    features = tuple(
        Feature(column.name, column.unit, column.title, _scale(column, table))
        for column in work.columns
    )
    numeric = tuple(column.name for column in offered if not column.is_category)
    categories = tuple(column.name for column in work.categories)
    pipeline = Pipeline(features, numeric, tuple(work.steps), categories)
    weights = [column.values[work.rows] for column in table.with_role(Role.WEIGHT)]
    return replace(_finished(work, pipeline), weights=next(iter(weights), None))


@one_blas_thread()
def prepare_new(table: Table, pipeline: Pipeline) -> Prepared:
    """Columns are matched by name."""
    table = _ranked_alike(table, pipeline)
    matches = _matching_columns(table, pipeline)
    # The table keeps its own spellings, and answers to the saved ones too.
    respelled = {
        column: replace(column, aliases=(*column.aliases, name))
        for name, column in matches.items()
        if not table.find(name)
    }
    table = replace(table, columns=tuple(respelled.get(column, column) for column in table.columns))
    features = [
        replace(
            column,
            name=name,
            role=Role.FEATURE,
            kind=Kind.TEXT if name in pipeline.categories else Kind.NUMBER,
        )
        for name, column in matches.items()
    ]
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
    return _finished(work, pipeline)


def _apply(step: Step, work: WorkingCopy) -> None:
    step.apply(work)
    work.axes = step.axes(work.axes)
    work.steps.append(step)


def _scale(column: Column, table: Table) -> dict[str, float]:
    """The ranks of ordered words, with those that only other columns happen to have."""
    ranked = (*table.columns, column) if column.ranks else ()
    return {word: rank for other in ranked for word, rank in other.ranks.items()}


def _ranked_alike(table: Table, pipeline: Pipeline) -> Table:
    """A few new rows may lack some answers, which would give the others new ranks."""
    scales = {table.find(f.name): f.ranks for f in pipeline.features if f.ranks}
    columns = (with_ranks(c, scales[c]) if c in scales else c for c in table.columns)
    return replace(table, columns=tuple(columns)) if scales else table


def _finished(work: WorkingCopy, pipeline: Pipeline) -> Prepared:
    notices = (*work.notices, *(n for step in pipeline.steps for n in step.notices(work)))
    return Prepared(
        table=work.table,
        pipeline=pipeline,
        x=work.by_feature.T,
        rows=work.rows,
        weights=None,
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
    loosely = {"".join(c.name.casefold().split()): c for c in table.columns}
    wanted = {
        n: table.find(n) or loosely.get("".join(n.casefold().split())) for n in pipeline.columns
    }
    found = {name: column for name, column in wanted.items() if column}
    if len(set(found.values())) < len(wanted):
        absent = [name for name in wanted if not table.find(name)]
        raise InputError(Text("The new rows lack these columns: {names:all}.", names=absent))
    texts = (found[n] for n in pipeline.names if found[n].kind in (Kind.TEXT, Kind.DATE))
    if wordy := [column.name for column in texts if np.isnan(column.values).mean() >= 0.5]:
        raise InputError(Text("These columns do not hold numbers: {names}.", names=wordy))
    return found
