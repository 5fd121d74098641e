"""The tables of an evaluation: weights, ranks and memberships, classes, and who moved."""

import numpy as np
from msgspec.structs import replace

from ...core.arrays import Ints
from ...core.messages import Text, prose, tr
from ...core.statistics import cluster_means, entropy
from ...field import required
from ...preparation.steps.scaling import mirrored_columns
from ...presentation.listing import Listing, ListingColumn
from ...presentation.spec import ListingSpec
from ...presentation.tables.clusters import FEW_MEMBERS, few_members, with_sizes
from ...result import Result
from .ranks import panel_of, ranks_of
from .steps import Scoring

MOST_SHOWN, MOST_LISTED = 5000, 100_000  # rows in the window, and on a sheet


def weights_listing(result: Result) -> Listing:
    """The features' weights in the score; or without a ranking, the axes' in the distance."""
    pipeline, ranks = result.model.pipeline, ranks_of(result)
    titles = {feature.name: feature.title for feature in pipeline.features}
    names = pipeline.names if ranks else pipeline.axes
    lower = mirrored_columns(result.table, result.settings)
    entropies = _entropies(result, names)
    columns: list[ListingColumn] = [
        (tr("Feature"), "text", [titles.get(name, name) for name in names]),
        (tr("Direction"), "text", ["+−"[n in lower] if n in titles else None for n in names]),
        (tr("Entropy e"), "score", entropies),
        (tr("Redundancy 1 − e"), "score", entropies and [1 - e for e in entropies]),
        (tr("Weight"), "score", ranks.weights if ranks else result.feature_weights),
    ]
    note = tr("+ means that higher is better, and − that lower is.")
    return Listing.by_columns(tr("Feature weights"), columns, note)


def _entropies(result: Result, names: tuple[str, ...]) -> list[float] | None:
    """The entropies that the weights come from, if they do."""
    pipeline, settings, ranks = result.model.pipeline, result.settings, ranks_of(result)
    if ranks and not ranks.by_method:
        return [required(pipeline.step(Scoring)).entropies[name] for name in names]
    if settings.feature_weights or settings.weighting != "entropy":
        return None
    by_axis = dict(zip(pipeline.axes, result.prepared.inliers.x.T, strict=True))
    return [entropy(by_axis[name]) for name in names]


def classes_listing(result: Result) -> Listing:
    scores, labels = required(ranks_of(result)).scores, result.labels
    classes = (scores[labels == cluster] for cluster in range(result.clusters))
    lows, highs = np.transpose([(s.min(), s.max()) if len(s) else (np.nan,) * 2 for s in classes])
    columns: list[ListingColumn] = [
        (tr("Mean score"), "score", cluster_means(scores, labels, result.clusters)),
        (tr("Lowest"), "score", lows),
        (tr("Highest"), "score", highs),
    ]
    pooled = Text("Each counts as one row for each year.")
    notes = [_moves_sentence(result), pooled] if panel_of(result) else []
    if (lows[:-1] < highs[1:]).any():
        notes.append(Text("Classes follow all the features, so their scores may overlap."))
    return with_sizes(result, tr("Classes from best to worst"), columns, prose(notes))


def ranks_listing(result: Result, most_columns: int | None = None) -> Listing:
    """The scores, ranks and memberships. The compact form has only the latest year."""
    ranks, fuzzy = required(ranks_of(result)), result.fuzzifier > 1
    wanted = ranks.of_year() if most_columns else ranks.order
    rows = wanted[: MOST_SHOWN if most_columns else MOST_LISTED]
    named = panel.region if (panel := panel_of(result)) else result.table.identifier
    labels, memberships = ranks.labels[rows].tolist(), result.memberships[rows].T
    columns: list[ListingColumn] = [
        (named.title if named else tr("Source row"), "text", row_names(result, rows)),
        (tr("Score"), "score", ranks.scores[rows]),
        (tr("Rank"), "integer", ranks.ranks[rows].astype(int)),
        (tr("Cluster"), "integer", [label + 1 or None for label in labels]),
    ]
    for number, values in enumerate(memberships if fuzzy else (), 1):
        columns.append((tr("Membership {number}", number=number), "index", values))
    title = tr("Scores, ranks and membership matrix") if most_columns and fuzzy else tr("Ranking")
    notes = [tr("These are the first {count}.", count=len(rows))] if len(rows) < len(wanted) else []
    if ranks.year and most_columns:
        title = tr("{name} ({date})", name=title, date=ranks.year.text(rows[0]))
        notes.insert(0, tr("The workbook has every year."))
    elif ranks.year:
        years = np.array([*(int(year[:4]) for year in ranks.year.categories[0]), None])
        columns.insert(1, (ranks.year.title, "year", years[ranks.years[rows]]))
    return Listing.by_columns(title, columns, prose(notes), clusters=labels)


