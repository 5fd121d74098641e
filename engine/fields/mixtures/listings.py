"""Listings of each row's parts, of the rows that are mixtures, and of the sources."""

import numpy as np

from ...core.formats import Format
from ...core.messages import Text, prose, tr
from ...presentation.listing import Listing
from ...presentation.spec import ListingSpec, never
from ...result import Result
from .mixtures import PURE, Parts, mixtures_of, parts_of
from .sources import Sources
from .unmixing import POOR_FIT

Columns = list[tuple[str, Format]]
MOST_LISTED = 40  # mixtures, where room is short
MOST_NAMED = 3
MOST_UNASKED = 10_000  # rows that are unmixed for an output, where they only may hold amounts
ROUGH_FIT = 0.25  # a typical misfit beyond that of a laboratory's errors


def has_stated_parts(result: Result) -> bool:
    """Whether the table is known to hold amounts, so that its parts are worth reporting."""
    return lists_parts(result) and sources_in(result).amounts.stated


def lists_parts(result: Result) -> bool:
    if not (mixtures := mixtures_of(result)) or mixtures.sources.obstacle:
        return False
    return mixtures.sources.amounts.stated or len(result.table) <= MOST_UNASKED


def sources_in(result: Result) -> Sources:
    mixtures = mixtures_of(result)
    assert mixtures
    return mixtures.sources


def parts_listing(result: Result) -> Listing:
    """Every row."""
    parts, names = _parts_and_names(result)
    rows = np.arange(len(result.table))
    kinds = np.array([None, tr("mixture"), tr("not explained")])
    cells = zip(
        map(result.table.row_name, rows.tolist()),
        [label + 1 or None for label in result.labels.tolist()],
        *parts.shares.T.tolist(),
        parts.misfit.tolist(),
        [words or None for words in parts.in_words(rows, names)],
        kinds[parts.mixed + 2 * parts.unexplained],
        strict=True,
    )
    columns: Columns = [(tr("Sample"), "text"), (tr("Cluster"), "integer")]
    columns += [(name, "percent") for name in source_titles(result)]
    columns += [(tr("Misfit"), "percent"), (tr("Parts"), "text"), (tr("Remark"), "text")]
    return Listing.of(tr("Parts"), columns, cells, _note(result, parts))


def mixtures_listing(result: Result, _: int) -> Listing:
    """The mixtures, the most even first; failing those, the least pure row."""
    parts, names = _parts_and_names(result)
    purity = np.where(parts.unexplained, 2, parts.shares.max(1))
    rows = np.argsort(purity, kind="stable")[: np.clip(parts.mixed.sum(), 1, MOST_LISTED)]
    cells = zip(
        map(result.table.distinct_name, rows.tolist()),
        parts.in_words(rows, names),
        parts.misfit[rows],
        strict=True,
    )
    columns: Columns = [(tr("Sample"), "text"), (tr("Parts"), "text"), (tr("Misfit"), "percent")]
    note = _note(result, parts)
    if parts.mixed.sum() > len(rows):
        note = prose([note, tr("The workbook lists them all.")])
    return Listing.of(tr("Mixtures"), columns, cells, note)


def end_members_listing(result: Result) -> Listing:
    sources = sources_in(result)
    columns: Columns = [(tr("Feature"), "text")]
    columns += [(source_titles(result)[place], "measure") for place in sources.places]
    lines = zip(sources.amounts.columns, sources.compositions.T, strict=True)
    note = tr(
        "What the rows are mixed from. Type 1 is the median of the purer three quarters of "
        "cluster 1, and so on."
    )
    if names := sources.erratic:
        left_out = tr("Left out for scattering far more than the rest: {names}.", names=names)
        note = prose([note, left_out])
    return Listing.of(tr("End members"), columns, ((c.title, *line) for c, line in lines), note)


def source_titles(result: Result) -> list[str]:
    types = (s.name or tr("Type {number}", number=k) for k, s in enumerate(result.styles, 1))
    return [*types, *sources_in(result).named]


def _parts_and_names(result: Result) -> tuple[Parts, list[str]]:
    parts = parts_of(result)
    assert parts
    return parts, sources_in(result).names(result.styles)


def _note(result: Result, parts: Parts) -> str:
    known = parts.misfit[np.isfinite(parts.misfit)]
    if not len(known):
        return ""
    sentences = [
        tr(
            "Type 1 is the pure form of cluster 1, and so on. {mixed:,} of {count:row|rows} are "
            "mixtures, with at most {pure:.0%} of any one source. The misfit is the typical "
            "relative difference between a row and its mixture; its median is {misfit:.0%}.",
            pure=PURE,
            mixed=int(parts.mixed.sum()),
            count=len(known),
            misfit=np.median(known),
        )
    ]
    if np.median(known) > ROUGH_FIT:
        sentences.append(tr("So more than mixing is at work, and the parts are rough."))
    if count := int(parts.unexplained.sum()):
        worst = np.argsort(-parts.misfit, kind="stable")[:count]
        sentences.append(
            tr(
                "Not explained, with a misfit above {limit:.0%}: {count:row|rows}, above all "
                "{names}. That means reactions, or a further source.",
                limit=POOR_FIT,
                count=count,
                names=[*map(result.table.row_label, worst[:MOST_NAMED].tolist())],
            )
        )
    return prose(sentences)


LISTINGS = (
    ListingSpec(
        parts_listing,
        Text("Mixtures"),
        "clusters",
        Text("How much of each source a row holds."),
        applies=lists_parts,
        for_new_rows=True,
        compact=mixtures_listing,
        precompute=parts_of,
        in_short_report=has_stated_parts,
        figures=("parts",),
    ),
    ListingSpec(
        end_members_listing,
        Text("End members"),
        "clusters",
        "overview",
        applies=has_stated_parts,
        in_short_report=never,
    ),
)
