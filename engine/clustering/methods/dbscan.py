"""DBSCAN, as a hard baseline that leaves noise in no cluster."""

from collections.abc import Iterator

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.messages import InputError, Notice, Text
from ...core.parameters import AUTO
from ...core.progress import Progress
from ..general_options import GENERAL, MOST_CLUSTERS, PositiveNumber, WholeNumber
from ..method import Assignment, Fit, Fitted, Method, Task
from ..neighbors import REFERENCE_ROWS, nearest
from ..rows import Rows

RADIUS_SLACK = 1 + 1e-9  # so that a row exactly one radius away is within it


class DBSCAN(Method):
    """Finds the core rows and their clusters, in a sample if the table is large."""

    name = "dbscan"
    label = Text("DBSCAN (hard)")
    phrase = Text("DBSCAN")
    advice = Text(
        "A baseline to compare with: dense regions of any shape, with noise in no cluster."
    )
    sources = (
        "Ester, M., Kriegel, H.-P., Sander, J. and Xu, X. (1996). A density-based algorithm for "
        "discovering clusters in large spatial databases with noise. Proceedings of KDD 1996, "
        "226–231.",
    )
    weighs_rows = False
    parameters = (
        PositiveNumber(
            "radius",
            Text("Radius"),
            Text(
                "How near a neighbor is, in prepared units. "
                "A larger one gives fewer clusters and less noise."
            ),
            AUTO,
        ),
        WholeNumber(
            "min_rows",
            Text("Rows within the radius"),
            Text("How many rows, itself included, make a row the core of a dense region."),
            AUTO,
            maximum=1000,
            advanced=True,
        ),
    )
    without = tuple(parameter.name for parameter in GENERAL if parameter.name != "seed")
    has_centers = False
    counts_itself = True

    def fit(self, task: Task) -> Fit:
        rows, radius, min_rows = task.rows, task.settings.radius, task.settings.min_rows
        points = rows.sample(REFERENCE_ROWS, task.settings.seed).points()
        if min_rows == AUTO:
            min_rows = min(max(5, 2 * rows.width, len(points) // 250), 20, max(2, len(points) // 5))
        elif len(points) < len(rows):
            min_rows = max(round(min_rows * len(points) / len(rows)), min(min_rows, 3))
        core_distances = nearest(points, points, min_rows, task.progress.part(0, 0.5))[0][:, -1]
        radius = _knee(core_distances) if radius == AUTO else radius
        cores = points[core_distances <= radius * RADIUS_SLACK]
        if not len(cores) or min_rows > len(points):
            message = Text("No row has enough neighbors within this radius. Raise it.")
            raise InputError(message, "radius")
        groups = _connected_components(cores, radius, task.progress.part(0.5, 1))
        if groups.max() >= MOST_CLUSTERS:
            message = Text("This radius gives over {most} clusters. Raise it.", most=MOST_CLUSTERS)
            raise InputError(message, "radius")
        centers = np.array([cores[groups == group].mean(0) for group in range(groups.max() + 1)])
        fit = Fit(centers, 1.0).adding(cores=cores, groups=groups, radius=radius, min_rows=min_rows)
        if (count := len(points)) == len(rows):
            return fit
        message = Text("The dense regions were found in a sample of {count:,} rows.", count=count)
        return fit.adding(Notice("fitted_on_sample", message))

    def assign(self, fit: Fit, rows: Rows, progress: Progress) -> Assignment:
        """A row joins its nearest core row within the radius. The objective counts noise rows."""
        distances, found = nearest(fit.learned["cores"], rows.points(), 1, progress)
        within = distances[:, 0] <= fit.learned["radius"] * RADIUS_SLACK
        labels = np.where(within, fit.learned["groups"][found[:, 0]], -1)
        return Assignment.hard(labels, len(fit.centers), float(np.count_nonzero(~within)))

    def describe(self, fitted: Fitted) -> Iterator[Text]:
        automatic = fitted.settings.radius == AUTO
        knee = Text("taken from the knee of the neighbor distances")
        yield Text(
            "A core row had at least {count} rows within a radius of {radius}, which was {origin}.",
            count=fitted.fit.quoted("min_rows"),
            radius=fitted.fit.quoted("radius"),
            origin=knee if automatic else Text("set by the analyst"),
        )
        yield from (notice.message for notice in fitted.fit.notices)


def _knee(core_distances: Floats) -> float:
    """The knee of the k-distance graph: its point farthest below the chord, without the top 1%."""
    rising = np.sort(core_distances)[: max(int(0.99 * len(core_distances)), 2)]
    below_chord = np.linspace(rising[0], rising[-1], len(rising)) - rising
    half = len(rising) // 2
    return float(rising[half + below_chord[half:].argmax()])


def _connected_components(cores: Floats, radius: float, progress: Progress) -> Ints:
    """Number the groups of core rows that chains of steps within the radius link."""
    groups, count = np.full(len(cores), -1), 0
    while len(unvisited := np.flatnonzero(groups < 0)) and count <= MOST_CLUSTERS:
        frontier, unvisited = unvisited[:1], unvisited[1:]
        while len(frontier):
            groups[frontier] = count
            progress.update(1 - len(unvisited) / len(cores))
            distances = nearest(cores[frontier], cores[unvisited], 1, progress.silent())[0][:, 0]
            reached = distances <= radius * RADIUS_SLACK
            frontier, unvisited = unvisited[reached], unvisited[~reached]
        count += 1
    return groups
