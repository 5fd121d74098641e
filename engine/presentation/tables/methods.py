"""Listings that only some methods have: the medoids, and the steps of fuzzy equivalence."""

import numpy as np

from ...clustering.equivalence import classes_at, closure, cuts, f_statistic
from ...clustering.methods.closure import classes_of, similarity_of
from ...core.arrays import Floats, Ints
from ...core.formats import Format
from ...core.messages import prose, tr
from ...core.parameters import AUTO
from ...result import Result
from ..listing import Listing
from .clusters import headed

MOST_SHOWN = 100  # rows of a matrix, and cuts


def medoids_listing(result: Result) -> Listing | None:
    if (medoids := result.medoids) is None:
        return None
    table = result.table
    columns = [*headed([tr("Cluster"), tr("Medoid")], "text"), *headed([tr("Row")], "integer")]
    rows = [
        (name, table.distinct_name(row), table.source_rows[row])
        for name, row in zip(result.names, medoids.tolist(), strict=True)
    ]
    return Listing.of(tr("Medoids"), columns, rows, clusters=range(result.clusters))


def has_chain(result: Result) -> bool:
    return "chain" in result.model.fit.learned


def has_matrices(result: Result) -> bool:
    return has_chain(result) and len(result.model.fit.learned["chain"]) <= MOST_SHOWN


def chain_rows(result: Result) -> Ints:
    """The table's rows, in the order of the dendrogram."""
    return result.prepared.core.rows[result.model.fit.learned["chain"]]


def cuts_listing(result: Result) -> Listing:
    """From the finest classes to the coarsest, as textbooks go."""
    from scipy.special import fdtri

    fit, named = result.model.fit, has_matrices(result)
    points, levels = fit.learned["points"], fit.learned["levels"]
    rising, counts = cuts(levels)
    columns: list[tuple[str, Format]] = [
        ("λ", "number"),
        (tr("Cluster count"), "integer"),
        ("F", "number"),
        (tr("Critical F (5%)"), "number"),
    ]
    chosen, rows = classes_of(fit)[-1] + 1, []
    shown = [k for k, count in enumerate(counts) if k < MOST_SHOWN or count == chosen][::-1]
    for cut, count in zip(rising[shown], counts[shown], strict=True):
        classes, critical = classes_at(levels, cut), fdtri(count - 1, len(points) - count, 0.95)
        members = [_members(result, classes)] if named else []
        rows.append((cut, count, f_statistic(points, classes), critical, *members))
    notes = [
        tr(
            "Each set of classes holds from its λ down to just above that of the next line. F is "
            "the variance between the classes over that within them; higher is better."
        )
    ]
    if result.settings_in_use.cut == result.settings_in_use.clusters == AUTO:
        notes.append(tr("Cuts into very many small classes are not chosen, whatever their F."))
    if len(shown) < len(counts):
        notes.append(tr("Only the cuts with the fewest classes are listed."))
    columns += headed([tr("Classes")] * named, "text")
    marked = counts[shown].tolist().index(chosen)
    return Listing.of(tr("λ cuts"), columns, rows, prose(notes), marked=marked)


def similarity_listing(result: Result) -> Listing:
    fit = result.model.fit
    return _matrix(
        result, tr("Similarity matrix"), similarity_of(fit).matrix(fit.learned["points"])
    )


def closure_listing(result: Result) -> Listing:
    return _matrix(result, tr("Transitive closure"), closure(result.model.fit.learned["levels"]))


def _members(result: Result, classes: Ints) -> str:
    groups = np.split(chain_rows(result), np.flatnonzero(np.diff(classes)) + 1)
    ordered = sorted(sorted(group.tolist()) for group in groups)
    return " ".join("{" + ", ".join(map(result.table.row_name, rows)) + "}" for rows in ordered)


def _matrix(result: Result, title: str, values: Floats) -> Listing:
    """In the table's order."""
    rows = chain_rows(result)
    order = np.argsort(rows)
    names = [str(result.table.distinct_name(row)) for row in rows[order].tolist()]
    lines = zip(names, *values[np.ix_(order, order)].T, strict=True)
    return Listing.of(title, [*headed([tr("Row")], "text"), *headed(names, "index")], lines)
