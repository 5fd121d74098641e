"""Listings that only some methods have: the medoids, and the steps of fuzzy equivalence."""

import numpy as np

from ...clustering.methods.closure import (
    classes_at,
    classes_of,
    closure,
    cuts,
    f_statistic,
    similarity_of,
)
from ...core.arrays import Floats, Ints
from ...core.messages import prose, tr
from ...core.parameters import AUTO
from ...result import Result
from ..listing import Listing, ListingColumn
from .clusters import headed

MOST_SHOWN = 100  # rows of a matrix, and cuts


def medoids_listing(result: Result) -> Listing | None:
    if (medoids := result.medoids) is None:
        return None
    columns: list[ListingColumn] = [
        (tr("Cluster"), "text", result.names),
        (tr("Medoid"), "text", map(result.table.distinct_name, medoids.tolist())),
        (tr("Row"), "integer", result.table.source_rows[medoids]),
    ]
    return Listing.by_columns(tr("Medoids"), columns, clusters=range(result.clusters))


def has_chain(result: Result) -> bool:
    """Whether the method was fuzzy equivalence, which puts the rows in a dendrogram."""
    return "chain" in result.model.fit.learned


def has_matrices(result: Result) -> bool:
    """Whether fuzzy equivalence had so few rows that its matrices can be shown."""
    return has_chain(result) and len(result.model.fit.learned["chain"]) <= MOST_SHOWN


def chain_rows(result: Result) -> Ints:
    """The table's rows, in the order of the dendrogram."""
    return result.prepared.inliers.rows[result.model.fit.learned["chain"]]


def cuts_listing(result: Result) -> Listing:
    """The classes at each level λ, from the finest to the coarsest as in textbooks."""
    from scipy.special import fdtri

    fit, chosen = result.model.fit, classes_of(result.model.fit)[-1] + 1
    points, levels = fit.learned["points"], fit.learned["levels"]
    rising, every = cuts(levels)
    shown = [k for k, count in enumerate(every) if k < MOST_SHOWN or count == chosen][::-1]
    counts, classes = every[shown], [classes_at(levels, cut) for cut in rising[shown]]
    members = (_members(result, labels) for labels in classes)
    columns: list[ListingColumn] = [
        ("λ", "number", rising[shown]),
        (tr("Cluster count"), "integer", counts),
        ("F", "number", [f_statistic(points, labels) for labels in classes]),
        (tr("Critical F (5%)"), "number", fdtri(counts - 1, len(points) - counts, 0.95)),
        (tr("Classes"), "text", members if has_matrices(result) else None),
    ]
    about = tr(
        "Each set of classes holds from its λ down to just above that of the next line. F is the "
        "variance between the classes over that within them; higher is better."
    )
    notes = [about]
    if result.settings_in_use.cut == result.settings_in_use.clusters == AUTO:
        notes.append(tr("Cuts into very many small classes are not chosen, whatever their F."))
    if len(shown) < len(every):
        notes.append(tr("Only the cuts with the fewest classes are listed."))
    marked = counts.tolist().index(chosen)
    return Listing.by_columns(tr("λ cuts"), columns, prose(notes), marked=marked)


def similarity_listing(result: Result) -> Listing:
    similarities = similarity_of(result.model.fit).matrix(result.model.fit.learned["points"])
    return _matrix(result, tr("Similarity matrix"), similarities)


def closure_listing(result: Result) -> Listing:
    return _matrix(result, tr("Transitive closure"), closure(result.model.fit.learned["levels"]))


def _members(result: Result, classes: Ints) -> str:
    groups = np.split(chain_rows(result), np.flatnonzero(np.diff(classes)) + 1)
    ordered = sorted(sorted(group.tolist()) for group in groups)
    return " ".join("{" + ", ".join(map(result.table.row_name, rows)) + "}" for rows in ordered)


def _matrix(result: Result, title: str, values: Floats) -> Listing:
    """List a matrix that is in the dendrogram's order, in the table's order."""
    rows = chain_rows(result)
    order = np.argsort(rows)
    names = [str(result.table.distinct_name(row)) for row in rows[order].tolist()]
    cells = zip(names, *values[np.ix_(order, order)].T, strict=True)
    return Listing.of(title, [*headed([tr("Row")], "text"), *headed(names, "index")], cells)