def row_names(result: Result, rows: Ints) -> list[str]:
    name = panel.region.text if (panel := panel_of(result)) else result.table.row_name
    return [name(row) for row in rows.tolist()]


def moves_listing(result: Result, most_columns: int | None = None) -> Listing:
    """Each region's cluster by year. The compact form has evenly spaced years."""
    panel, ranks, labels = required(panel_of(result)), ranks_of(result), result.labels
    count, (first, last) = len(panel.years), panel.ends
    shown = np.linspace(0, count - 1, min(count, most_columns or count)).round().astype(int)
    numbers = panel.grid(labels + 1, 0).T.tolist()
    columns: list[ListingColumn] = [
        (panel.region.title, "text", panel.names),
        *((panel.years[year], "integer", [k or None for k in numbers[year]]) for year in shown),
    ]
    notes = [Text("Under each year is the number of the cluster.")]
    if ranks:
        before, after = ranks.ranks[first].astype(int), ranks.ranks[last].astype(int)
        columns += [
            (tr("Change of class"), "text", map(_arrow, labels[first] - labels[last])),
            (tr("First rank"), "integer", before),
            (tr("Last rank"), "integer", after),
            (tr("Change of rank"), "text", map(_arrow, before - after)),
        ]
    else:
        notes.append(_moves_sentence(result))
    listing = Listing.by_columns(tr("Clusters by year"), columns, prose(notes))
    return replace(listing, rows=listing.rows[: most_columns and MOST_SHOWN])


def _moves_sentence(result: Result) -> Text:
    first, last = required(panel_of(result)).ends
    gains = result.labels[first] - result.labels[last]
    if not ranks_of(result):
        return Text(
            "From their first year to their last, {changed:,} of {count:,} changed cluster.",
            changed=int(np.count_nonzero(gains)),
            count=len(gains),
        )
    return Text(
        "From their first year to their last, {up:,} of {count:,} moved to a better class, and "
        "{down:,} to a worse one.",
        up=int((gains > 0).sum()),
        down=int((gains < 0).sum()),
        count=len(gains),
    )


def _arrow(gain: int) -> str:
    return f"{'↑' if gain > 0 else '↓'}{abs(gain)}" if gain else "—"


def named_members(result: Result) -> tuple[str, list[str]] | None:
    """Name each class's regions as they stood in the last year, or else its rows from the best."""
    if (panel := panel_of(result)) and len(panel.names) <= FEW_MEMBERS:
        last, names = panel.grid(result.labels, -1)[:, -1], np.array(panel.names)
        title = tr("{name} ({date})", name=tr("Members"), date=panel.years[-1])
        return title, [tr(", ").join(names[last == k]) for k in range(result.clusters)]
    return few_members(result, ranks.scores) if (ranks := ranks_of(result)) else None


LISTINGS = (
    ListingSpec(
        classes_listing,
        Text("Classes from best to worst"),
        sheet="overview",
        applies=ranks_of,
        in_terminal=True,
        on_first_page=True,
    ),
    ListingSpec(
        weights_listing,
        Text("Feature weights"),
        sheet="settings",
        applies=lambda result: ranks_of(result) or result.feature_weights is not None,
        for_new_rows=True,
    ),
    ListingSpec(
        ranks_listing,
        Text("Ranking"),
        sheet=Text("Each row's score, rank and memberships, from the best."),
        applies=ranks_of,
        for_new_rows=True,
        compact=ranks_listing,
        figures=("scores",),
    ),
    ListingSpec(
        moves_listing,
        Text("Clusters by year"),
        sheet=Text("Who moved between the clusters."),
        applies=panel_of,
        compact=moves_listing,
        figures=("moves",),
    ),
)
