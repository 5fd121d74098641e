"""The search for all that the settings leave open: natural groups, or else useful classes."""

from functools import cached_property
from itertools import takewhile

from msgspec.structs import replace

from ..analysis.agreement import adjusted_rand
from ..analysis.grade import Grade, Grading, grade_partition
from ..analysis.repeated_sites import FEWEST_SITES, repeated_column
from ..analysis.sampling import rows_for
from ..clustering.method_options import settings_in_use
from ..clustering.methods import METHODS
from ..clustering.partition import Partition, distinct_rows, fit_partition, require_distinct_rows
from ..core.messages import InputError, Text
from ..core.parameters import AUTO, Settings
from ..core.progress import UNWATCHED, Progress
from ..options import changed, configure
from ..plugins import has_purpose
from ..preparation.pipeline import PREPARATION
from .answer import Answer
from .candidate import Baseline, evaluate
from .classes import classes_of, means_classes
from .consensus import Consensus, Proposal
from .groups import allows_classes, as_answer, consensus_on_groups, eligible, leaves_more_open
from .quick_fits import TOLERANCE

TRIAL_ROWS = {"groups": 2000, "classes": 10_000}  # enough for a small group to show
MOST_TRIALS = 3
SAME_FROM = 0.5  # ARI; on overlapping groups, two starts of one method can differ that much


