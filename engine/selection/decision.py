"""From the search's best answer to a fit of all rows, with its reasons and the other answers."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np
from msgspec.structs import replace

from ..analysis.agreement import adjusted_rand
from ..clustering.partition import Partition
from ..core.frozen import FrozenDict
from ..core.messages import Text
from ..core.parameters import AUTO, Settings
from ..core.progress import Progress
from ..core.statistics import leading_axes
from ..options import configure, plain_options
from .answer import Alternative, Answer, Decision, LazyAlternatives
from .search import MOST_TRIALS, Search, aim_of

DIFFERENT_BELOW = 0.8  # ARI
AIMS = {"groups": Text("Natural groups"), "classes": Text("Useful classes")}
SIDES = {-1: Text("Coarser"), 1: Text("Finer"), 0: Text("Another view")}
MOST_ALTERNATIVES = 3


def decide(asked: Settings, search: Search, progress: Progress) -> tuple[Partition, Decision]:
    """Fit the best answer to all rows, and record why it was chosen."""
    partition = search.final_fit(progress)
    fitted = replace(search.best, labels=partition.labels[search.best.rows])
    others = (
        LazyAlternatives(partial(_alternatives, search, fitted)) if asked.method == AUTO else ()
    )
    reasons = (*search.best.reasons, *_count_reasons(search))
    decision = Decision(asked, reasons, others, search.aim)
    sought_both = asked.method == AUTO and search.other_aim
    if sought_both and (search.aim == "classes" or not search.is_natural):
        decision = replace(decision, grade=search.grade, structure=search.grading.structure)
    return partition, decision


def _count_reasons(search: Search) -> Iterator[Text]:
    if search.aim == "classes" and aim_of(search.asked) == AUTO:
        yield Text("No natural groups stand clearly apart, so useful classes were made.")
    yield search.best.why_best


def _alternatives(search: Search, best: Answer, progress: Progress) -> Iterator[Alternative]:
    """The best of the other aim; then the best with fewer clusters, with more, and with as many."""
    search.progress, other = progress.silent(), search.other_aim
    wanted = [(AIMS[other], search.answers(other)[:1])] if other else []
    for side, title in SIDES.items():
        rivals = search.answers(search.aim)
        wanted.append((title, [a for a in rivals if np.sign(a.clusters - best.clusters) == side]))
    shown = [best]

    def is_new(answer: Answer) -> bool:
        return all(_agreement(answer, seen) < DIFFERENT_BELOW for seen in shown)

    for title, answers in wanted:
        if len(shown) > MOST_ALTERNATIVES:
            return
        fits = (_as_fitted(search, answer) for answer in answers if is_new(answer))
        if answer := next(filter(is_new, islice(fits, MOST_TRIALS)), None):
            shown.append(answer)
            yield _alternative(search, answer, title)


def _as_fitted(search: Search, answer: Answer) -> Answer:
    """The answer with the labels of its real fit, which can end elsewhere than the quick one."""
    labels = search.trial(answer).labels[answer.rows]
    fitted = labels >= 0
    return replace(answer, rows=answer.rows[fitted], labels=labels[fitted], x=answer.x[fitted])


def _agreement(one: Answer, other: Answer) -> float:
    """The adjusted Rand index of two answers, on the rows that both have."""
    _, in_one, in_other = np.intersect1d(one.rows, other.rows, True, return_indices=True)
    return adjusted_rand(one.labels[in_one], other.labels[in_other])


def _alternative(search: Search, answer: Answer, title: Text) -> Alternative:
    """Record an answer, with its clusters numbered by size and its rows projected on a plane."""
    points = answer.x - answer.x.mean(0)
    points = np.pad(points @ leading_axes(points, 2)[1], ((0, 0), (0, 1)))[:, :2]
    numbers = np.argsort(np.argsort(-np.bincount(answer.labels), kind="stable"))
    options = FrozenDict(plain_options(configure(search.settings_for(answer), aim=answer.aim)))
    reason = Text("The rows can also be seen as {groups}.", groups=answer.summary)
    reasons, order = (*answer.reasons, reason), answer.rows.argsort()
    labels = numbers[answer.labels[order]]
    return Alternative(title, options, reasons, answer.rows[order], labels, points[order])
