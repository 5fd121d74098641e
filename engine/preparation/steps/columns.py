"""The steps that leave out columns: those of other batches, sparse ones, and constant ones."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from ...core.arrays import Bools
from ...core.messages import Fix, InputError, Notice, Text, listed
from ...core.parameters import Settings
from ...core.statistics import is_constant
from ...table.table import Column, Role
from ..prepared import Prepared, Step
from ..working_copy import LeftOut, WorkingCopy
from .censoring import count_marked

MOST_MISSING, MOST_CENSORED = 0.3, 0.7  # shares of a column
MOST_OFFERED_BATCHES = 3
FEWEST_BATCH_ROWS = 4
WIDEST_RANGE = 1e100  # whose squares still add up without overflow


class Batch(NamedTuple):
    """Rows that were measured on the same columns."""

    columns: Bools
    rows: Bools


class LargestBatch(Step):
    """Keeps only the largest batch, where all columns but one at most would be too sparse."""

    left_out: tuple[str, ...]  # the names of the other columns

    key, saved = "largest_batch", "left_out"

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self | None:
        sparse = [c for c in work.columns if _missing_share(work, c) > MOST_MISSING]
        dense = len(work.columns) - len(sparse)
        insisted = Role.FEATURE in map(settings.roles.get, (column.name for column in sparse))
        if dense > 1 or len(sparse) < 2 or insisted or settings.features is not None:
            return None
        given = np.isfinite(work.by_feature)
        batches = _batches(given)
        if not batches or batches[0].columns.sum() <= 2 * dense:
            return None
        for batch in batches[1 : 1 + MOST_OFFERED_BATCHES]:
            work.notices.append(_batch_notice(work, batch, given))
        columns, rows = batches[0]
        others = [column for column, kept in zip(work.columns, columns, strict=True) if not kept]
        work.drop_rows(~rows, LeftOut.OTHER_BATCH)
        work.drop_columns(dict.fromkeys(others, Text("it was measured on other rows")))
        return cls(tuple(column.name for column in others))

    def describe(self, prepared: Prepared) -> Iterator[Text]:
        yield Text(
            "The samples were measured in batches, on different columns. The largest complete "
            "block was clustered, without {names}.",
            names=listed(self.left_out),
        )


def _batches(given: Bools) -> list[Batch]:
    """The batches in a features × rows mask of values, largest first. Each adds a new column."""
    # Start from the 30 most common patterns of gaps in 5,000 rows.
    sample = given[:, :: given.shape[1] // 5000 + 1]
    patterns, counts = np.unique(sample, axis=1, return_counts=True)
    found = []
    for columns in patterns.T[np.argsort(-counts, kind="stable")[:30]]:
        rows = given[columns].sum(0) >= (1 - MOST_MISSING) * columns.sum()
        columns = given[:, rows].mean(1) >= 1 - MOST_MISSING
        # Gaps that fall at random make no batch, since few rows have just the same ones.
        alike = (given[:, rows] == columns[:, None]).all(0).sum()
        if alike >= max(FEWEST_BATCH_ROWS, rows.sum() / 2) and 0 < columns.sum() < len(columns):
            found.append(Batch(columns, rows))
    found.sort(key=lambda batch: (batch.columns.sum() < 2, -batch.columns.sum() * batch.rows.sum()))
    batches, covered = [], np.zeros(len(given), bool)
    for batch in found:
        if (batch.columns & ~covered).any():
            batches.append(batch)
        covered |= batch.columns
    return batches


def _batch_notice(work: WorkingCopy, batch: Batch, given: Bools) -> Notice:
    names = tuple(c.name for c, kept in zip(work.columns, batch.columns, strict=True) if kept)
    partial = work.rows[~batch.rows & given[batch.columns].any(0)]
    message = Text(
        "Another batch, of {count:row|rows}, was measured on {names}.",
        count=int(batch.rows.sum()),
        names=names,
    )
    changes = {"features": names, "leave_out": tuple(work.table.source_rows[partial].tolist())}
    return Notice("other_batch", message, "warning", Fix(Text("Cluster that batch"), changes))


class SparseColumns(Step):
    """Leaves out columns with too few measurements, unless the user insists on them."""

    missing: tuple[str, ...]  # the names of those left out for their gaps
    censored: tuple[str, ...]
    kept: tuple[str, ...]

    key, saved = "sparse_columns", "missing censored kept"

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self | None:
        named = [name for name, role in settings.roles.items() if role == Role.FEATURE]
        insisted = {work.table.find(name) for name in (*named, *(settings.features or ()))}
        reasons, kept = dict[Column, Text](), list[str]()
        for column in work.features:
            gaps = _missing_share(work, column)
            beyond = count_marked(column, work.rows) / len(work.rows)
            if gaps <= MOST_MISSING and beyond <= MOST_CENSORED:
                continue
            if column in insisted and gaps < 1:
                kept.append(column.name)
            elif gaps > MOST_MISSING:
                reasons[column] = Text("{share:.0%} of its values are missing", share=gaps)
            else:
                reasons[column] = Text("{share:.0%} of its values are censored", share=beyond)
        if not (reasons or kept):
            return None
        usable = [column for column in reasons if _missing_share(work, column) < 1]
        if len(reasons) == len(work.features):
            message = Text(
                "Every feature is over 30% missing or over 70% censored: {names}. "
                "Choose features yourself (--features) to use them all the same.",
                names=[column.name for column in reasons],
            )
            raise InputError(message, "features", (_use_anyway(usable),) if usable else ())
        missing = tuple(c.name for c in reasons if _missing_share(work, c) > MOST_MISSING)
        work.drop_columns(reasons, {column: _use_anyway([column]) for column in usable})
        work.drop_empty_rows()
        return cls(missing, tuple(c.name for c in reasons if c.name not in missing), tuple(kept))

    def describe(self, prepared: Prepared) -> Iterator[Text]:
        if self.missing:
            yield Text(
                "Columns with over {share:.0%} of their values missing were left out ({names}).",
                share=MOST_MISSING,
                names=listed(self.missing),
            )
        if self.censored:
            yield Text(
                "Columns with over {share:.0%} of their values censored were left out ({names}).",
                share=MOST_CENSORED,
                names=listed(self.censored),
            )
        if kept := [name for name in self.kept if name in prepared.pipeline.columns]:
            yield Text(
                "The analyst kept {names} in spite of many missing or censored values.",
                names=listed(kept),
            )


def _missing_share(work: WorkingCopy, column: Column) -> float:
    return float(work.gaps[column].mean()) if column in work.gaps else 0.0


def _use_anyway(columns: Sequence[Column]) -> Fix:
    return Fix(Text("Use it anyway"), {"roles": {column.name: "feature" for column in columns}})


class ConstantColumns(Step):
    """Leaves out columns that do not vary, and refuses ranges too extreme to compute with."""

    names: tuple[str, ...]

    key, saved = "constant_columns", "names"

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self | None:
        constant = []
        for column, (low, high) in work.ranges.items():
            if is_constant(low, high):
                constant.append(column)
            elif not 1 / WIDEST_RANGE < high - low < WIDEST_RANGE:
                raise too_extreme(column.name, low, high)
        if len(constant) == len(work.features):
            raise InputError(Text("Nothing varies: all rows are the same in every feature."))
        if settings.scale == "row":  # a start that all curves share is part of their shapes
            return None
        work.drop_columns(dict.fromkeys(constant, Text("all its values are the same")))
        return cls(tuple(column.name for column in constant)) if constant else None

    def describe(self, prepared: Prepared) -> Iterator[Text]:
        yield Text("Constant columns were left out ({names}).", names=listed(self.names))


def too_extreme(name: str, low: float, high: float) -> InputError:
    message = Text(
        "The values of “{name}”, from {low:.3g} to {high:.3g}, are too extreme to compute "
        "with. Check them, or change their unit.",
        name=name,
        low=low,
        high=high,
    )
    return InputError(message, "features")
