"""From a prepared table to zones: the smoothing, the number of zones, and the fit."""

from functools import cached_property

import numpy as np
from msgspec.structs import replace

from ...analysis.coordinates import coordinates
from ...analysis.differences import is_measurement
from ...analysis.sampling import core_sample, rows_for
from ...clustering.method import Assignment
from ...clustering.methods import METHODS
from ...clustering.partition import Partition, fit_partition, reach_of
from ...core.arrays import Floats, Ints
from ...core.frozen import Frozen
from ...core.messages import Fix, InputError, Text
from ...core.parameters import AUTO, Settings
from ...core.progress import Progress
from ...core.threads import one_blas_thread
from ...options import configure
from ...preparation.prepared import Prepared
from ...selection.candidate import Baseline
from ...table.table import Column, Role
from .ground import FEWEST_POINTS, Ground, Survey, ground_of
from .patches import patches_of
from .smoothing import Smoother, calmed, foresight, smoother
from .zoning import Division, Zoning, zoned

MOST_ZONES = 8
POINTS_PER_ZONE = 8
TRIAL_ROWS = 3000
MOST_COLUMNS = 30
LEAST_SHARE = 0.01  # of the field, in a patch
# Of the best variance reduction: what a zone must add, and what is enough if no further one helps.
WORTHWHILE, DISTINCT = 0.09, 0.015
CHANCE = 0.3  # of the noise that is left in a mean of neighbors
ELBOW = 4  # times what the further zones add


class _Site(Frozen, eq=False):
    """What all numbers of zones share."""

    prepared: Prepared
    ground: Ground
    smooth: Smoother
    least: float

    @cached_property
    def calm(self) -> Prepared:
        return replace(self.prepared, x=calmed(self.prepared.x, self.smooth))

    @cached_property
    def columns(self) -> list[Column]:
        table, features = self.prepared.table, self.prepared.columns
        others = [c for c in table.columns if is_measurement(c) and c.role != Role.FEATURE]
        return [*features[: MOST_COLUMNS - 5], *others][:MOST_COLUMNS]

    def divide(self, plain: Assignment, progress: Progress) -> tuple[Division, Assignment, Ints]:
        assignment, zones = zoned(plain, self.smooth, self.ground, self.least, progress)
        (points, count), labels = plain.memberships.shape, assignment.labels
        core = core_sample(self.prepared, points)
        values = (column.measured[self.prepared.rows[core]] for column in self.columns)
        u = plain.memberships
        entropy = -float((u * np.log(np.maximum(u, 1e-300))).sum()) / points
        division = Division(
            count=count,
            filled=int(np.count_nonzero(assignment.sizes)),
            patches=len(patches_of(zones)[1]),
            variance_reduction=variance_reduction(self.prepared.core.x, labels[core]),
            by_column=tuple(variance_reduction(line[:, None], labels[core]) for line in values),
            fpi=count * (1 - float(np.square(u).sum()) / points) / max(count - 1, 1),
            nce=entropy / (1 - count / points) if count < points else np.nan,
        )
        return division, assignment, zones


@one_blas_thread()
def divide_field(baseline: Baseline, progress: Progress) -> tuple[Partition, Zoning, Text | None]:
    """With a named method. It gives the reason for the number of zones, if that was left open."""
    given, baseline = baseline.settings, _without_coordinates(baseline, progress)
    prepared, settings, points = baseline.prepared, baseline.settings, len(baseline.prepared.rows)
    survey = _surveyed(prepared)
    ground, shares = ground_of(survey, points), foresight(survey, prepared)
    best = max(shares, key=shares.__getitem__)
    neighbors = best if settings.smooth == AUTO else settings.smooth
    smooth = smoother(survey, points, neighbors, progress.part(0.05, 0.25))
    site = _Site(prepared, ground, smooth, _least_area(settings, ground))
    divisions, reason = _trials(site, settings, progress.part(0.25, 0.75)), None
    if divisions and settings.clusters == AUTO and settings.start_centers is None:
        chance = CHANCE * (1 - shares[best]) / (best + 1)
        count, reason = worth_managing(list(divisions.values()), chance)
        settings = configure(settings, clusters=count)
    fitted = fit_partition(site.calm, settings, progress.part(0.75, 0.95))
    division, assignment, zones = site.divide(fitted.assignment, progress)
    divisions[division.count] = division
    order = np.argsort(-assignment.sizes, kind="stable")
    zoning = Zoning(
        ground=ground,
        map=np.append(np.argsort(order), -1).astype(zones.dtype)[zones],
        neighbors=neighbors,
        least=site.least,
        pattern=shares[best],
        columns=tuple(column.name for column in site.columns),
        divisions=tuple(divisions[count] for count in sorted(divisions)),
        count=division.count,
    )
    partition = _largest_first(fitted, prepared, assignment, order)
    return replace(partition, model=replace(partition.model, settings=given)), zoning, reason


