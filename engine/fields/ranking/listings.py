"""The tables of an evaluation: weights, ranks and memberships, classes, and who moved."""

from collections.abc import Iterable

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.formats import Format
from ...core.messages import Text, prose, tr
from ...core.statistics import cluster_means, entropy
from ...preparation.steps.scaling import mirrored_columns
from ...presentation.listing import Listing
from ...presentation.spec import ListingSpec
from ...presentation.tables.clusters import FEW_MEMBERS, few_members
from ...result import Result
from .ranks import panel_of, ranks_of
from .steps import Scoring, method_weights

Cells = dict[tuple[str, Format], Iterable[object]]
MOST_SHOWN, MOST_LISTED = 5000, 100_000  # rows in the window, and on a sheet


def weights_listing(result: Result) -> Listing:
    """The weights of the score; or else those of the distance."""
    pipeline, fit = result.model.pipeline, result.model.fit
    titles = {feature.name: feature.title for feature in pipeline.features}
    names = pipeline.names if ranks_of(result) else pipeline.axes
    weights = (
        s.weights(pipeline, fit.learned)
        if (s := pipeline.step(Scoring))
        else fit.learned["feature_weights"]
    )
    lower = mirrored_columns(result.table, result.settings)
    cells: Cells = {
        (tr("Feature"), "text"): (titles.get(name, name) for name in names),
        (tr("Direction"), "text"): ("+−"[n in lower] if n in titles else None for n in names),
    }
    if (entropies := _entropies(result, names)) is not None:
        cells[tr("Entropy e"), "score"] = entropies
        cells[tr("Redundancy 1 − e"), "score"] = 1 - entropies
    cells[tr("Weight"), "score"] = weights
    note = tr("+ means that higher is better, and − that lower is.")
    return Listing.of(tr("Feature weights"), list(cells), zip(*cells.values(), strict=True), note)


def _entropies(result: Result, names: tuple[str, ...]) -> Floats | None:
    """Those that the weights come from, if they do."""
    pipeline, settings = result.model.pipeline, result.settings
    scoring = pipeline.step(Scoring)
    if scoring and method_weights(pipeline, result.model.fit.learned) is None:
        return np.array([scoring.entropies[name] for name in names])
    if settings.feature_weights or settings.weighting != "entropy":
        return None
    lines = dict(zip(pipeline.axes, result.prepared.core.x.T, strict=True))
    return np.array([entropy(lines[name]) for name in names])


def classes_listing(result: Result) -> Listing:
    ranks = ranks_of(result)
    assert ranks
    scores, labels = ranks.scores, result.labels
    means = cluster_means(scores, labels, result.clusters)
    own = [scores[labels == cluster] for cluster in range(result.clusters)]
    lows, highs = np.transpose([(s.min(), s.max()) if len(s) else (np.nan, np.nan) for s in own])
    rows = zip(result.names, result.sizes, means, lows, highs, strict=True)
    columns: list[tuple[str, Format]] = [(tr("Cluster"), "text"), (tr("Rows"), "integer")]
    columns += [(title, "score") for title in (tr("Mean score"), tr("Lowest"), tr("Highest"))]
    pooled = Text("Each counts as one row for each year.")
    notes = [moves_sentence(result), pooled] if panel_of(result) else []
    if (lows[:-1] < highs[1:]).any():
        notes.append(Text("Classes follow all the features, so their scores may overlap."))
    title = tr("Classes from best to worst")
    return Listing.of(title, columns, rows, prose(notes), range(result.clusters))


