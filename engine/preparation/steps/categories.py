"""One-hot coding of categories, each scaled to the variance of one numeric feature."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Self

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.messages import InputError, Notice, Text, listed
from ...core.parameters import Settings
from ...table.table import Column
from ..prepared import Prepared, Step
from ..working_copy import Axis, WorkingCopy

MOST_VALUES = 24  # of one category that get an axis each
RARE_BELOW = 0.005  # the share of the rows below which a value is rare
MOST_RARE = 0.5  # the share of the rows that may have a rare value


class Categories(Step, eq=False):
    """Adds an axis for each value, on which a row lies at (1 or 0 − the value's share) × height."""

    values: Mapping[str, tuple[str, ...]]  # by the column's name
    rare: Mapping[str, tuple[str, ...]]  # these share one last axis
    shares: Mapping[str, Floats]  # one for each axis
    heights: Mapping[str, float]

    key, saved = "categories", "values rare shares heights"

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self | None:
        values, rare, shares, reasons = {}, {}, {}, {}
        for column in work.categories:
            work.progress.check()
            names, codes = column.categories
            counts = np.bincount(codes[work.rows[work.inliers]] + 1, minlength=len(names) + 1)[1:]
            order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
            common = min(int((counts >= max(RARE_BELOW * counts.sum(), 2)).sum()), MOST_VALUES)
            kept, pooled = np.split(order, [len(order) if len(order) <= common + 1 else common])
            if len(order) < 2:
                reasons[column] = Text("all its values are the same")
            elif counts[pooled].sum() > MOST_RARE * counts.sum():
                reasons[column] = Text(
                    "it has too many values for a category ({count:,})", count=len(order)
                )
            else:
                values[column.name] = tuple(names[code] for code in kept)
                rare[column.name] = tuple(names[code] for code in pooled)
                sizes = np.append(counts[kept], counts[pooled].sum())
                shares[column.name] = sizes[sizes > 0] / counts.sum()
        work.drop_columns(reasons)
        if not work.features:
            raise InputError(work.notices[-1].message, "features")
        if not values:
            return None
        variance = float(np.median([v[work.inliers].var() for v in work.by_feature] or 1)) or 1
        heights = {name: float(np.sqrt(variance / (1 - p @ p))) for name, p in shares.items()}
        return cls(values, rare, shares, heights)

    def apply(self, work: WorkingCopy) -> None:
        work.by_feature = self.convert(work.by_feature)
        self.write(work.by_feature, work.categories, work.rows)

    def write(self, by_feature: Floats, columns: Sequence[Column], rows: Ints) -> None:
        """Write the coded categories of some of the table's rows into the last axes."""
        start = len(by_feature) - self._width
        for (name, shares), column in zip(self.shares.items(), columns, strict=True):
            points = np.zeros((len(shares), len(shares) + 1))  # a gap, last, is at the mean
            points[:, :-1] = (np.eye(len(shares)) - shares[:, None]) * self.heights[name]
            axes = self._axis_numbers(name, column)[column.categories[1][rows]]
            np.take(points, axes, axis=1, out=by_feature[start : start + len(shares)], mode="wrap")
            start += len(shares)

    def _axis_numbers(self, name: str, column: Column) -> Ints:
        """The axis of each of the column's values, or −1 if it has none. A last −1 is for gaps."""
        common = {value: axis for axis, value in enumerate(self.values[name])}
        known = dict.fromkeys(self.rare[name], len(common)) | common
        return np.array([*(known.get(value, -1) for value in column.categories[0]), -1])

    def convert(self, by_feature: Floats) -> Floats:
        """Append the categories' axes as zeros, which is the mean of every category."""
        longer = np.zeros((len(by_feature) + self._width, by_feature.shape[1]))
        longer[: len(by_feature)] = by_feature
        return longer

    def invert(self, by_feature: Floats) -> Floats:
        return by_feature[: -self._width]

    @property
    def _width(self) -> int:
        return sum(map(len, self.shares.values()))

    def axes(self, before: tuple[Axis, ...]) -> tuple[Axis, ...]:
        added = (
            Axis(f"{name} = {value}", name)
            for name, values in self.values.items()
            for value in (*values, "…")[: len(self.shares[name])]
        )
        return (*before, *added)

    def notices(self, work: WorkingCopy) -> Iterator[Notice]:
        if gaps := {c.name: int(work.gaps[c].sum()) for c in work.categories if c in work.gaps}:
            message = Text(
                "In categories, a gap counts as the average answer: {count:gap|gaps}, in {names}.",
                count=sum(gaps.values()),
                names=list(gaps),
            )
            yield Notice("category_gaps", message)
        for column in work.categories if work.is_new else ():
            pairs = zip(column.categories[0], self._axis_numbers(column.name, column), strict=False)
            if unknown := [value for value, axis in pairs if axis < 0]:
                message = Text(
                    "“{name}” has values that the clusters have not seen, which count as gaps: "
                    "{values}.",
                    name=column.name,
                    values=unknown,
                )
                yield Notice("unknown_category", message, "warning")

    def describe(self, prepared: Prepared) -> Iterator[Text]:
        yield Text(
            "Each category ({names}) was coded as one indicator for each value, scaled so that "
            "together they had the variance of one numeric feature.",
            names=listed([*self.values]),
        )
        if pooled := [name for name, values in self.rare.items() if values]:
            yield Text("Rare values of {names} shared one indicator.", names=listed(pooled))
        if any(notice.code == "category_gaps" for notice in prepared.notices):
            yield Text("Missing answers took the indicators' means.")
