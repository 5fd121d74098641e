"""Tukey's box plot: the quartiles, whiskers up to 1.5 IQR, and the outliers beyond them."""

import numpy as np

from engine.core.arrays import Floats
from engine.core.formats import format_number
from engine.core.frozen import Frozen
from engine.core.messages import tr
from gui.plots.drawing import palette
from gui.plots.drawing.artists import Artist, Markers, Numbers, Rectangles, segments

OUTLIER_BINS = 150  # many outliers are thinned out to one in each of this many bins


class BoxPlot(Frozen, eq=False):
    """The statistics of one box."""

    count: int
    five_numbers: Floats  # the lower whisker, the three quartiles and the upper whisker
    outliers: Floats
    log: bool = False  # whether both hold the decimal logarithms

    @classmethod
    def of(cls, values: Floats, log: bool = False) -> "BoxPlot":
        """Summarize the finite values. `log` only moves the box onto a logarithmic axis."""
        values = values[np.isfinite(values)]
        if not len(values):
            return cls(0, np.full(5, np.nan), values)
        q1, median, q3 = np.quantile(values, (0.25, 0.5, 0.75))
        within = (values >= q1 - 1.5 * (q3 - q1)) & (values <= q3 + 1.5 * (q3 - q1))
        low, high = values.min(initial=q1, where=within), values.max(initial=q3, where=within)
        numbers, outliers = np.array([low, q1, median, q3, high]), values[~within]
        if log:
            numbers, outliers = np.log10(numbers), np.log10(outliers)
        if len(outliers) > OUTLIER_BINS:
            bins = (outliers - outliers.min()) / (np.ptp(outliers) or 1) * OUTLIER_BINS
            outliers = outliers[np.unique(bins.astype(np.intp), return_index=True)[1]]
        return cls(len(values), numbers, outliers, log)

    @property
    def extent(self) -> Floats:
        return np.concatenate([self.five_numbers, self.outliers])

    def tooltip(self, name: str) -> str:
        quartiles = 10 ** self.five_numbers[1:4] if self.log else self.five_numbers[1:4]
        q1, median, q3 = map(format_number, quartiles)
        values = {"count": self.count, "median": median, "q1": q1, "q3": q3}
        text = tr("{count:value|values}; median {median}; quartiles {q1} and {q3}", **values)
        return f"{name}\n{text}" if self.count else name

    def artists(self, at: float, color: str, vertical: bool, dot_size: float) -> list[Artist]:
        def xy(offset: float, value: Numbers) -> tuple[Numbers, Numbers]:
            return (at + offset, value) if vertical else (value, at + offset)

        if not self.count:
            return []
        (low, q1, median, q3, high), fill = self.five_numbers, palette.faded(color, 0.35)
        return [
            segments(*xy(0, low), *xy(0, high), color=color),
            segments(*xy(-0.15, [low, high]), *xy(0.15, [low, high]), color=color),
            Rectangles(*xy(-0.32, q1), *xy(0.32, q3), fill, color),
            segments(*xy(-0.31, median), *xy(0.31, median), color=color, width=2),
            Markers(*xy(0, self.outliers), fill, "circle", dot_size, color),
        ]
