"""Scaling the features, so that their units do not decide their influence."""

from collections.abc import Iterator, Mapping
from typing import Self

import numpy as np

from ...core import statistics
from ...core.arrays import Floats
from ...core.messages import Text, listed
from ...core.parameters import Choice, ColumnNames, Settings
from ...core.threads import in_parallel
from ...table.table import Table
from ..prepared import Learned, Prepared, Step
from ..working_copy import WorkingCopy
from .columns import WIDEST_RANGE, too_extreme

SCALE = Choice(
    "scale",
    Text("Scaling"),
    Text(
        "Gives features with different units an equal say. Choose MAD when there are outliers, "
        "and none when all features share one unit, as coordinates do."
    ),
    "zscore",
    choices={
        "zscore": Text("Z-score"),
        "minmax": Text("Min-max (0 to 1)"),
        "mad": Text("Median and MAD (robust)"),
        "row": Text("By shape (each row's z-scores)"),
        "l2": Text("Each row to length 1 (L2)"),
        "none": Text("No scaling"),
    },
)
LOWER_IS_BETTER = ColumnNames(
    "lower_is_better",
    Text("Lower is better"),
    Text(
        "Features such as costs, unemployment or pollution. They are mirrored for the scores and "
        "the entropy weights."
    ),
    (),
)
SENTENCES = {
    "zscore": Text("Each feature was standardized to mean 0 and standard deviation 1."),
    "minmax": Text("Each feature was rescaled to the range from 0 to 1."),
    "mad": Text(
        "Each feature was centered on its median and divided by 1.4826 times its median absolute "
        "deviation (or by 1.2533 times the mean absolute deviation, where the former was 0)."
    ),
    "row": Text("Each row was standardized to mean 0 and standard deviation 1."),
    "l2": Text("Each row was scaled to length 1."),
    "none": Text("The features were not scaled."),
}


class Scaling(Step):
    """Scales each axis as (value − offset) / spread, or else each row, as the rule says."""

    rule: str
    offsets: Mapping[str, float]  # by the axis's name
    spreads: Mapping[str, float]  # negative where mirrored

    key, saved = "scaling", "rule offsets spreads"
    options = (SCALE, LOWER_IS_BETTER)

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self:
        mirrored = mirrored_columns(work.table, settings)
        inliers = work.inliers

        def learn(k: int) -> tuple[float, float]:
            work.progress.check()
            values = work.by_feature[k][inliers]
            return _offset_and_spread(values, settings.scale, work.axes[k].column in mirrored)

        pairs = in_parallel(learn, range(len(work.axes)), len(work.rows))
        by_name = {str(axis.name): pair for axis, pair in zip(work.axes, pairs, strict=True)}
        offsets, spreads = ({name: pair[k] for name, pair in by_name.items()} for k in (0, 1))
        return cls(settings.scale, offsets, spreads)

    def apply(self, work: WorkingCopy) -> None:
        if work.is_new:
            for (name, spread), values in zip(self.spreads.items(), work.by_feature, strict=True):
                if np.abs(values).max() > WIDEST_RANGE * abs(spread):
                    raise too_extreme(name, values.min(), values.max())
        super().apply(work)

    def convert(self, by_feature: Floats) -> Floats:
        offsets, spreads = np.array([[*self.offsets.values()], [*self.spreads.values()]])
        if offsets.any() or (spreads != 1).any():
            by_feature -= offsets[:, None]
            by_feature *= 1 / spreads[:, None]
        if self.rule == "row":
            statistics.standardize_rows(by_feature)
        return statistics.unit_length(by_feature.T).T if self.rule == "l2" else by_feature

    @property
    def invertible(self) -> bool:
        return self.rule not in ("row", "l2")

    def invert(self, by_feature: Floats) -> Floats:
        return (by_feature.T * [*self.spreads.values()] + [*self.offsets.values()]).T

    def describe(self, prepared: Prepared) -> Iterator[Text]:
        if self.spreads:
            yield SENTENCES[self.rule]
        if mirrored := [name for name, spread in self.spreads.items() if spread < 0]:
            yield Text(
                "Features for which lower is better were mirrored ({names}).",
                names=listed(mirrored),
            )

    def listed(self, prepared: Prepared) -> Learned:
        return {Text("Subtracted"): self.offsets, Text("Divided by"): self.spreads}


def mirrored_columns(table: Table, settings: Settings) -> set[str]:
    """The names of the columns in which lower is better."""
    return {table.column(name, "lower_is_better").name for name in settings.lower_is_better}


def _offset_and_spread(values: Floats, scaling: str, mirrored: bool) -> tuple[float, float]:
    if scaling in ("none", "row", "l2"):
        return 0.0, -1.0 if mirrored else 1.0
    low, high = float(values.min()), float(values.max())
    if statistics.is_constant(low, high):
        offset, spread = 0.0, 1.0
    elif scaling == "zscore":
        offset = float(values.mean())
        deviations = values - offset
        spread = float(np.sqrt(deviations @ deviations / len(values)))
    elif scaling == "minmax":
        offset, spread = high if mirrored else low, high - low
    else:
        offset = statistics.median(values)
        deviations = np.abs(values - offset)
        # Both factors give the standard deviation of a normal distribution.
        spread = 1.4826 * statistics.median(deviations) or 1.2533 * float(deviations.mean())
    return float(offset), float(spread) * (-1 if mirrored else 1)
