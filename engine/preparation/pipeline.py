"""From a table to the matrix that is clustered, with a notice for each change on the way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core import statistics
from ..core.arrays import Floats, Ints
from ..core.messages import Fix, InputError, Notice, Text
from ..core.parameters import Settings
from ..core.progress import UNWATCHED, Progress
from ..core.threads import in_parallel, one_blas_thread
from ..table.table import Column, Kind, Role, Table
from . import recipe as steps
from .draft import Draft
from .recipe import Feature, Recipe

MOST_MISSING = 0.3
MOST_CENSORED = 0.7
WIDEST_RANGE = 1e100


@dataclass(frozen=True, eq=False)
class Prepared:
    """The rows that are clustered. Arrays here have one entry for each of `rows`."""

    table: Table
    recipe: Recipe
    x: Floats  # rows × axes
    rows: Ints  # the table's rows that are used, rising
    weights: Floats | None
    left_out: Mapping[Text, Ints]  # reason → the table's rows
    filled: Mapping[str, tuple[Ints, Floats]]  # feature → the table's rows filled, and with what
    notices: tuple[Notice, ...]
    aside: Ints | None = None  # which of the used rows are placed, but shape nothing

    @property
    def core(self) -> "Prepared":
        """The rows that shape the clusters."""
        if self.aside is None:
            return self
        return self.subset(np.delete(np.arange(len(self.rows)), self.aside))

    @property
    def columns(self) -> tuple[Column, ...]:
        return tuple(self.table.column(name) for name in self.recipe.names)

    def original(self, feature: int) -> Floats:
        """One feature in original units, with censored values resolved and gaps filled."""
        fitted = self.recipe.features[feature]
        column = self.table.column(fitted.name)
        line = column.values.copy()
        if column.marks is not None:
            steps.resolve_censored(line, column.marks, self.recipe.censored, fitted.floor)
        if fitted.name in self.filled:
            rows, values = self.filled[fitted.name]
            line[rows] = values
        return line if len(self.rows) == len(line) else line[self.rows]

    def spread_out(self, values: np.ndarray, blank: float = np.nan) -> np.ndarray:
        """Values of the used rows as values of all the table's rows."""
        if len(self.rows) == len(self.table):
            return values
        everything = np.full((len(self.table), *values.shape[1:]), blank, values.dtype)
        everything[self.rows] = values
        return everything

    def subset(self, kept: Ints) -> "Prepared":
        """Some of the used rows, prepared as they are now."""
        weights = None if self.weights is None else self.weights[kept]
        return replace(self, x=self.x[kept], rows=self.rows[kept], weights=weights, aside=None)


@one_blas_thread()
def prepare(table: Table, settings: Settings, progress: Progress = UNWATCHED) -> Prepared:
    """Fit a recipe to a table whose roles are arranged."""
    columns = table.with_role(Role.FEATURE)
    if not columns:
        message = Text("No column of numbers is chosen as a feature. Choose at least one.")
        raise InputError(message, "features")
    draft = Draft(table, columns, settings.leave_out, settings.sample)
    weights = _row_weights(draft)
    _require_rows(draft)
    floors = dict(zip(columns, in_parallel(draft.floor, columns), strict=True))
    draft.resolve_censored(settings.censored, floors)
    draft.drop_empty_rows()
    _require_rows(draft)
    progress.update(0.3)

    _drop_sparse_columns(draft, settings)
    gap_rules = _per_column(table, settings, "missing")
    draft.drop_empty_rows()
    draft.drop_incomplete_rows(gap_rules)
    _require_rows(draft)
    fills = _learn_fills(draft, gap_rules, settings.fill_value, progress)
    draft.fill(fills, [column for column in draft.columns if gap_rules[column] == "linear"])
    lows = _drop_constant_columns(draft)
    progress.update(0.6)

    transforms = _usable_transforms(draft, _per_column(table, settings, "transform"), lows)
    features = [
        Feature(c.name, c.unit, c.title, gap_rules[c], fills[c], floors[c], transforms[c])
        for c in draft.columns
    ]
    aside = _rows_aside(draft, settings.set_aside)
    recipe = _fit_recipe(draft, features, tuple(c.name for c in columns), aside, settings, progress)
    return _finish(draft, recipe, None if weights is None else weights[draft.rows], aside)


