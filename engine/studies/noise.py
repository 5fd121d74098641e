"""How well methods keep their clusters when random rows are added."""

from collections.abc import Sequence

import numpy as np

from ..analysis.agreement import relabeled
from ..analysis.sampling import core_sample, refit, rows_for
from ..clustering.method_options import NAMED_METHOD
from ..clustering.methods import METHODS
from ..clustering.partition import Partition
from ..core.arrays import Floats, Ints
from ..core.frozen import Frozen
from ..core.messages import InputError, Text, failure_message
from ..core.progress import UNWATCHED, Progress
from ..core.threads import one_blas_thread

LEVELS = (0.0, 0.1, 0.2, 0.3, 0.4)
REPEATS = 5
QUICK = {"restarts": 1, "tol": 1e-3}  # only labels count, and the repeats even out a poor start
RIVALS = ("fcm", "kfcm", "hfcm")
BOX = 3  # the noise fills the data's bounding box, made this many times as wide
SAMPLE_ROWS = 2000


class NoiseTest(Frozen, eq=False):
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
    """Those that are tested unless the user picks others."""
    return tuple(dict.fromkeys((partition.method.name, *RIVALS)))


@one_blas_thread()
def noise_test(
    partition: Partition, methods: Sequence[str], progress: Progress = UNWATCHED
) -> NoiseTest:
    """Noise is added to the prepared rows, and every method meets the same noise."""
    methods = tuple(map(NAMED_METHOD.parse, methods))
    prepared = partition.prepared
    size = max(rows_for(prepared.x.shape[1], SAMPLE_ROWS), 30 * partition.clusters)
    sample = core_sample(prepared, size)
    column = partition.table.label
    classes = None if column is None else column.categories[1][prepared.rows[sample]]
    if classes is not None and classes.max() < 0:
        classes = None
    errors, failures = np.full((len(methods), len(LEVELS)), np.nan), []
    for place, part in progress.each(range(len(methods))):
        try:
            errors[place] = _curve(partition, methods[place], sample, classes, part)
        except (InputError, MemoryError) as error:
            label = METHODS[methods[place]].label
            failures.append(Text("{subject}: {text}", subject=label, text=failure_message(error)))
    sampled = len(sample) == size < len(prepared.rows)
    labeled = classes is not None
    return NoiseTest(
        methods, LEVELS, errors, labeled, REPEATS, len(sample), sampled, tuple(failures)
    )


def _curve(
    partition: Partition, method: str, sample: Ints, classes: Ints | None, progress: Progress
) -> list[float]:
    real = partition.prepared.subset(sample)
    middle, reach = (real.x.max(0) + real.x.min(0)) / 2, BOX * np.ptp(real.x, axis=0) / 2
    rng = np.random.default_rng(partition.settings.seed)

    def labels_with(level: float) -> Ints:
        count = round(level * len(sample))
        x = np.vstack([real.x, middle + reach * rng.uniform(-1, 1, (count, len(middle)))])
        weights = real.weights
        if weights is not None:
            weights = np.append(weights, np.full(count, weights.mean()))
        clusters = max(partition.clusters, 2)
        noisy = refit(
            partition, x, weights, progress.silent(), method=method, clusters=clusters, **QUICK
        )
        return noisy[: len(sample)]

    clean = labels_with(0)
    judged = slice(None) if classes is None else classes >= 0
    truth = (clean if classes is None else classes)[judged]

    def error(labels: Ints) -> float:
        return float(np.mean(relabeled(labels[judged], truth) != truth))

    trials = progress.each(np.repeat(LEVELS[1:], REPEATS).tolist())
    errors = [error(labels_with(level)) for level, _ in trials]
    return [error(clean), *np.reshape(errors, (-1, REPEATS)).mean(1)]
