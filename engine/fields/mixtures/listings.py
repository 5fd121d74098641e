"""Listings of each row's parts, of the rows that are mixtures, and of the sources."""

import numpy as np

from ...core.messages import Text, prose, tr
from ...presentation.listing import Listing, ListingColumn
from ...presentation.spec import ListingSpec, never
from ...result import Result
from ..field import required
from .mixtures import PURE, Parts, mixtures_of, parts_of
from .sources import Sources
from .unmixing import POOR_FIT

MOST_LISTED = 40  # mixtures, where room is short
MOST_NAMED = 3  # rows that are not explained
MOST_UNASKED = 10_000  # rows that are unmixed for an output, where they only may hold amounts
ROUGH_FIT = 0.25  # a typical misfit beyond that of a laboratory's errors


def has_stated_parts(result: Result) -> bool:
    """Whether the table is known to hold amounts, so that its parts are worth reporting."""
    return has_parts(result) and sources_in(result).amounts.stated


def has_parts(result: Result) -> bool:
    if not (mixtures := mixtures_of(result)) or mixtures.sources.obstacle:
        return False
    return mixtures.sources.amounts.stated or len(result.table) <= MOST_UNASKED


def sources_in(result: Result) -> Sources:
    return required(mixtures_of(result)).sources


def source_titles(result: Result) -> list[str]:
    types = (s.name or tr("Type {number}", number=k) for k, s in enumerate(result.styles, 1))
    return [*types, *sources_in(result).named]


def parts_listing(result: Result) -> Listing:
    parts, rows = required(parts_of(result)), np.arange(len(result.table))
    in_words = parts.in_words(rows, sources_in(result).names(result.styles))
    remarks = np.array([None, tr("mixture"), tr("not explained")])
    columns: list[ListingColumn] = [
        (tr("Sample"), "text", map(result.table.row_name, rows.tolist())),
        (tr("Cluster"), "integer", [label + 1 or None for label in result.labels.tolist()]),
        *((title, "percent", parts.shares[:, k]) for k, title in enumerate(source_titles(result))),
        (tr("Misfit"), "percent", parts.misfit),
        (tr("Parts"), "text", [words or None for words in in_words]),
        (tr("Remark"), "text", remarks[parts.mixed + 2 * parts.unexplained]),
    ]
    return Listing.by_columns(tr("Parts"), columns, _note(result, parts))


def mixtures_listing(result: Result, _: int) -> Listing:
    """The rows that are mixtures, the most even first; failing those, the least pure row."""
    parts = required(parts_of(result))
    purity = np.where(parts.unexplained, 2, parts.shares.max(1))
    rows = np.argsort(purity, kind="stable")[: np.clip(parts.mixed.sum(), 1, MOST_LISTED)]
    columns: list[ListingColumn] = [
        (tr("Sample"), "text", map(result.table.distinct_name, rows.tolist())),
        (tr("Parts"), "text", parts.in_words(rows, sources_in(result).names(result.styles))),
        (tr("Misfit"), "percent", parts.misfit[rows]),
    ]
    note = _note(result, parts)
    if parts.mixed.sum() > len(rows):
        note = prose([note, tr("The workbook lists them all.")])
    return Listing.by_columns(tr("Mixtures"), columns, note)


def end_members_listing(result: Result) -> Listing:
    sources, titles = sources_in(result), source_titles(result)
    columns: list[ListingColumn] = [
        (tr("Feature"), "text", [column.title for column in sources.amounts.columns]),
        *((titles[at], "measure", sources.compositions[k]) for k, at in enumerate(sources.places)),
    ]
    note = tr(
        "What the rows are mixed from. Type 1 is the median of the purer three quarters of "
        "cluster 1, and so on."
    )
    if names := sources.erratic:
        left_out = tr("Left out for scattering far more than the rest: {names}.", names=names)
        note = prose([note, left_out])
    return Listing.by_columns(tr("End members"), columns, note)


def _note(result: Result, parts: Parts) -> str:
    if not len(known := parts.misfit[np.isfinite(parts.misfit)]):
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
        sheet=Text("How much of each source a row holds."),
        applies=has_parts,
        for_new_rows=True,
        compact=mixtures_listing,
        precompute=parts_of,
        in_short_report=has_stated_parts,
        figures=("parts",),
    ),
    ListingSpec(
        end_members_listing,
        Text("End members"),
        sheet="overview",
        applies=has_stated_parts,
        in_short_report=never,
    ),
)