@one_blas_thread()
def prepare_new(table: Table, recipe: Recipe) -> Prepared:
    """Apply a recipe, unchanged, to other rows. Columns are matched by name."""
    columns = _matching_columns(table, recipe)
    features = dict(zip(columns, recipe.features, strict=True))
    draft = Draft(table, columns)
    for column, feature in features.items():
        if column.unit and feature.unit and column.unit.casefold() != feature.unit.casefold():
            message = Text(
                "“{name}” is in {unit} here, but the clusters were found in {saved}. "
                "Nothing was converted.",
                name=feature.name,
                unit=column.unit,
                saved=feature.unit,
            )
            draft.notices.append(Notice("unit_differs", message, "warning"))
    draft.resolve_censored(recipe.censored, {c: f.floor for c, f in features.items()})
    draft.drop_empty_rows()
    draft.drop_incomplete_rows({c: f.gaps for c, f in features.items()})
    if not len(draft.rows):
        raise InputError(Text("None of the new rows has the values that are needed."))
    draft.fill({c: f.fill for c, f in features.items()})
    for column, feature in features.items():
        low, high = draft.range(column)
        if max(-low, high) > WIDEST_RANGE * abs(feature.spread):
            raise _too_extreme(column, low, high)
    draft.transform(recipe.features)
    steps.scale(draft.lines, recipe.features, recipe.unit_length)
    return _finish(draft, recipe)


def _finish(
    draft: Draft, recipe: Recipe, weights: Floats | None = None, aside: Ints | None = None
) -> Prepared:
    x = recipe.rotate(draft.lines).T
    notices = draft.all_notices()
    return Prepared(
        draft.table, recipe, x, draft.rows, weights, draft.left_out, draft.filled, notices, aside
    )


def _matching_columns(table: Table, recipe: Recipe) -> list[Column]:
    loosely = {"".join(c.name.casefold().split()): c for c in table.columns}
    found = {
        name: table.find(name) or loosely.get("".join(name.casefold().split()))
        for name in recipe.names
    }
    columns = list(dict.fromkeys(filter(None, found.values())))
    if len(columns) < len(found):
        absent = [name for name, column in found.items() if not column or not table.find(name)]
        raise InputError(Text("The new rows lack these columns: {names:all}.", names=absent))
    if wordy := [c.name for c in columns if c.kind in (Kind.TEXT, Kind.DATE)]:
        raise InputError(Text("These columns do not hold numbers: {names}.", names=wordy))
    return columns


def _require_rows(draft: Draft) -> None:
    if len(draft.rows) < 2:
        message = Text(
            "Clustering needs at least 2 rows with values, but the count here is {count}.",
            count=len(draft.rows),
        )
        option = "missing" if steps.LEFT_OUT_INCOMPLETE in draft.left_out else None
        raise InputError(message, option)


def _row_weights(draft: Draft) -> Floats | None:
    column = next(iter(draft.table.with_role(Role.WEIGHT)), None)
    if column is None:
        return None
    weights = column.values[draft.rows]
    if len(negative := draft.rows[weights < 0]):
        message = Text(
            "Row weights cannot be negative, as in cell {cell} of “{name}”.",
            cell=draft.table.address(negative[0], column),
            name=column.name,
        )
        raise InputError(message, "weight")
    draft.drop_rows(~np.isfinite(weights) | (weights == 0), steps.LEFT_OUT_UNWEIGHTED)
    return column.values


def _rows_aside(draft: Draft, numbers: tuple[int, ...]) -> Ints | None:
    if not numbers:
        return None
    source_rows = draft.table.source_rows[draft.rows]
    aside = np.flatnonzero(np.isin(source_rows, numbers))
    if not len(aside):
        return None
    if len(aside) > len(source_rows) - 2:
        raise InputError(Text("Too many rows are set aside: at least 2 must remain."), "set_aside")
    message = Text(
        "Set aside as outliers: {count:row|rows}. They get memberships, but shape neither the "
        "scaling nor the centers. Row numbers: {rows}.",
        count=len(aside),
        rows=source_rows[aside].tolist(),
    )
    draft.notices.append(Notice("rows_set_aside", message))
    return aside


def _per_column(table: Table, settings: Settings, option: str) -> dict[Column, str]:
    exceptions = f"column_{option}"
    own = {table.column(name, exceptions): rule for name, rule in settings[exceptions].items()}
    return dict.fromkeys(table.columns, settings[option]) | own


