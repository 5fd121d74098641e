"""Listings of each row's parts, of the rows that are mixtures, and of the sources."""

import numpy as np

from ...core.arrays import Ints
from ...core.messages import Text, prose, tr
from ...field import required
from ...presentation.listing import Listing, ListingColumn
from ...presentation.spec import ListingSpec, never
from ...result import Result
from .sources import PURE, Parts, parts_of, sources_of, type_name
from .unmixing import POOR_FIT

MOST_LISTED = 40  # mixtures, where room is short
MOST_NAMED = 3  # rows that are not explained
MOST_UNASKED = 10_000  # rows that are unmixed for an output, where they only may hold amounts
ROUGH_FIT = 0.25  # a typical misfit beyond that of a laboratory's errors


def has_parts(result: Result) -> bool:
    """Whether there are parts to list, which in a large table must be of known amounts."""
    if not (sources := sources_of(result)) or sources.obstacle:
        return False
    return sources.amounts.stated or len(result.table) <= MOST_UNASKED


def has_stated_parts(result: Result) -> bool:
    """Whether the table is known to hold amounts, so that its parts are worth reporting."""
    return has_parts(result) and required(sources_of(result)).amounts.stated


def source_titles(result: Result) -> list[str]:
    types = (s.name or tr("Type {number}", number=k) for k, s in enumerate(result.styles, 1))
    return [*types, *required(sources_of(result)).named]


def parts_in_words(result: Result, rows: Ints) -> list[str]:
    """Each row's parts as "62% type 1, 38% type 3"; empty for one that is not explained."""
    parts = required(parts_of(result))
    types = (style.name or type_name(k) for k, style in enumerate(result.styles))
    names = [*types, *required(sources_of(result)).named]
    explained = parts.misfit[rows, None] <= POOR_FIT
    percents = np.where(explained, 100 * parts.shares[rows], 0).round().astype(int)
    phrases = [[tr("{n}% {name}", n=n, name=name) for n in range(101)] for name in names]
    orders, comma = np.argsort(-parts.shares[rows], 1, "stable").tolist(), tr(", ")
    return [
        comma.join([phrases[source][row[source]] for source in order if row[source]])
        for row, order in zip(percents.tolist(), orders, strict=True)
    ]


def parts_listing(result: Result) -> Listing:
    parts, rows = required(parts_of(result)), np.arange(len(result.table))
    remarks = np.array([None, tr("mixture"), tr("not explained")])
    columns: list[ListingColumn] = [
        (tr("Sample"), "text", map(result.table.row_name, rows.tolist())),
        (tr("Cluster"), "integer", [label + 1 or None for label in result.labels.tolist()]),
        *((title, "percent", parts.shares[:, k]) for k, title in enumerate(source_titles(result))),
        (tr("Misfit"), "percent", parts.misfit),
        (tr("Parts"), "text", [words or None for words in parts_in_words(result, rows)]),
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
        (tr("Parts"), "text", parts_in_words(result, rows)),
        (tr("Misfit"), "percent", parts.misfit[rows]),
    ]
    note = _note(result, parts)
    if parts.mixed.sum() > len(rows):
        note = prose([note, tr("The workbook lists them all.")])
    return Listing.by_columns(tr("Mixtures"), columns, note)


def end_members_listing(result: Result) -> Listing:
    sources, titles = required(sources_of(result)), source_titles(result)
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
