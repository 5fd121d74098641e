"""How well methods keep their clusters when random rows are added."""

from collections.abc import Sequence

import numpy as np

from ..analysis.agreement import relabeled
from ..analysis.sampling import inlier_sample, refit, rows_for
from ..clustering.method_options import NAMED_METHOD
from ..clustering.methods import METHODS
from ..clustering.partition import Partition
from ..core.arrays import Floats, Ints
from ..core.frozen import Frozen
from ..core.messages import InputError, Text, failure_message
from ..core.progress import UNWATCHED, Progress
from ..core.threads import one_blas_thread
from ..preparation.prepared import Prepared

LEVELS = (0.0, 0.1, 0.2, 0.3, 0.4)
REPEATS = 5
QUICK = {"restarts": 1, "tol": 1e-3}  # only labels count, and the repeats even out a poor start
RIVALS = ("fcm", "kfcm", "hfcm")
BOX = 3  # the noise fills the data's bounding box, made this many times as wide
TESTED_ROWS = 2000  # of a larger table, a sample is tested


class NoiseTest(Frozen, eq=False):
    """Each method's error rate at each level of noise."""

    methods: tuple[str, ...]
    levels: tuple[float, ...]  # noise rows, as a share of the real rows
    errors: Floats  # methods × levels: the mean share of real rows that go wrong; NaN on failure
    labeled: bool  # whether "wrong" is by the label column, or else by the fit without noise
    repeats: int
    rows: int
    sampled: bool
    failures: tuple[Text, ...] = ()

    @property
    def titles(self) -> list[Text]:
        return [METHODS[name].label for name in self.methods]

    @property
    def measure(self) -> Text:
        return Text("Rows misassigned") if self.labeled else Text("Rows that change cluster")


def usual_methods(partition: Partition) -> tuple[str, ...]:
    """The methods that are tested unless the user picks others."""
    return tuple(dict.fromkeys((partition.method.name, *RIVALS)))


@one_blas_thread()
def noise_test(
    partition: Partition, methods: Sequence[str], progress: Progress = UNWATCHED
) -> NoiseTest:
    """Add uniform noise to the prepared rows, the same for every method, and fit again."""
    methods, prepared = tuple(map(NAMED_METHOD.parse, methods)), partition.prepared
    size = max(rows_for(prepared.x.shape[1], TESTED_ROWS), 30 * partition.clusters)
    sample, column = inlier_sample(prepared, size), partition.table.label
    real, sampled = prepared.subset(sample), len(sample) == size < len(prepared.rows)
    classes = np.full(len(sample), -1) if column is None else column.categories[1][real.rows]
    errors, failures = np.full((len(methods), len(LEVELS)), np.nan), tuple[Text, ...]()
    for (place, method), part in progress.each(list(enumerate(methods))):
        try:
            errors[place] = _error_rates(partition, method, real, classes, part)
        except (InputError, MemoryError) as error:
            label, why = METHODS[method].label, failure_message(error)
            failures += (Text("{subject}: {text}", subject=label, text=why),)
    labeled = bool(classes.max() >= 0)
    return NoiseTest(methods, LEVELS, errors, labeled, REPEATS, len(sample), sampled, failures)


def _error_rates(
    partition: Partition, method: str, real: Prepared, classes: Ints, progress: Progress
) -> list[float]:
    """At each level, the share of `real` rows that leave their class, or else their cluster."""
    middle, half_width = (real.x.max(0) + real.x.min(0)) / 2, BOX * np.ptp(real.x, axis=0) / 2
    rng = np.random.default_rng(partition.settings.seed)
    changes = {"method": method, "clusters": max(partition.clusters, 2), **QUICK}

    def labels_with(level: float) -> Ints:
        count, weights = round(level * len(real.x)), real.weights
        x = np.vstack([real.x, middle + half_width * rng.uniform(-1, 1, (count, len(middle)))])
        if weights is not None:
            weights = np.append(weights, np.full(count, weights.mean()))
        return refit(partition, x, weights, progress.silent(), **changes)[: len(real.x)]

    clean, known = labels_with(0), classes >= 0
    judged, truth = (known, classes[known]) if known.any() else (~known, clean)
    noisy = (labels_with(level) for level, _ in progress.each(sorted(LEVELS[1:] * REPEATS)))
    errors = [np.mean(relabeled(labels[judged], truth) != truth) for labels in (clean, *noisy)]
    return [errors[0], *np.reshape(errors[1:], (-1, REPEATS)).mean(1)]
