"""DBSCAN, as a hard baseline that leaves noise in no cluster."""

from collections.abc import Iterator

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.messages import InputError, Notice, Text
from ...core.parameters import AUTO, Number
from ...core.progress import Progress
from ..general_options import GENERAL, MOST_CLUSTERS
from ..method import Assignment, Fit, Fitted, Method, Task
from ..neighbors import REFERENCE_ROWS, nearest
from ..rows import Rows

ROUNDING = 1 + 1e-9  # so that a row exactly one radius away is within it


def fit(task: Task) -> Fit:
    """Find the core rows and their clusters, in a sample if the table is large."""
    settings = task.settings
    points = task.rows.sample(REFERENCE_ROWS, settings.seed).points()
    min_rows = settings.min_rows
    if min_rows == AUTO:
        usual = max(5, 2 * task.rows.width, len(points) // 250)
        min_rows = min(usual, 20, max(2, len(points) // 5))
    elif len(points) < len(task.rows):
        min_rows = max(round(min_rows * len(points) / len(task.rows)), min(min_rows, 3))
    core_distances = nearest(points, points, min_rows, task.progress.part(0, 0.5))[0][:, -1]
    radius = _knee(core_distances) if settings.radius == AUTO else settings.radius
    cores = points[core_distances <= radius * ROUNDING] if min_rows <= len(points) else points[:0]
    if not len(cores):
        raise InputError(
            Text("No row has enough neighbors within this radius. Raise it."), "radius"
        )
    groups = _connected_components(cores, radius, task.progress.part(0.5, 1))
    if groups.max() >= MOST_CLUSTERS:
        message = Text("This radius gives over {most} clusters. Raise it.", most=MOST_CLUSTERS)
        raise InputError(message, "radius")
    notices = []
    if len(points) < len(task.rows):
        message = Text(
            "The dense regions were found in a sample of {count:,} rows.", count=len(points)
        )
        notices.append(Notice("fitted_on_sample", message))
    centers = np.array([cores[groups == group].mean(0) for group in range(groups.max() + 1)])
    learned = {"cores": cores, "groups": groups, "radius": radius, "min_rows": min_rows}
    return Fit(centers, 1.0, learned=learned, notices=tuple(notices))


def _knee(core_distances: Floats) -> float:
    """The knee of the k-distance graph: its point farthest below the chord, without the top 1%."""
    rising = np.sort(core_distances)[: max(int(0.99 * len(core_distances)), 2)]
    below_chord = np.linspace(rising[0], rising[-1], len(rising)) - rising
    half = len(rising) // 2
    return float(rising[half + below_chord[half:].argmax()])


def _connected_components(cores: Floats, radius: float, progress: Progress) -> Ints:
    groups, count = np.full(len(cores), -1), 0
    while len(unvisited := np.flatnonzero(groups < 0)) and count <= MOST_CLUSTERS:
        frontier, unvisited = unvisited[:1], unvisited[1:]
        while len(frontier):
            groups[frontier] = count
            progress.update(1 - len(unvisited) / len(cores))
            distances = nearest(cores[frontier], cores[unvisited], 1, progress.silent())[0][:, 0]
            reached = distances <= radius * ROUNDING
            frontier, unvisited = unvisited[reached], unvisited[~reached]
        count += 1
    return groups


def assign_rows(fit: Fit, rows: Rows, progress: Progress) -> Assignment:
    """A row joins its nearest core row within the radius. The objective counts the noise rows."""
    learned, labels = fit.learned, np.empty(len(rows), np.intp)
    for span, part in progress.each(rows.spans):
        distances, found = nearest(learned["cores"], rows.points(span), 1, part)
        within = distances[:, 0] <= learned["radius"] * ROUNDING
        labels[span] = np.where(within, learned["groups"][found[:, 0]], -1)
    memberships = (labels == np.arange(len(fit.centers))[:, None]).astype(float).T
    return Assignment(memberships, labels, float(np.count_nonzero(labels < 0)))


def describe(fitted: Fitted) -> Iterator[Text]:
    automatic = fitted.settings.radius == AUTO
    knee = Text("taken from the knee of the neighbor distances")
    yield Text(
        "A core row had at least {count} rows within a radius of {radius}, which was {origin}.",
        count=fitted.fit.quoted("min_rows"),
        radius=fitted.fit.quoted("radius"),
        origin=knee if automatic else Text("set by the analyst"),
    )
    yield from (n.message for n in fitted.fit.notices if n.code == "fitted_on_sample")


DBSCAN = Method(
    name="dbscan",
    label=Text("DBSCAN (hard)"),
    phrase=Text("DBSCAN"),
    advice=Text(
        "A baseline to compare with: dense regions of any shape, with noise in no cluster."
    ),
    sources=(
        "Ester, M., Kriegel, H.-P., Sander, J. and Xu, X. (1996). A density-based algorithm for "
        "discovering clusters in large spatial databases with noise. Proceedings of KDD 1996, "
        "226–231.",
    ),
    fit=fit,
    assign=assign_rows,
    describe=describe,
    weighs_rows=False,
    parameters=(
        Number(
            "radius",
            Text("Radius"),
            Text(
                "How near a neighbor is, in prepared units. "
                "A larger one gives fewer clusters and less noise."
            ),
            AUTO,
            minimum=0,
            above=True,
        ),
        Number(
            "min_rows",
            Text("Rows within the radius"),
            Text("How many rows, itself included, make a row the core of a dense region."),
            AUTO,
            whole=True,
            minimum=1,
            maximum=1000,
            advanced=True,
        ),
    ),
    without=tuple(parameter.name for parameter in GENERAL if parameter.name != "seed"),
    has_centers=False,
)
