"""Canopy counts the clusters, Gaussian kernel FCM fits them, and neighbors correct the edges."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from ...core.arrays import sample_indices
from ...core.formats import format_number
from ...core.messages import InputError, Text
from ...core.parameters import Settings
from ...core.progress import Progress
from ..general_options import WholeNumber
from ..method import Assignment, Fitted, Task
from ..neighbors import REFERENCE_ROWS, nearest
from ..rows import Rows
from .canopy import MCCALLUM, RUNS, THRESHOLDS, run_canopies, typed_thresholds
from .kfcm import WIDTH, ZHANG_CHEN, KernelFCM

CERTAIN_RATIO = 4  # of the two highest memberships; in a large table, such a row is not checked


class CanopyKernelFCM(KernelFCM):
    """Gaussian kernel FCM, with a count before it and a vote of the neighbors after it."""

    name = "ckfcm"
    label = Text("Canopy kernel FCM (C-KFCM)")
    phrase = Text("Canopy kernel fuzzy c-means")
    advice = Text(
        "Finds the number of clusters by itself, and lets neighbors correct rows at the edges."
    )
    parameters = (
        *THRESHOLDS,
        WIDTH,
        WholeNumber(
            "neighbors",
            Text("Neighbors that vote"),
            Text("A row is corrected when most of these are in another cluster. 0 corrects none."),
            10,
            minimum=0,
            maximum=100,
            advanced=True,
        ),
    )
    sources = (MCCALLUM, ZHANG_CHEN)
    counts_itself = True

    def count_clusters(self, rows: Rows, settings: Settings, progress: Progress) -> int:
        if (count := int(run_canopies(rows, settings, progress)[2] + 0.5)) < 2:
            raise InputError(Text("This threshold gives a single cluster. Lower it."), "tight")
        return count

    def correct(self, assignment: Assignment, task: Task) -> Assignment:
        """Give a row its neighbors' mean memberships if most of them are in another cluster."""
        rows, labels, memberships = task.rows, assignment.labels, assignment.memberships
        reference = sample_indices(len(rows), REFERENCE_ROWS, task.settings.seed)
        count = min(task.settings.neighbors, len(reference) - 1)
        # The rows of a cluster too small to win the vote would all be corrected away.
        eligible = np.bincount(labels[reference], minlength=task.clusters)[labels] > count
        if len(reference) < len(rows):  # to save time, pass over rows deep in their cluster
            second, first = np.partition(memberships, -2, axis=1)[:, -2:].T
            eligible &= first < CERTAIN_RATIO * second
        corrected, revised = np.zeros(len(rows), bool), memberships.copy(order="K")
        points = rows.points(reference)
        for span, part in task.progress.each(rows.spans if count else []):
            queries = span.start + np.flatnonzero(eligible[span])
            found = reference[nearest(points, rows.points(queries), count + 1, part)[1]]
            self_last = np.argsort(found == queries[:, None], axis=1, kind="stable")
            neighbors = np.take_along_axis(found, self_last[:, :count], 1)
            outvoted = (labels[neighbors] != labels[queries, None]).sum(1) > count / 2
            corrected[queries[outvoted]] = True
            revised[queries[outvoted]] = memberships[neighbors[outvoted]].mean(1)
        labels = labels.copy()
        labels[corrected] = revised[corrected].argmax(1)
        return replace(assignment, memberships=revised, labels=labels, corrected=corrected)

    def describe_count(self, settings: Settings) -> Text:
        if typed := typed_thresholds(settings):
            return Text(
                "The number of clusters was the rounded mean of {runs} Canopy runs with the "
                "threshold T₂ = {tight}.",
                runs=RUNS,
                tight=format_number(typed[0]),
            )
        return Text(
            "The number of clusters came from Canopy runs over a range of thresholds, judged by "
            "the Calinski-Harabasz index or, for groups that are not round, by their connectivity."
        )

    def describe(self, fitted: Fitted) -> Iterator[Text]:
        yield from super().describe(fitted)
        if fitted.settings.neighbors and (corrected := fitted.assignment.corrected) is not None:
            yield Text(
                "After the fit, a row took the mean memberships of its {neighbors} nearest "
                "neighbors when most of them were in another cluster; this changed "
                "{count:row|rows}.",
                neighbors=fitted.settings.neighbors,
                count=int(corrected.sum()),
            )
