"""The table of centers, for a narrow panel or an upright page."""

from engine.core.formats import Format
from engine.core.messages import tr
from engine.presentation.listing import Listing
from engine.presentation.listings import centers_listing
from engine.result import Result


def upright_centers(result: Result, most: int) -> Listing:
    """With a row for each feature, if there are more than `most`, and more than clusters."""
    listing, count = centers_listing(result), len(result.features)
    if count <= max(result.clusters, most):
        return listing
    columns: list[tuple[str, Format]] = [(tr("Feature"), "text")]
    columns += [(name, "number") for name in result.names]
    rows = zip(listing.headers[-count:], *result.centers.tolist(), strict=True)
    return Listing.of(listing.title, columns, rows, listing.note)
