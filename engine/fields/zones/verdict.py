"""The verdict on zones. It goes by the variance reduction, since a field has no natural groups."""

from collections.abc import Iterator

import numpy as np

from ...analysis.grade import Grade
from ...analysis.indices import top_two
from ...clustering.partition import Partition
from ...core.arrays import Floats
from ...core.formats import format_number
from ...core.messages import Fix, Notice, Text, citing
from ...core.parameters import AUTO
from ...judging.verdict import AMBIGUOUS_BELOW, Verdict
from .zoning import Zoning

UNCERTAIN_FROM = 0.8  # a point's second membership, as a share of its first
CLEAR, FAIR = 0.4, 0.15  # the variance reduction
FAINTEST_PATTERN = 0.02  # the share of the variance that a point's neighbors predict
MOST_PATCHES = 10  # for each zone
MOST_OTHERS = 2  # columns that were not clustered, and get a sentence
HEADINGS: dict[Grade, Text] = {
    "clear": Text("Distinct zones"),
    "fair": Text("Usable zones"),
    "weak": Text("Weak zones"),
    "none": Text("No pattern on the map"),
}


def uncertainty(partition: Partition) -> Floats:
    """For each point: 0 where its zone is sure, and 1 where another is as likely."""
    top, second, _ = top_two(partition.assignment.memberships)
    return second / top


def uncertain_areas(partition: Partition, zoning: Zoning) -> Floats:
    """Each zone's hectares that nearly belong to another."""
    uncertain = zoning.raster.rasterize(uncertainty(partition) >= UNCERTAIN_FROM, False)
    return zoning.raster.areas(np.where(uncertain, zoning.cell_zones, -1), zoning.count)


def has_pattern(neighbor_r_squared: float, points: int) -> bool:
    """Whether neighbors are more alike than they can be by chance among so many points."""
    return neighbor_r_squared >= max(FAINTEST_PATTERN, 4 / points)


def judge_zones(partition: Partition, zoning: Zoning) -> Verdict:
    prepared, share = partition.prepared, zoning.variance_reduction
    grade: Grade = "clear" if share >= CLEAR else "fair" if share >= FAIR else "weak"
    if not has_pattern(zoning.neighbor_r_squared, len(prepared.rows)):
        grade = "none"
    notices = [*_notices(partition, zoning, grade), *partition.fit_notices]
    if grade in ("clear", "fair") and {"many_patches", "collapsed"} & {n.code for n in notices}:
        grade = "weak"
    notices.sort(key=lambda notice: notice.level != "warning")
    return Verdict(
        sentences=tuple(_sentences(partition, zoning, grade)),
        notices=tuple(notices),
        outliers=prepared.rows[:0] if prepared.aside is None else prepared.rows[prepared.aside],
        grade=grade,
        structure="cloud" if grade == "none" else "continuum",
        ambiguous=float(np.mean(partition.assignment.memberships.max(1) < AMBIGUOUS_BELOW)),
        heading=HEADINGS[grade],
    )


def _sentences(partition: Partition, zoning: Zoning, grade: Grade) -> Iterator[Text]:
    yield Text(
        "The field of {area} ha is divided into {count:zone|zones}, in {patches:patch|patches}.",
        area=format_number(zoning.raster.area),
        count=zoning.division.filled,
        patches=zoning.patches,
    )
    if zoning.ordered_by:
        yield Text("They are numbered from low to high {names}.", names=zoning.ordered_by)
    share, (name, *more) = zoning.variance_reduction, partition.model.pipeline.columns
    if more:
        yield Text("They account for {share:.0%} of the variance of the features.", share=share)
    else:
        yield Text(
            "They account for {share:.0%} of the variance of “{name}”.", share=share, name=name
        )
    others = [(n, v) for n, v in zoning.by_column.items() if n not in partition.features and v >= 0]
    for name, share in others[:MOST_OTHERS]:
        yield Text(
            "They account for {share:.0%} of that of “{name}”, which took no part.",
            name=name,
            share=share,
        )
    if spikes := sum(map(len, partition.prepared.wild.values())):
        yield Text(
            "That leaves out {count:spike|spikes}: values unlike those nearby.", count=spikes
        )
    if grade != "none":
        yield Text(
            "On {share:.0%} of the area, another zone fits nearly as well.",
            share=uncertain_areas(partition, zoning).sum() / zoning.raster.area,
        )


def _notices(partition: Partition, zoning: Zoning, grade: Grade) -> Iterator[Notice]:
    filled, prepared = zoning.division.filled, partition.prepared
    if grade == "none":
        message = Text(
            "Points are hardly more like their neighbors than like any others, so these zones "
            "are drawn by chance. Manage the field as one, or measure it more densely."
        )
        yield Notice("no_spatial_pattern", message, "warning")
    elif grade == "weak":
        message = Text(
            "Most of the variation lies within the zones, so treating them differently will gain "
            "little."
        )
        yield Notice("weak_zones", message, "warning")
    if filled < zoning.count:
        message = Text(
            "Smoothing and merging left nothing of {count:zone|zones}.", count=zoning.count - filled
        )
        fewer = Fix(Text("Use {count} zones", count=filled), {"clusters": filled})
        yield Notice("empty_cluster", message, "warning", fewer if filled > 1 else None)
    if zoning.patches > MOST_PATCHES * zoning.count:
        message = Text("{count:,} patches are too many to manage.", count=zoning.patches)
        typed = (partition.settings.smooth, partition.settings.min_patch) != (AUTO, AUTO)
        larger = {"min_patch": 3 * zoning.min_patch}
        changes = {"smooth": AUTO, "min_patch": AUTO} if typed else larger
        yield Notice("many_patches", message, "warning", Fix(Text("Make larger patches"), changes))
    if len(unplaced := np.flatnonzero(zoning.raster.cells < 0)):
        message = Text(
            "Without coordinates or far outside the field, and so zoned by their own values alone: "
            "{count:row|rows}.",
            count=len(unplaced),
        )
        yield Notice("rows_unplaced", citing(message, prepared.row_numbers(unplaced)), "warning")
