"""Fitting zones to a table: the smoothing, the number of zones, their order, and the result."""

import re
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from ...analysis.coordinates import coordinates
from ...analysis.sampling import inlier_sample, rows_for
from ...clustering.method import Assignment
from ...clustering.methods import METHODS
from ...clustering.partition import Partition, fit_partition, reach_of
from ...clustering.styles import ordered_styles
from ...core.arrays import Floats, Ints
from ...core.messages import Fix, InputError, Text
from ...core.parameters import AUTO, Settings
from ...core.progress import Progress
from ...core.statistics import cluster_means
from ...options import configure
from ...preparation.prepared import Prepared
from ...result import Result
from ...selection.answer import Decision
from ...selection.candidate import Baseline
from ...table.edits import arrange
from ...table.table import Reason, Role, Table
from .patches import patches_of
from .raster import FEWEST_POINTS, Survey, survey_of
from .smoothing import neighbor_r_squared, smooth
from .steps import YearLevels, rows_by_year, year_column
from .verdict import has_pattern
from .zoning import Division, Zoning, assign_zones

YIELD = re.compile(r"yield|yld|ertrag|rendim|rendem|rinde|产量|单产|產量", re.IGNORECASE)
MOST_ZONES, POINTS_PER_ZONE = 8, 8
TRIAL_ROWS = 3000
MOST_COLUMNS, MOST_FEATURES = 30, 25  # that get a variance reduction of their own
# Of the best variance reduction: what a zone must add, and what is enough if no further one helps.
WORTHWHILE, DISTINCT = 0.09, 0.015
CHANCE = 0.3  # of the noise that is left in a mean of neighbors
ELBOW = 6  # times what the further zones add on average


class _Trial(NamedTuple):
    """A fit of one number of zones."""

    partition: Partition  # of the smoothed rows
    division: Division
    assignment: Assignment  # after smoothing and merging
    # The first fit's variance reduction. Unlike the final one, no single patch can tip it.
    before_merging: float
    scattered: int = 0  # the points that the fit did without


