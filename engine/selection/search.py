"""The search for all that the settings leave open: natural groups, or else useful classes."""

from functools import cached_property
from itertools import takewhile
from typing import Any

from msgspec import field
from msgspec.structs import replace

from ..analysis.agreement import adjusted_rand
from ..analysis.grade import Grade, Grading
from ..analysis.repeats import FEWEST_SITES, repeated_column
from ..analysis.sampling import rows_for
from ..clustering.method_options import settings_in_use
from ..clustering.methods import METHODS
from ..clustering.partition import Partition, distinct_rows, require_distinct_rows
from ..core.frozen import Frozen
from ..core.messages import InputError, Text
from ..core.parameters import AUTO, Settings
from ..core.progress import UNWATCHED, Progress
from ..options import changed, configure
from ..plugins import has_trait
from ..preparation.pipeline import PREPARATION
from .answer import Answer
from .candidate import Baseline, evaluate
from .classes import classes_of, means_classes
from .groups import as_answers, eligible, ignored_options, leaves_more_open, vote_on_groups
from .proposals import Proposal
from .trials import TOLERANCE
from .vote import Vote

TRIAL_ROWS, MOST_TRIALS = 2000, 3
SAME_FROM = 0.5  # ARI; on overlapping groups, two starts of one method can differ that much


class Search(Frozen, eq=False):
    """Each aim is pursued when its answers are first asked for."""

    baseline: Baseline  # with the rows that are set aside written into its settings
    outliers: tuple[int, ...]  # the source's numbers of those that were set aside unasked
    counts: range | None  # of clusters, if they are typed or bounded
    progress: Progress
    _trials: dict[Proposal, Partition] = field(default_factory=dict)
    _preparations: list[Baseline] = field(default_factory=list)

    @cached_property
    def vote(self) -> Vote:
        return vote_on_groups(self.baseline, self.counts, self._next_part())

    @cached_property
    def proposals(self) -> list[Proposal]:
        ranked = eligible(self.vote, self.baseline.settings, self.counts)
        unreached = list(takewhile(self._is_unreachable, ranked[:MOST_TRIALS]))
        return ranked[len(unreached) :] or ranked

    @cached_property
    def groups(self) -> list[Answer]:
        return list(as_answers(self.proposals))

    @cached_property
    def classes(self) -> list[Answer]:
        return classes_of(self.baseline, self.counts, self._next_part())

    @cached_property
    def grading(self) -> Grading:
        """Of the best groups."""
        best = self.proposals[0]
        if self.baseline.settings.method != AUTO:  # then the proposal only gives the count
            labels = best.labels[best.view.shuffled.argsort()]
            return Grading.of(best.view.prepared, labels, self.progress)
        trial = self._trial(best)
        some = trial.prepared.core
        return Grading.of(some, trial.labels[some.rows], self.progress)

    @property
    def is_natural(self) -> bool:
        """Whether the best groups are clear; or fair, found in other ways too, and more than the
        repeated rows of a few sites or regions each."""
        prepared, best = self.baseline.prepared, self.proposals[0]
        sites = repeated_column(prepared.table, prepared.rows)
        enough = not sites or len(sites.categories[0]) >= FEWEST_SITES * best.clusters
        credible = enough and self.vote.is_supported(best)
        return self.grading.is_natural and (credible or self.grading.grade == "clear")

    @property
    def grade(self) -> Grade:
        grade = self.grading.grade
        return grade if self.is_natural or grade == "none" else "weak"

    @property
    def allows_classes(self) -> bool:
        """Not if the options that were typed are those of another method than fuzzy c-means."""
        return not ignored_options(self.baseline.settings, {"method": "fcm"})

    @cached_property
    def aim(self) -> str:
        if (aim := aim_of(self.baseline.settings)) != AUTO:
            return aim
        return "groups" if self.is_natural or not self.allows_classes else "classes"

    @property
    def other_aim(self) -> str | None:
        """None where the settings bar it."""
        if has_trait(self.baseline.settings, "scored") or not self.allows_classes:
            return None
        return "classes" if self.aim == "groups" else "groups"

    def answers(self, aim: str) -> list[Answer]:
        """The best first."""
        return self.groups if aim == "groups" else self.classes

    @property
    def best(self) -> Answer:
        return self.answers(self.aim)[0]

    def settings_for(self, answer: Answer) -> Settings:
        """With a named method and nothing left open. What was typed stays."""
        asked, changes = self.baseline.settings, {"covariance": "own", **answer.changes}
        typed = changed(asked) if asked.method == AUTO else asked
        kept = {name for name in typed if asked[name] != AUTO} - {"column_transform"}
        return configure(
            asked, missing=asked.missing, **{name: changes[name] for name in changes.keys() - kept}
        )

    @cached_property
    def chosen(self) -> Baseline:
        """The table as the best answer prepares it."""
        return self._prepared_for(self.best)

    def _trial(self, proposal: Proposal) -> Partition:
        """A real fit, to enough rows that a small group shows its valley."""
        if proposal not in self._trials:
            whole = self._prepared_for(next(as_answers([proposal])))
            some = whole.sample(
                max(rows_for(whole.prepared.x.shape[1], TRIAL_ROWS), len(proposal.labels))
            )
            changes: dict[str, Any] = {"tol": TOLERANCE, "max_iter": None, "stop": None}
            self._trials[proposal] = evaluate(some, self.progress.silent(), **changes).partition
        return self._trials[proposal]

    def _is_unreachable(self, proposal: Proposal) -> bool:
        """Whether the real fit ends elsewhere, as fuzzy c-means does to split a large group."""
        if self.baseline.settings.method != AUTO:
            return False
        labels = self._trial(proposal).labels[proposal.view.rows]
        return adjusted_rand(labels[labels >= 0], proposal.labels[labels >= 0]) < SAME_FROM

    def _prepared_for(self, answer: Answer) -> Baseline:
        """Each preparation is made once."""
        wanted = self.settings_for(answer)
        known = (each for each in self._preparations if wanted.agree(each.settings, PREPARATION))
        self._preparations.append(next(known, self.baseline).changed(self.progress, **wanted))
        return self._preparations[-1]

    def _next_part(self) -> Progress:
        begun = {"vote", "classes"} & vars(self).keys()
        return self.progress.part(0.6, 1) if begun else self.progress.part(0, 0.6)


