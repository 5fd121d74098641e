"""Fuzzy c-means on the eigenvectors of a neighbor graph."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from msgspec.structs import replace

from ...core.arrays import sample_indices
from ...core.messages import Text
from ...core.progress import Progress
from ...core.statistics import unit_length
from ..general_options import WholeNumber
from ..initial import FEW_CLUSTERS, InitialPartitions
from ..method import Assignment, Fit, Fitted, Proposals, SearchedMethod, Task
from ..neighbors import nearest
from ..rows import Rows
from ..spectrum import USUAL_LINKS, eigenvectors, neighbor_graph
from ..subsample import MAP_AXES
from .fcm import fit_fcm

LANDMARKS = 2000  # the most rows in the graph
PLACING_NEIGHBORS = 10
THIN_LINKS = 6


class GraphFCM(SearchedMethod):
    """Spectral clustering of some landmark rows, by which all other rows are then placed."""

    name = "graph"
    label = Text("Graph FCM")
    phrase = Text("fuzzy c-means on a spectral embedding")
    advice = Text("For rings, spirals and chains: it follows each row's nearest neighbors.")
    sources = (
        "Ng, A. Y., Jordan, M. I. and Weiss, Y. (2001). On spectral clustering: analysis and an "
        "algorithm. Advances in Neural Information Processing Systems 14.",
        "Zelnik-Manor, L. and Perona, P. (2004). Self-tuning spectral clustering. Advances in "
        "Neural Information Processing Systems 17.",
    )
    weighs_rows = False
    parameters = (
        WholeNumber(
            "links",
            Text("Links per row"),
            Text("How many neighbors each row is linked to. Fewer follow thinner shapes."),
            USUAL_LINKS,
            minimum=2,
            maximum=100,
            advanced=True,
        ),
    )
    without = ("balance", "start_centers")
    has_centers = False
    penalty = 0.05

    def fit(self, task: Task) -> Fit:
        source = task.rows if len(task.rows) <= 10 * LANDMARKS else task.sample
        distinct = np.unique(source.points(), axis=0)
        landmarks = distinct[sample_indices(len(distinct), LANDMARKS, task.settings.seed)]
        links = neighbor_graph(landmarks, task.settings.links, task.progress.part(0, 0.3))
        positions = unit_length(eigenvectors(links, task.clusters, task.progress.part(0.3, 0.8)))
        plain = fit_fcm(replace(task.during(0.8, 1), rows=Rows.of(positions)))
        return plain.adding(landmarks=landmarks, positions=positions)

    def assign(self, fit: Fit, rows: Rows, progress: Progress) -> Assignment:
        """Each row is placed at a weighted mean of its nearest landmarks' positions."""
        landmarks, positions = fit.learned["landmarks"], fit.learned["positions"]
        placed = np.zeros((len(rows), positions.shape[1]))
        for span, part in progress.each(rows.spans):
            distances, found = nearest(landmarks, rows.points(span), PLACING_NEIGHBORS + 1, part)
            # Weights fade to nothing at the next landmark, so that ties do not matter, and are all
            # but infinite for a row that is itself a landmark.
            weights = np.square(1 / (distances / distances[:, -1:] + 1e-30) - 1) + 1e-12
            for weight, landmark in zip(weights.T / weights.sum(1), found.T, strict=True):
                placed[span] += weight[:, None] * positions[landmark]
        return super().assign(fit, Rows.of(placed, rows.weights), progress.silent())

    def describe(self, fitted: Fitted) -> Iterator[Text]:
        yield Text(
            "A graph linked each of {count:,} distinct rows to its {links} nearest neighbors, with "
            "locally scaled Gaussian weights, and fuzzy c-means was run on the lowest {clusters} "
            "eigenvectors of its normalized Laplacian, with each row scaled to length 1.",
            count=(landmarks := len(fitted.fit.learned["landmarks"])),
            links=fitted.settings.links,
            clusters=len(fitted.fit.centers),
        )
        if landmarks < len(fitted.prepared.rows):
            yield Text("The other rows were placed by their nearest rows in the graph.")

    def propose(self, initial: InitialPartitions, counts: list[int], thorough: bool) -> Proposals:
        """Among many features a graph seldom beats a mixture, so a quick search omits it."""
        if thorough and (counts := [count for count in counts if count <= FEW_CLUSTERS]):
            is_map = initial.subsample.points.shape[1] <= MAP_AXES
            for options in [{}, {"links": THIN_LINKS}] if is_map else [{}]:
                for count, labels in zip(counts, initial.graph(counts, **options), strict=True):
                    yield {**options, "clusters": count}, labels

    def describe_groups(self, options: Mapping[str, Any]) -> Text:
        count = options["clusters"]
        return Text("{count} groups that follow chains of near neighbors", count=count)
