"""Every small table, in the current language. One that does not apply to a result is None."""

from ..result import Result
from .listing import Listing
from .tables.clusters import (
    centers_listing,
    clusters_listing,
    confusion_listing,
    convergence_listing,
    cross_listing,
    history_listing,
    indices_listing,
    ranking_listing,
    summary_listing,
    traits_listing,
)
from .tables.inputs import (
    columns_listing,
    notices_listing,
    scaling_listing,
    settings_listing,
    weights_listing,
)
from .tables.studies import (
    agreement_listing,
    comparison_listing,
    fuzziness_listing,
    intervals_listing,
    noise_listing,
    scan_listing,
    stability_listing,
)

__all__ = [
    "agreement_listing",
    "centers_listing",
    "clusters_listing",
    "columns_listing",
    "comparison_listing",
    "confusion_listing",
    "convergence_listing",
    "cross_listing",
    "fuzziness_listing",
    "history_listing",
    "indices_listing",
    "intervals_listing",
    "noise_listing",
    "notices_listing",
    "quality_listings",
    "ranking_listing",
    "scaling_listing",
    "scan_listing",
    "settings_listing",
    "stability_listing",
    "summary_listing",
    "traits_listing",
    "weights_listing",
]


def quality_listings(result: Result) -> list[Listing]:
    """All that apply, with the studies that the result holds."""
    listings = (
        indices_listing(result),
        convergence_listing(result),
        confusion_listing(result),
        ranking_listing(result),
        result.scan and scan_listing(result.scan),
        fuzziness_listing(result),
        stability_listing(result),
        intervals_listing(result),
        result.comparison and comparison_listing(result.comparison),
        result.comparison and agreement_listing(result.comparison),
        noise_listing(result),
    )
    return [listing for listing in listings if listing]
