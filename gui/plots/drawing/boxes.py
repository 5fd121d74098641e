"""A box of quartiles, with whiskers to 1.5 times its length, and the values beyond them."""

import numpy as np

from engine.core.arrays import Floats
from engine.core.formats import format_number
from engine.core.frozen import Frozen
from engine.core.messages import tr
from gui.plots.drawing.look import PlotColors
from gui.plots.drawing.marks import Boxes, Dots, Drawable, strokes

OUTLIER_STEPS = 150  # of the range; outliers within one step are drawn as one


class Quartiles(Frozen, eq=False):
    count: int
    stops: Floats  # the lower whisker, the three quartiles and the upper whisker
    outliers: Floats
    log: bool = False  # whether these are logarithms

    @classmethod
    def of(cls, values: Floats, log: bool = False) -> "Quartiles":
        """With `log`, the values must be positive. The statistics are those of the values."""
        values = values[np.isfinite(values)]
        if not len(values):
            return cls(0, np.full(5, np.nan), values)
        q1, median, q3 = np.quantile(values, (0.25, 0.5, 0.75))
        within = (values >= q1 - 1.5 * (q3 - q1)) & (values <= q3 + 1.5 * (q3 - q1))
        low, high = values.min(initial=q1, where=within), values.max(initial=q3, where=within)
        stops, beyond = np.array([low, q1, median, q3, high]), values[~within]
        if log:
            stops, beyond = np.log10(stops), np.log10(beyond)
        if len(beyond) > OUTLIER_STEPS:
            steps = (beyond - beyond.min()) / (np.ptp(beyond) or 1) * OUTLIER_STEPS
            beyond = beyond[np.unique(steps.astype(np.intp), return_index=True)[1]]
        return cls(len(values), stops, beyond, log)

    @property
    def extent(self) -> Floats:
        return np.concatenate([self.stops, self.outliers])

    def text(self, name: str) -> str:
        q1, median, q3 = map(format_number, (10**self.stops if self.log else self.stops)[1:4])
        numbers = tr(
            "{count:value|values}; median {median}; quartiles {q1} and {q3}",
            count=self.count,
            median=median,
            q1=q1,
            q3=q3,
        )
        return f"{name}\n{numbers}" if self.count else name

    def marks(
        self, place: float, color: str, look: PlotColors, upright: bool, dot: float
    ) -> list[Drawable]:
        if not self.count:
            return []
        low, q1, median, q3, high = self.stops

        def turned(across: object, along: object) -> tuple[object, object]:
            return (across, along) if upright else (along, across)

        def bar(at: object, half: float, width: float) -> Drawable:
            return strokes(
                *turned(place - half, at), *turned(place + half, at), color=color, width=width
            )

        fill = look.faded(color, 0.35)
        return [
            strokes(*turned(place, low), *turned(place, high), color=color),
            bar([low, high], 0.15, 1),
            Boxes(*turned(place - 0.32, q1), *turned(place + 0.32, q3), fill, color),
            bar(median, 0.31, 2),
            Dots(*turned(place, self.outliers), fill, "circle", dot, color),
        ]


def all_positive(values: Floats) -> bool:
    return not (values <= 0).any()