def ranks_listing(result: Result, most_columns: int | None = None) -> Listing:
    """With the membership matrix. Where room is short, of the latest year only."""
    ranks, table = ranks_of(result), result.table
    assert ranks
    wanted = ranks.of_year() if most_columns else ranks.order
    rows = wanted[: MOST_SHOWN if most_columns else MOST_LISTED]
    named = panel.region if (panel := panel_of(result)) else table.identifier
    cells: Cells = {(named.title if named else tr("Source row"), "text"): row_names(result, rows)}
    if ranks.year and not most_columns:
        years = [*(int(year[:4]) for year in ranks.year.categories[0]), None]
        cells[ranks.year.title, "year"] = [years[year] for year in ranks.years[rows].tolist()]
    columns: list[tuple[str, Format]] = [*cells, (tr("Score"), "score")]
    columns += [(tr("Rank"), "integer"), (tr("Cluster"), "integer")]
    labels = ranks.labels[rows].tolist()
    lines = [*cells.values(), ranks.scores[rows].tolist(), ranks.ranks[rows].astype(int).tolist()]
    lines.append([label + 1 or None for label in labels])
    title, notes = tr("Ranking"), []
    if result.fuzzifier > 1:
        numbers = range(1, result.clusters + 1)
        columns += [(tr("Membership {number}", number=k), "index") for k in numbers]
        lines += result.memberships[rows].T.tolist()
        title = tr("Scores, ranks and membership matrix") if most_columns else title
    if ranks.year and most_columns:
        title = tr("{name} ({date})", name=title, date=ranks.year.text(rows[0]))
        notes.append(tr("The workbook has every year."))
    if len(rows) < len(wanted):
        notes.append(tr("These are the first {count}.", count=len(rows)))
    return Listing.of(title, columns, zip(*lines, strict=True), prose(notes), labels)


def row_names(result: Result, rows: Ints) -> list[str]:
    name = panel.region.text if (panel := panel_of(result)) else result.table.row_name
    return [name(row) for row in rows.tolist()]


def moves_listing(result: Result, most_columns: int | None = None) -> Listing:
    """Each region's cluster by year. Where room is short, in evenly spaced years."""
    panel, ranks, labels = panel_of(result), ranks_of(result), result.labels
    assert panel
    count = len(panel.years)
    shown = np.linspace(0, count - 1, min(count, most_columns or count)).round().astype(int)
    first, last = panel.ends
    columns: list[tuple[str, Format]] = [(panel.region.title, "text")]
    columns += [(panel.years[year], "integer") for year in shown]
    grid = panel.grid(labels, -1)[:, shown].T.tolist()
    lines: list[Iterable[object]] = [panel.names, *([k + 1 or None for k in own] for own in grid)]
    if ranks:
        columns += [(tr("Change of class"), "text"), (tr("First rank"), "integer")]
        columns += [(tr("Last rank"), "integer"), (tr("Change of rank"), "text")]
        before, after = ranks.ranks[first].astype(int), ranks.ranks[last].astype(int)
        lines += [
            map(_move, labels[first] - labels[last]),
            before,
            after,
            map(_move, before - after),
        ]
    rows = list(zip(*lines, strict=True))[: most_columns and MOST_SHOWN]
    notes = [Text("Under each year is the number of the cluster.")]
    notes += [] if ranks else [moves_sentence(result)]
    return Listing.of(tr("Clusters by year"), columns, rows, prose(notes))


def moves_sentence(result: Result) -> Text:
    panel = panel_of(result)
    assert panel
    first, last = panel.ends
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


def _move(gain: int) -> str:
    return f"{'↑' if gain > 0 else '↓'}{abs(gain)}" if gain else "—"


def named_members(result: Result) -> tuple[str, list[str]] | None:
    """The regions as they stood in the last year, or else the rows from the best."""
    if (panel := panel_of(result)) and len(panel.names) <= FEW_MEMBERS:
        last, names = panel.grid(result.labels, -1)[:, -1], np.array(panel.names)
        title = tr("{name} ({date})", name=tr("Members"), date=panel.years[-1])
        return title, [tr(", ").join(names[last == k]) for k in range(result.clusters)]
    return few_members(result, ranks.scores) if (ranks := ranks_of(result)) else None


LISTINGS = (
    ListingSpec(
        classes_listing,
        Text("Classes from best to worst"),
        "clusters",
        "overview",
        applies=ranks_of,
        in_terminal=True,
        on_first_page=True,
    ),
    ListingSpec(
        weights_listing,
        Text("Feature weights"),
        "clusters",
        "settings",
        applies=lambda result: ranks_of(result) or result.feature_weights is not None,
        for_new_rows=True,
    ),
    ListingSpec(
        ranks_listing,
        Text("Ranking"),
        "clusters",
        Text("Each row's score, rank and memberships, from the best."),
        applies=ranks_of,
        for_new_rows=True,
        compact=ranks_listing,
        figures=("scores",),
    ),
    ListingSpec(
        moves_listing,
        Text("Clusters by year"),
        "clusters",
        Text("Who moved between the clusters."),
        applies=panel_of,
        compact=moves_listing,
        figures=("moves",),
    ),
)
