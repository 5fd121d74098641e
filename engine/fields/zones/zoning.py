"""The zones of a field as a result keeps them, and the placing of new points in them."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from msgspec.structs import replace

from ...analysis.profile import ProfileRow
from ...clustering.method import Assignment
from ...clustering.model import Prediction
from ...clustering.partition import Partition
from ...core.arrays import Floats, Ints
from ...core.frozen import Frozen
from ...core.messages import Notice, Text
from ...core.progress import Progress
from ...core.record import Record
from ...field import required
from ...result import Result
from .patches import merge_small_patches, outlines, patches_of
from .raster import Raster, survey_of
from .smoothing import smooth

LEAD = 1e-3  # of a merged point's membership in its new zone, over that in its old one


class Division(Frozen):
    """How well one number of zones divides the field."""

    count: int
    filled: int  # the zones that are left after smoothing and merging
    patches: int
    variance_reduction: float  # of all features together, as they were prepared
    by_column: tuple[float, ...]  # the same for each of `Zoning.columns`
    fpi: float  # the fuzziness performance index
    nce: float  # the normalized classification entropy, H / ln c


class Zoning(Frozen, eq=False):
    """A field divided into zones: the `FieldFit` that callers find as `result.zones`."""

    raster: Raster
    cell_zones: Ints  # the zone of each of the raster's cells, or −1 outside the field
    neighbors: int  # that each point was smoothed over
    min_patch: float  # hectares
    neighbor_r_squared: float  # the share of the variance that a point's neighbors predict
    columns: tuple[str, ...]  # the features, and then other measurements such as the yield
    divisions: tuple[Division, ...]  # for each number of zones that was tried, rising
    count: int
    ordered_by: tuple[str, ...] = ()  # the columns that rise from the first zone to the last
    scattered: int = 0  # points that shaped no center, since their cluster made no patch

    @property
    def division(self) -> Division:
        return next(each for each in self.divisions if each.count == self.count)

    @property
    def patches(self) -> int:
        return self.division.patches

    @property
    def variance_reduction(self) -> float:
        return self.division.variance_reduction

    @property
    def by_column(self) -> dict[str, float]:
        """The variance reduction of each measured column."""
        return dict(zip(self.columns, self.division.by_column, strict=True))

    @cached_property
    def areas(self) -> Floats:
        """Each zone's hectares."""
        return self.raster.areas(self.cell_zones, self.count)

    def find_patches(self) -> tuple[Ints, Ints, Floats]:
        """Each cell's patch, each patch's zone, and each patch's hectares."""
        patches, zones = patches_of(self.cell_zones)
        return patches, zones, self.raster.areas(patches, len(zones))

    def polygons(self) -> Iterator[tuple[int, float, list[Floats]]]:
        patches, zones, areas = self.find_patches()
        for patch, rings in enumerate(outlines(patches)):
            closed = (np.vstack([ring, ring[:1]]).T for ring in rings)
            corners = [np.column_stack(self.raster.position(*ring)) for ring in closed]
            yield int(zones[patch]), float(areas[patch]), corners

    def means(self, result: Result) -> list[ProfileRow]:
        names = dict.fromkeys((*self.ordered_by, *self.columns, *result.features))
        profile = {row.column.name: row for row in result.description.profile}
        return [profile[name] for name in names if name in profile]

    def check(self, rows: int, clusters: int) -> None:
        nearest, zones = self.raster.nearest, self.cell_zones
        shapes_fit = self.raster.cells.shape == (rows,) and nearest.shape == zones.shape
        in_range = nearest.max() < rows and zones.max() < clusters == self.division.count
        if not (shapes_fit and in_range):
            raise ValueError("the zones do not fit the run")

    def as_fitted(self, partition: Partition, progress: Progress) -> Partition:
        """The smoothed rows that the centers were found in, with their plain memberships."""
        survey = survey_of(partition.table, partition.prepared.rows, partition.settings.crs)
        smoothed, _ = smooth(required(survey), partition.prepared, self.neighbors, progress)
        return Partition(smoothed, partition.model, partition.model.assign(smoothed.x), ())

    def place(self, new: Prediction, progress: Progress) -> Prediction:
        """Smooth new points among themselves, as far on the ground as the field's own were."""
        prepared, neighbors = new.prepared, 0
        if survey := survey_of(new.table, prepared.rows, new.model.settings.crs):
            raster = survey.raster()
            relative_density = raster.points_per_hectare / self.raster.points_per_hectare
            neighbors = round(self.neighbors * min(relative_density, 1))
        if survey and raster.area > 2 * self.min_patch and (neighbors or not self.neighbors):
            smoothed, spatial_weights = smooth(survey, prepared, neighbors, progress.silent())
            plain = new.model.assign(smoothed.x, progress.silent())
            assignment, _ = assign_zones(plain, spatial_weights, raster, self.min_patch, progress)
            message = Text(
                "The new points were smoothed over {count:neighbor|neighbors} among themselves, "
                "and their small patches were merged, as in the saved zones.",
                count=neighbors,
            )
            new = replace(new, assignment=assignment)
        else:
            message = Text(
                "The new rows have no coordinates or too few neighbors, so each is in the zone "
                "that its own values resemble, wherever it lies."
            )
        notices = (*prepared.notices, Notice("new_rows_zoned", message))
        return replace(new, prepared=replace(prepared, notices=notices))


def assign_zones(
    plain: Assignment, spatial_weights: Any, raster: Raster, min_patch: float, progress: Progress
) -> tuple[Assignment, Ints]:
    """Smooth the memberships and merge small patches. Returns the points' and the cells' zones."""
    memberships = spatial_weights @ plain.memberships + 1e-300  # so that no point is noise
    memberships /= memberships.sum(1, keepdims=True)
    labels = memberships.argmax(1)
    cell_zones = raster.rasterize(labels.astype(np.int16))
    if min_patch:
        cell_zones = merge_small_patches(cell_zones, raster, memberships, min_patch, progress)
        labels = np.where(raster.cells < 0, labels, cell_zones.ravel()[raster.cells])
        # A merged point moves toward its new zone just so far that this comes first.
        moved = np.flatnonzero(memberships.argmax(1) != labels)
        lack = memberships[moved].max(1) - memberships[moved, labels[moved]] + LEAD
        memberships[moved, labels[moved]] += lack
        memberships[moved] /= 1 + lack[:, None]
    return replace(plain, memberships=memberships, labels=labels, corrected=None), cell_zones


def zoning_of(result: Result) -> Zoning | None:
    return result.field_fit if isinstance(result.field_fit, Zoning) else None


RECORDS = (
    Record(
        "zoning",
        Zoning,
        "ground=raster map=cell_zones neighbors least=min_patch pattern=neighbor_r_squared columns "
        "divisions count ordered_by scattered",
    ),
    Record("ground", Raster, "corner step owners=nearest cells line_areas=cell_areas"),
    Record(
        "division",
        Division,
        "count filled patches variance_reduction by_column fpi nce",
        small=True,
    ),
)
