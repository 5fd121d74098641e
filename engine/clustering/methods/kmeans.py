"""K-means, as a hard baseline."""

from msgspec.structs import replace

from ...core.messages import Text
from ..method import Fit, Method, Task
from ..rules import Hard, Rule


class KMeans(Method):
    """Lloyd's algorithm: the loop with a hard rule."""

    name = "kmeans"
    label = Text("K-means (hard)")
    phrase = Text("k-means")
    advice = Text("A baseline to compare with: each row belongs wholly to its nearest center.")
    sources = (
        "Lloyd, S. P. (1982). Least squares quantization in PCM. "
        "IEEE Transactions on Information Theory 28(2), 129–137.",
    )
    without = ("fuzzifier",)

    def fit(self, task: Task) -> Fit:
        task = replace(task, rows=task.rows.sorted_if_few())
        return Fit.of(task.finish(task.try_starts(Hard())[0], Hard()), 1.0)

    def rule(self, fit: Fit) -> Rule:
        return Hard()
