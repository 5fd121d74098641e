"""K-means, as a hard baseline."""

from msgspec.structs import replace

from ...core.messages import Text
from ...core.progress import Progress
from ..geometry import Euclidean
from ..method import Assignment, Fit, Method, Task, assign
from ..rows import Rows
from ..rules import Hard


def fit(task: Task) -> Fit:
    task = replace(task, rows=task.rows.sorted_if_few())
    return Fit.of(task.finish(task.try_starts(Hard())[0], Hard()), 1.0)


def assign_rows(fit: Fit, rows: Rows, progress: Progress) -> Assignment:
    return assign(rows, Euclidean(fit.centers), Hard(), progress)


KMEANS = Method(
    name="kmeans",
    label=Text("K-means (hard)"),
    phrase=Text("k-means"),
    advice=Text("A baseline to compare with: each row belongs wholly to its nearest center."),
    sources=(
        "Lloyd, S. P. (1982). Least squares quantization in PCM. "
        "IEEE Transactions on Information Theory 28(2), 129–137.",
    ),
    fit=fit,
    assign=assign_rows,
    without=("fuzzifier",),
)