def _drop_sparse_columns(draft: Draft, settings: Settings) -> None:
    named = [name for name, role in settings.roles.items() if role == Role.FEATURE]
    insisted = {draft.table.find(name) for name in (*named, *(settings.features or ()))}
    sparse = {}
    for column in draft.columns:
        missing, censored = draft.missing_share(column), draft.censored_share(column)
        if missing == 1 or (missing > MOST_MISSING and column not in insisted):
            sparse[column] = Text("{share:.0%} of its values are missing", share=missing)
        elif censored > MOST_CENSORED and column not in insisted:
            sparse[column] = Text("{share:.0%} of its values are censored", share=censored)
    usable = [column for column in sparse if draft.missing_share(column) < 1]
    if len(sparse) == len(draft.columns):
        message = Text(
            "Every feature is over 30% missing or over 70% censored: {names}. "
            "Choose features yourself (--features) to use them all the same.",
            names=[column.name for column in sparse],
        )
        raise InputError(message, "features", (_take_back(usable),) if usable else ())
    draft.drop_columns(sparse, {column: _take_back([column]) for column in usable})


def _take_back(columns: Sequence[Column]) -> Fix:
    return Fix(Text("Use it anyway"), {"roles": {column.name: "feature" for column in columns}})


def _learn_fills(
    draft: Draft, rules: Mapping[Column, str], constant: float, progress: Progress
) -> dict[Column, float]:
    def learn(column: Column) -> float:
        progress.check()
        present = draft.present(column)
        if rules[column] == "constant" or not len(present):
            return constant
        return float(present.mean()) if rules[column] == "mean" else statistics.median(present)

    return dict(zip(draft.columns, in_parallel(learn, draft.columns), strict=True))


def _drop_constant_columns(draft: Draft) -> dict[Column, float]:
    """Returns each column's lowest value."""
    ranges = {column: draft.range(column) for column in draft.columns}
    constant = [column for column, ends in ranges.items() if statistics.is_constant(*ends)]
    if len(constant) == len(ranges):
        raise InputError(Text("Nothing varies: all rows are the same in every feature."))
    for column, (low, high) in ranges.items():
        if column not in constant and not 1 / WIDEST_RANGE < high - low < WIDEST_RANGE:
            raise _too_extreme(column, low, high)
    draft.drop_columns(dict.fromkeys(constant, Text("all its values are the same")))
    return {column: ranges[column][0] for column in draft.columns}


def _too_extreme(column: Column, low: float, high: float) -> InputError:
    message = Text(
        "The values of “{name}”, from {low:.3g} to {high:.3g}, are too extreme to compute "
        "with. Check them, or change their unit.",
        name=column.name,
        low=low,
        high=high,
    )
    return InputError(message, "features")


def _usable_transforms(
    draft: Draft, asked: dict[Column, str], lows: Mapping[Column, float]
) -> dict[Column, str]:
    negative = [column for column, low in lows.items() if low < 0 and asked[column] != "none"]
    if negative:
        names = [column.name for column in negative]
        message = Text("Not transformed, because of negative values: {names}.", names=names)
        draft.notices.append(Notice("not_transformed", message, "warning"))
    transforms = asked | dict.fromkeys(negative, "none")
    if sum(transforms[column] == "clr" for column in draft.columns) == 1:
        message = Text("The centered log-ratio needs at least two columns without negative values.")
        raise InputError(message, "transform")
    return transforms


def _fit_recipe(
    draft: Draft,
    features: list[Feature],
    offered: tuple[str, ...],
    aside: Ints | None,
    settings: Settings,
    progress: Progress,
) -> Recipe:
    """Transforms and scales the draft on the way."""
    mirrored = {draft.table.column(n, "lower_is_better").name for n in settings.lower_is_better}
    core = slice(None) if aside is None else np.delete(np.arange(len(draft.rows)), aside)

    def fit_scale(index: int) -> Feature:
        progress.check()
        feature = features[index]
        offset, spread = statistics.offset_and_spread(
            draft.lines[index][core], settings.scale, feature.name in mirrored
        )
        return replace(feature, offset=offset, spread=spread)

    draft.transform(features)
    features = in_parallel(fit_scale, range(len(features)))
    recipe = Recipe(tuple(features), offered, settings.censored, settings.scale == "l2")
    steps.scale(draft.lines, features, recipe.unit_length)
    progress.update(0.9)
    if settings.distance == "euclidean" and settings.components is None:
        return recipe

    mean = draft.lines[:, core].mean(1)
    centered = draft.lines[:, core].T - mean
    if settings.components is None:
        return replace(recipe, mean=mean, rotation=statistics.whitening(centered))
    variances, axes = statistics.principal_axes(centered)
    available = int(np.count_nonzero(variances > 1e-12 * variances[0]))
    if settings.components > available:
        message = Text("This table has only {count} principal components.", count=available)
        raise InputError(message, "components")
    axes, variances = axes[:, : settings.components], variances[: settings.components]
    rotation = axes / np.sqrt(variances) if settings.distance == "mahalanobis" else axes
    return replace(recipe, mean=mean, rotation=rotation, reduced=True)
