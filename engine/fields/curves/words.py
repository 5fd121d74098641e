"""The clusters' curves in words, such as "High at 6–9 h"."""

import numpy as np

from ...analysis.description import Wording, joined_with_and
from ...clustering.partition import Partition
from ...core.arrays import Floats
from ...core.messages import Text
from .series import Series
from .shapes import core_of, correlations, curves_of

HIGH_FROM = 0.7  # of the way from a curve's lowest value to its highest
MOST_SPANS = 3


def wordings(partition: Partition) -> list[Wording]:
    """By shape, the columns' own levels say nothing about a cluster."""
    if partition.settings.scale != "row":
        return []
    curves, labels = curves_of(partition, standardized=True), partition.assignment.labels
    cores = np.bincount(labels[core_of(partition)], minlength=partition.clusters)
    sums = np.bincount(labels + 1, correlations(partition), partition.clusters + 1)[1:]
    return [
        Wording(
            Text("High at {places}", places=spans(center, curves.series)),
            (
                Text(
                    "Highest at {high}, lowest at {low}",
                    high=place_name(curves.series, int(center.argmax())),
                    low=place_name(curves.series, int(center.argmin())),
                ),
                Text("{count:curve|curves} in the core", count=core),
                Text("Mean correlation with its curve {mean:.2f}", mean=total / max(size, 1)),
            ),
        )
        for center, core, total, size in zip(
            curves.centers, cores.tolist(), sums.tolist(), partition.sizes.tolist(), strict=True
        )
    ]


def spans(curve: Floats, series: Series) -> str | Text:
    """Where a curve is high: its highest stretches, in their order."""
    high = curve >= curve.min() + HIGH_FROM * np.ptp(curve)
    runs = np.flatnonzero(np.diff(np.r_[0, high, 0])).reshape(-1, 2).tolist()
    highest = sorted(runs, key=lambda run: -curve[slice(*run)].max())[:MOST_SPANS]
    return joined_with_and([place_name(series, start, stop - 1) for start, stop in sorted(highest)])


def place_name(series: Series, *places: int) -> str:
    """Of one place, or of the stretch between two."""
    if series.labels:
        return " – ".join(series.labels[place] for place in dict.fromkeys(places))
    unit = getattr(series.title, "values", {}).get("unit", "")
    numbers = "–".join(f"{series.positions[place]:g}" for place in dict.fromkeys(places))
    return f"t = {numbers}" if series.title == Text("Time") else f"{numbers} {unit}".strip()