class Search:
    """The answers for one table. Each aim is pursued when its answers are first asked for.

    Answers come from quick fits. The winner gets a *trial*: a real fit, to a sample if need be.
    """

    def __init__(
        self, baseline: Baseline, progress: Progress = UNWATCHED, counts: range | None = None
    ) -> None:
        """`counts` bounds the number of clusters, and overrules a typed one."""
        if counts is not None:
            baseline = baseline.changed(clusters=None, start_centers=None)
            if distinct_rows(baseline.inliers.x, counts[0]) < counts[0]:
                message = Text("There are too few distinct rows for that many clusters.")
                raise InputError(message, "clusters")
        settings, aside = baseline.settings, baseline.prepared.row_numbers(baseline.prepared.aside)
        typed = _typed_count(settings)
        self.counts = range(typed, typed + 1) if typed else counts
        require_distinct_rows(baseline.inliers.x, self.counts[0] if self.counts else 2)
        # The source's numbers of the rows that were set aside unasked.
        self.outliers = tuple(number for number in aside if number not in settings.set_aside)
        self.asked = configure(settings, set_aside=aside)
        self.baseline, self.progress = replace(baseline, settings=self.asked), progress
        self._trials: dict[str, Partition] = {}
        self._preparations: list[Baseline] = []

    @cached_property
    def aim(self) -> str:
        """The aim that is followed: "groups" or "classes"."""
        if (aim := aim_of(self.asked)) != AUTO:
            return aim
        return "groups" if self.is_natural or not allows_classes(self.asked) else "classes"

    @property
    def other_aim(self) -> str | None:
        """The aim that is not followed, unless the settings bar it."""
        if has_purpose(self.asked, "scored") or not allows_classes(self.asked):
            return None
        return "classes" if self.aim == "groups" else "groups"

    def answers(self, aim: str) -> list[Answer]:
        """All answers of an aim, the best first."""
        return self._groups if aim == "groups" else self._classes

    @property
    def best(self) -> Answer:
        return self.answers(self.aim)[0]

    def run(self) -> "Search":
        """Find the best answer now, while the search's progress is shown."""
        self.answers(self.aim)
        self.progress = self.progress.silent()
        return self

    @cached_property
    def consensus(self) -> Consensus:
        return consensus_on_groups(self.baseline, self.counts, self._next_stage())

    @cached_property
    def grading(self) -> Grading:
        """How clearly the best natural groups stand apart."""
        best = self._proposals[0]
        if self.asked.method == AUTO:
            return grade_partition(self.trial(as_answer(best)), self.progress)
        labels = best.labels[best.view.shuffled.argsort()]  # a named method takes only their count
        return Grading.of(best.view.prepared, labels, self.progress)

    @cached_property
    def is_natural(self) -> bool:
        """Whether the best groups are clear, or else fair and credible.

        Credible groups were found in other ways too, and each is more than a few sites' repeats.
        """
        prepared, best = self.baseline.prepared, self._proposals[0]
        sites = repeated_column(prepared.table, prepared.rows)
        enough = not sites or len(sites.categories[0]) >= FEWEST_SITES * best.options["clusters"]
        credible = enough and self.consensus.is_supported(best)
        return self.grading.is_natural and (credible or self.grading.grade == "clear")

    @property
    def grade(self) -> Grade:
        grade = self.grading.grade
        return grade if self.is_natural or grade == "none" else "weak"

    def settings_for(self, answer: Answer) -> Settings:
        """The settings that give an answer: a named method and nothing open. Typed ones stay."""
        asked, changes = self.asked, {"covariance": "own", **answer.changes}
        typed = changed(asked) if asked.method == AUTO else asked
        kept = {name for name in typed if asked[name] != AUTO} - {"column_transform"}
        chosen = {name: changes[name] for name in changes.keys() - kept}
        return configure(asked, missing=asked.missing, **chosen)

    def prepared_for(self, answer: Answer) -> Baseline:
        """The whole table as an answer prepares it. Each preparation is made once."""
        wanted = self.settings_for(answer)
        known = (each for each in self._preparations if wanted.agree(each.settings, PREPARATION))
        self._preparations.append(next(known, self.baseline).changed(self.progress, **wanted))
        return self._preparations[-1]

    def final_fit(self, progress: Progress) -> Partition:
        """Fit the best answer to all rows, unless its trial was that fit already."""
        table, fit = self.prepared_for(self.best), self._trials.get(repr(self.best.changes))
        if not (fit and fit.prepared is table.prepared and fit.settings == table.settings):
            fit = fit_partition(table.prepared, table.settings, progress)
        progress.update(1)
        return fit

    @cached_property
    def _proposals(self) -> list[Proposal]:
        ranked = eligible(self.consensus, self.asked, self.counts)
        unreached = list(takewhile(self._is_unreachable, ranked[:MOST_TRIALS]))
        return ranked[len(unreached) :] or ranked

    @cached_property
    def _groups(self) -> list[Answer]:
        return [as_answer(proposal) for proposal in self._proposals]

    @cached_property
    def _classes(self) -> list[Answer]:
        return classes_of(self.baseline, self.counts, self._next_stage(), self.trial)

    def trial(self, answer: Answer) -> Partition:
        """Fit an answer for real, with the usual limits, and to a sample of a large table."""
        if (key := repr(answer.changes)) not in self._trials:
            table = self.prepared_for(answer)
            size = max(rows_for(table.inliers.x.shape[1], TRIAL_ROWS[answer.aim]), len(answer.rows))
            tol = TOLERANCE if len(table.inliers.rows) > size else None
            table = table.sample(size).changed(tol=tol, max_iter=None, stop=None)
            self._trials[key] = evaluate(table, self.progress.silent()).partition
        return self._trials[key]

    def _next_stage(self) -> Progress:
        is_second = {"consensus", "_classes"} & vars(self).keys()
        return self.progress.part(0.75, 1) if is_second else self.progress.part(0, 0.75)

    def _is_unreachable(self, proposal: Proposal) -> bool:
        """Whether the real fit ends elsewhere, as fuzzy c-means does to split a large group."""
        if self.asked.method != AUTO:
            return False
        labels = self.trial(as_answer(proposal)).labels[proposal.view.rows]
        return adjusted_rand(labels[labels >= 0], proposal.labels[labels >= 0]) < SAME_FROM


def aim_of(settings: Settings) -> str:
    """The aim as far as the settings alone tell it, so possibly `AUTO`."""
    return "classes" if settings.aim == AUTO and means_classes(settings) else settings.aim


def needs_count(settings: Settings) -> bool:
    """Whether the number of clusters has to come from the search."""
    used, method = settings_in_use(settings), METHODS.get(settings.method)
    counts_itself = method and method.counts_itself
    return used.clusters == AUTO and used.start_centers is None and not counts_itself


def needs_search(settings: Settings) -> bool:
    return needs_count(settings) or leaves_more_open(settings)


def _typed_count(settings: Settings) -> int | None:
    used = settings_in_use(settings)
    if used.clusters != AUTO:
        return int(used.clusters)
    return None if used.start_centers is None else max(len(used.start_centers), 2)