class _ZoneFitter:
    """Holds what all numbers of zones share: the raster, the smoothed rows and the measurements."""

    def __init__(self, prepared: Prepared, settings: Settings, progress: Progress) -> None:
        survey, table = _checked_survey(prepared, settings), prepared.table
        self.raster = survey.raster()
        self.min_patch = self.raster.min_patch(settings.min_patch)
        if self.min_patch > self.raster.area / 2:
            message = Text(
                "The whole field has {area:.4g} ha, so it cannot hold two patches of {least:g} ha.",
                area=self.raster.area,
                least=self.min_patch,
            )
            raise InputError(message, "min_patch")
        r_squared = neighbor_r_squared(survey, prepared)
        best, self.r_squared = max(r_squared.items(), key=lambda item: item[1])
        # The variance reduction that any further zone gains, merely by following the noise.
        self.chance_gain = CHANCE * (1 - self.r_squared) / (best + 1)
        self.neighbors = best if settings.smooth == AUTO else settings.smooth
        self.smoothed, self.spatial_weights = smooth(survey, prepared, self.neighbors, progress)
        self.inliers, self.inlier_x = inlier_sample(prepared, survey.count), prepared.inliers.x
        others = [c for c in table.columns if c.is_measurement and c.role != Role.FEATURE]
        others = [column for column in others if column is not year_column(table)]
        self.columns = [*prepared.columns[:MOST_FEATURES], *others][:MOST_COLUMNS]
        # Columns × rows, with NaN for spikes and rows set aside. Several years are standardized.
        self.measured = np.full((len(self.columns), survey.count), np.nan)
        for values, column in zip(self.measured, self.columns, strict=True):
            values[self.inliers] = column.measured[prepared.rows[self.inliers]]
            values[np.isin(prepared.rows, prepared.wild.get(column.name, ()))] = np.nan
        if prepared.pipeline.step(YearLevels):
            for year in rows_by_year(table, prepared.rows).values():
                x = np.ma.masked_invalid(self.measured[:, year]).T
                self.measured[:, year] = ((x - x.mean(0)) / x.std(0)).filled(np.nan).T

    def divide(self, plain: Assignment, progress: Progress) -> tuple[Division, Assignment, Ints]:
        """Turn plain memberships into zones: their statistics, the points' and the cells' zones."""
        assignment, cell_zones = assign_zones(
            plain, self.spatial_weights, self.raster, self.min_patch, progress
        )
        u, labels = assignment.memberships[self.inliers], assignment.labels
        count, entropy = u.shape[1], -float((u * np.log(np.maximum(u, 1e-300))).sum()) / len(u)
        division = Division(
            count=count,
            filled=int(np.count_nonzero(assignment.sizes)),
            patches=len(patches_of(cell_zones)[1]),
            variance_reduction=variance_reduction(self.inlier_x, labels[self.inliers]),
            by_column=tuple(variance_reduction(v[:, None], labels) for v in self.measured),
            fpi=count * (1 - float(np.square(u).sum()) / len(u)) / max(count - 1, 1),
            nce=entropy / float(np.log(max(count, 2))),
        )
        return division, assignment, cell_zones

    def fit(self, rows: Prepared, settings: Settings, progress: Progress) -> _Trial:
        """Fit the centers to some or all of the smoothed rows, and divide the whole field.

        A cluster can be too scattered to keep any patch, as the low yields of headlands are. The
        fit is then tried again without its points, so that every center makes a zone.
        """
        first = self._fit_once(rows, settings, progress)
        empty = np.flatnonzero(first.assignment.sizes == 0)
        if not (scattered := np.isin(first.partition.assignment.labels, empty)).any():
            return first
        weights = np.where(scattered, 1e-9, 1 if rows.weights is None else rows.weights)
        second = self._fit_once(replace(rows, weights=weights), settings, progress.silent())
        if second.division.filled <= first.division.filled:
            return first
        return second._replace(before_merging=first.before_merging, scattered=int(scattered.sum()))

    def _fit_once(self, rows: Prepared, settings: Settings, progress: Progress) -> _Trial:
        partition, x = fit_partition(rows, settings, progress), self.smoothed.x
        plain = partition.assignment if len(rows.x) == len(x) else partition.model.assign(x)
        labels = (self.spatial_weights @ plain.memberships).argmax(1)
        before_merging = variance_reduction(self.inlier_x, labels[self.inliers])
        return _Trial(partition, *self.divide(plain, progress.silent())[:2], before_merging)

    def trials(self, settings: Settings, progress: Progress) -> list[_Trial]:
        """Fit each number of zones to a subsample."""
        smoothed, trials = self.smoothed, list[_Trial]()
        if "clusters" in METHODS[settings.method].without:
            return trials
        rows = smoothed.subset(inlier_sample(smoothed, rows_for(smoothed.x.shape[1], TRIAL_ROWS)))
        most = np.clip(len(smoothed.rows) // POINTS_PER_ZONE, 2, MOST_ZONES)
        for count, part in progress.each(range(2, most + 1)):
            tried = configure(settings, clusters=count, start_centers=None)
            try:
                trials.append(self.fit(rows, tried, part.silent()))
            except InputError:  # too few distinct rows; the final fit says so
                break
        return trials

    def best_count(self, trials: list[_Trial]) -> int:
        """The number of zones at the elbow; or in a gradual field, the last that helps much."""
        if not has_pattern(self.r_squared, len(self.smoothed.rows)):
            return 2
        reached = np.maximum.accumulate([0, *(trial.before_merging for trial in trials)])
        gains = np.diff(reached)
        useful = (gains - self.chance_gain) / max(reached[-1], 1e-9)
        best = max(np.flatnonzero(useful >= WORTHWHILE), default=0)
        for k in range(best + 1, len(gains) - 2):
            if useful[k] >= DISTINCT and gains[k] >= ELBOW * gains[k + 1 :].mean():
                best = k
        divisions = [trial.division for trial in trials[: best + 1]]
        return max((each.count for each in divisions if each.filled == each.count), default=2)

    def low_to_high(self, trial: _Trial) -> tuple[Ints, tuple[str, ...]]:
        """The zones' order, and the columns whose standardized means give it.

        Those are the yields; or else the one measurement that was kept out to test the zones; or
        else the feature that the zones account for best.
        """
        reductions, level = trial.division.by_column, np.zeros(trial.division.count)
        varying = {k: column for k, column in enumerate(self.columns) if reductions[k] >= 0}
        features = [k for k, column in varying.items() if column.role == Role.FEATURE]
        chosen = [k for k, column in varying.items() if column.reason == Reason.CHOSEN]
        kept_out = [k for k in chosen if k not in features]
        keys = [k for k, column in varying.items() if YIELD.search(column.name)]
        keys = keys or (kept_out if len(kept_out) == 1 else [])
        keys = keys or sorted(features, key=reductions.__getitem__)[-1:]
        for values in self.measured[keys]:
            labels = np.where(np.isfinite(values), trial.assignment.labels, -1)
            level += cluster_means(values, labels, len(level)) / np.nanstd(values)
        return np.argsort(level, kind="stable"), tuple(self.columns[k].name for k in keys)


def fit_zones(table: Table, asked: Settings, progress: Progress) -> Result | None:
    """Divide a field into zones, if asked to. The map decides on their number, without a search."""
    if not asked.zones:
        return None
    named = configure(asked, method="fcm", missing=asked.missing) if asked.method == AUTO else asked
    settings = _without_place_and_year(arrange(table, named), named)
    prepared = Baseline.of(table, settings, progress.part(0, 0.1, Text("Preparing"))).prepared
    progress = progress.part(0.1, 1, Text("Making zones"))
    fitter = _ZoneFitter(prepared, settings, progress.part(0, 0.25))
    trials = fitter.trials(settings, progress.part(0.25, 0.75))
    if choosing := trials and settings.clusters == AUTO and settings.start_centers is None:
        settings = configure(settings, clusters=fitter.best_count(trials))
    final = fitter.fit(fitter.smoothed, settings, progress.part(0.75, 0.95))
    order, ordered_by = fitter.low_to_high(final)
    # Divided again as numbered, so that ties fall as they will for new rows.
    plain, model = final.partition.assignment.renumbered(order), final.partition.model
    division, assignment, cell_zones = fitter.divide(plain, progress)
    divisions = {each.count: each for each in (*(trial.division for trial in trials), division)}
    zoning = Zoning(
        raster=fitter.raster,
        cell_zones=cell_zones,
        neighbors=fitter.neighbors,
        min_patch=fitter.min_patch,
        neighbor_r_squared=fitter.r_squared,
        columns=tuple(column.name for column in fitter.columns),
        divisions=tuple(divisions[count] for count in sorted(divisions)),
        count=division.count,
        ordered_by=ordered_by,
        scattered=final.scattered,
    )
    # New rows count as near or far by the rows as they were measured, not as they were smoothed.
    x, centers = fitter.inlier_x, model.prepared_centers[order]
    model = replace(
        model,
        settings=named,
        order=model.order[order],
        centers=model.centers[order],
        prepared_centers=centers,
        reach=reach_of(x, assignment.labels[fitter.inliers], centers, float(x.var(0).sum())),
    )
    outdated = "empty_cluster", "centers_coincide"  # the verdict judges the merged zones instead
    notices = tuple(notice for notice in final.partition.fit_notices if notice.code not in outdated)
    made_with = Text("The zones were made with {method}.", method=model.method.label)
    decision = Decision(asked, (_why_so_many(zoning) if choosing else made_with,))
    styles = ordered_styles(zoning.count, "zone")
    return Result(prepared, model, assignment, notices, styles, field_fit=zoning, decision=decision)


def variance_reduction(x: Floats, labels: Ints) -> float:
    """1 − the variance within zones / the whole variance. Rows with gaps are skipped."""
    if not (known := np.isfinite(x).all(1)).all():
        x, labels = x[known], labels[known]
    if not len(x) or not (total := np.square(x := x - x.mean(0)).sum()):
        return np.nan
    sums = np.array([np.bincount(labels, values) for values in x.T])
    return float((np.square(sums) / np.maximum(np.bincount(labels), 1)).sum() / total)


def _why_so_many(zoning: Zoning) -> Text:
    share, best = zoning.variance_reduction, max(d.variance_reduction for d in zoning.divisions)
    if round(best, 2) == round(share, 2):
        return Text(
            "{count} zones account for {share:.0%} of the variance, and more would add nothing.",
            count=zoning.count,
            share=share,
        )
    return Text(
        "{count} zones account for {share:.0%} of the variance, and up to {most} would account for "
        "no more than {best:.0%}.",
        count=zoning.count,
        share=share,
        most=zoning.divisions[-1].count,
        best=best,
    )


def _without_place_and_year(table: Table, settings: Settings) -> Settings:
    """Ignore a data frame's x, y and year, unless the user has named them as features."""
    named = {table.find(name) for name in (*(settings.features or ()), *settings.roles)}
    year = year_column(table)
    places = [c for c in table.measurements if (c.axis or c is year) and c not in named]
    if places and len(places) == len(table.with_role(Role.FEATURE)):
        message = Text("Zones need at least one measurement besides the coordinates.")
        raise InputError(message, "features")
    roles = {**settings.roles, **{column.name: Role.IGNORED for column in places}}
    return configure(settings, roles=roles)


def _checked_survey(prepared: Prepared, settings: Settings) -> Survey:
    if survey := survey_of(prepared.table, prepared.rows, settings.crs):
        return survey
    if not coordinates(prepared.table, settings.crs):
        message = Text(
            "Zones need coordinates, and no two columns are named like them. Say which columns "
            "run east and north."
        )
        raise InputError(message, "x")
    message = Text(
        "Zones need at least {count} different places that do not all lie on one line.",
        count=FEWEST_POINTS,
    )
    raise InputError(message, "zones", (Fix(Text("Cluster without zones"), {"zones": False}),))