def variance_reduction(values: Floats, labels: Ints) -> float:
    """1 − the variance within zones / the whole variance, of rows × columns. Gaps are skipped."""
    if not (known := np.isfinite(values).all(1)).all():
        values, labels = values[known], labels[known]
    if not len(values) or not (total := np.square(values := values - values.mean(0)).sum()):
        return np.nan
    sums = np.array([np.bincount(labels, line) for line in values.T])
    return float((np.square(sums) / np.maximum(np.bincount(labels), 1)).sum() / total)


def worth_managing(divisions: list[Division], chance: float) -> tuple[int, Text]:
    """The number after which zones stop helping; in a gradual field, the last that helps much.

    `chance` is what any further zone gains, merely by following the noise.
    """
    counts = [each.count for each in divisions]
    reached = [(d.variance_reduction - chance * d.count) * (d.filled == d.count) for d in divisions]
    gains = np.diff(np.maximum.accumulate([0, *reached])) / max(*reached, 1e-9)
    best = max(np.flatnonzero(gains >= WORTHWHILE), default=0)
    for k in range(best + 1, len(gains) - 2):
        if gains[k] >= max(DISTINCT, ELBOW * gains[k + 1 :].max()):
            best = k
    reason = Text(
        "{count} zones account for {share:.0%} of the variance, and up to {most} would account for "
        "no more than {best:.0%}.",
        count=counts[best],
        share=divisions[best].variance_reduction,
        most=counts[-1],
        best=max(each.variance_reduction for each in divisions),
    )
    if round(reason.values["best"], 2) == round(reason.values["share"], 2):
        reason = Text(
            "{count} zones account for {share:.0%} of the variance, and more would add nothing.",
            **reason.values,
        )
    return counts[best], reason


def _trials(site: _Site, settings: Settings, progress: Progress) -> dict[int, Division]:
    """Each number of zones, fitted to a sample and drawn on the whole field."""
    calm, divisions = site.calm, dict[int, Division]()
    if "clusters" in METHODS[settings.method].without:
        return divisions
    some = calm.subset(core_sample(calm, rows_for(calm.x.shape[1], TRIAL_ROWS)))
    most = np.clip(len(calm.rows) // POINTS_PER_ZONE, 2, MOST_ZONES)
    for count, part in progress.each(range(2, most + 1)):
        tried = configure(settings, clusters=count, start_centers=None)
        try:
            model = fit_partition(some, tried, part.silent()).model
        except InputError:  # too few distinct rows; the fit itself says so
            break
        divisions[count] = site.divide(model.assign(calm.x, part.silent()), part)[0]
    return divisions


def _without_coordinates(baseline: Baseline, progress: Progress) -> Baseline:
    """A data frame's x and y are features, but here they are only places, unless they are named."""
    table, settings = baseline.prepared.table, baseline.settings
    named = {table.find(name) for name in (*(settings.features or ()), *settings.roles)}
    places = [c for c in table.measurements if c.axis and c not in named]
    if places and len(places) == len(table.with_role(Role.FEATURE)):
        message = Text("Zones need at least one measurement besides the coordinates.")
        raise InputError(message, "features")
    roles = {**settings.roles, **{column.name: Role.IGNORED for column in places}}
    return baseline.changed(progress, roles=roles)


def _surveyed(prepared: Prepared) -> Survey:
    undo = (Fix(Text("Cluster without zones"), {"zones": False}),)
    if not (found := coordinates(prepared.table)):
        message = Text(
            "Zones need coordinates, and no two columns are named like them. Say which columns "
            "run east and north."
        )
        raise InputError(message, "x")
    if not (survey := Survey.of(found, prepared.rows)).is_area:
        message = Text(
            "Zones need at least {count} different places that do not all lie on one line.",
            count=FEWEST_POINTS,
        )
        raise InputError(message, "zones", undo)
    return survey


def _least_area(settings: Settings, ground: Ground) -> float:
    """Where points are few, a lone one is no patch either."""
    if settings.min_patch == AUTO:
        return float(f"{max(LEAST_SHARE * ground.area, 1.5 / ground.density):.2g}")
    if settings.min_patch > ground.area / 2:
        message = Text(
            "The whole field has {area:.4g} ha, so it cannot hold two patches of {least:g} ha.",
            area=ground.area,
            least=settings.min_patch,
        )
        raise InputError(message, "min_patch")
    return settings.min_patch


def _largest_first(
    fitted: Partition, prepared: Prepared, assignment: Assignment, order: Ints
) -> Partition:
    """With the rows as they were measured, by which new rows count as near or far."""
    model, assignment = fitted.model, assignment.renumbered(order)
    centers, spread = model.prepared_centers[order], float(prepared.x.var(0).sum())
    model = replace(
        model,
        order=model.order[order],
        centers=model.centers[order],
        prepared_centers=centers,
        reach=reach_of(prepared.x, assignment.labels, centers, spread),
    )
    notices = (n for n in fitted.fit_notices if n.code not in ("empty_cluster", "centers_coincide"))
    return Partition(prepared, model, assignment, tuple(notices))