def aim_of(settings: Settings) -> str:
    """As far as the settings alone tell it."""
    return "classes" if settings.aim == AUTO and means_classes(settings) else settings.aim


def needs_count(settings: Settings) -> bool:
    """Whether the number of clusters has to come from the search."""
    used, method = settings_in_use(settings), METHODS.get(settings.method)
    counts_itself = method and method.counts_itself
    return used.clusters == AUTO and used.start_centers is None and not counts_itself


def needs_search(settings: Settings) -> bool:
    return needs_count(settings) or leaves_more_open(settings)


def search(
    baseline: Baseline,
    progress: Progress = UNWATCHED,
    counts: range | None = None,
    both_aims: bool = False,
) -> Search:
    """`counts` bounds the number of clusters, and overrules a typed one."""
    if counts is not None:
        baseline = baseline.changed(clusters=None, start_centers=None)
        if distinct_rows(baseline.core.x, counts[0]) < counts[0]:
            message = Text("There are too few distinct rows for that many clusters.")
            raise InputError(message, "clusters")
    settings, aside = baseline.settings, baseline.prepared.row_numbers(baseline.prepared.aside)
    if typed := _typed_count(settings):
        counts = range(typed, typed + 1)
    require_distinct_rows(baseline.core.x, counts[0] if counts else 2)
    outliers = tuple(number for number in aside if number not in settings.set_aside)
    baseline = replace(baseline, settings=configure(settings, set_aside=aside))
    found = Search(baseline, outliers, counts, progress)
    found.answers(found.aim)
    if both_aims and found.other_aim:
        found.answers(found.other_aim)
    return found


def _typed_count(settings: Settings) -> int | None:
    used = settings_in_use(settings)
    if used.clusters != AUTO:
        return int(used.clusters)
    return None if used.start_centers is None else max(len(used.start_centers), 2)
