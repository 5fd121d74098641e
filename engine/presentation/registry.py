"""Which listings a result has, and where each is shown. Every output walks this one list."""

from collections.abc import Callable, Iterator

from ..core.messages import Text
from ..core.progress import UNWATCHED, Progress
from ..plugins import declared
from ..result import Result
from .listing import Listing
from .spec import ListingSpec, never
from .tables import clusters, differences, inputs, members, methods, profile, studies

LISTINGS = [
    ListingSpec(
        clusters.clusters_listing,
        sheet="overview",
        compact=clusters.cards_listing,
        on_first_page=True,
    ),
    ListingSpec(profile.money_listing, sheet="overview", on_first_page=True),
    ListingSpec(members.attention_listing, sheet="overview", in_short_report=never),
    ListingSpec(
        profile.profile_listing,
        Text("Profile"),
        sheet="overview",
        compact=lambda result, _: profile.profile_listing(result, profile.PRINTED_ROWS),
        in_short_report=profile.adds_to_first_page,
    ),
    *declared("listings", "LISTINGS"),
    ListingSpec(
        clusters.centers_listing,
        sheet=Text("The center of each cluster as the method found it, in the original units."),
        for_new_rows=True,
        compact=clusters.transposed_centers,
        in_short_report=never,
        figures=("scatter", "map", "profiles"),
    ),
    ListingSpec(
        members.members_listing,
        Text("Members"),
        sheet=Text("The rows of each cluster, the surest first."),
        for_new_rows=True,
        compact=members.roster_listing,
        in_short_report=never,
    ),
    ListingSpec(
        differences.differences_listing,
        sheet=Text(
            "Each measured column's mean in each cluster, with the tests of their differences."
        ),
        compact=lambda result, _: differences.means_listing(result),
        in_short_report=never,
        figures=("boxes",),
    ),
    ListingSpec(
        methods.medoids_listing,
        Text("Medoids"),
        sheet="overview",
        applies=lambda result: result.medoids is not None,
        in_terminal=True,
    ),
    ListingSpec(
        methods.cuts_listing,
        Text("λ cuts"),
        sheet=Text("The classes at every level λ."),
        applies=methods.has_chain,
        figures=("dendrogram",),
    ),
    ListingSpec(
        methods.similarity_listing,
        Text("Similarity matrix"),
        "appendix",
        Text("How similar each row is to each other, from 0 to 1."),
        applies=methods.has_matrices,
    ),
    ListingSpec(
        methods.closure_listing,
        Text("Transitive closure"),
        "appendix",
        Text("The highest level λ at which two rows share a class."),
        applies=methods.has_matrices,
    ),
    ListingSpec(
        clusters.summary_listing,
        chapter="appendix",
        sheet=Text("Statistics of each feature in each cluster."),
        for_new_rows=True,
    ),
    ListingSpec(
        differences.categories_listing,
        Text("Categories"),
        sheet=Text("Each category's values, counted in each cluster."),
        applies=lambda result: result.categories,
        compact=differences.shares_listing,
        in_short_report=never,
        figures=("shares",),
    ),
    ListingSpec(
        clusters.indices_listing,
        Text("Indices"),
        "quality",
        in_short_report=never,
        figures=("silhouette", "memberships"),
    ),
    ListingSpec(
        clusters.convergence_listing,
        None,
        "quality",
        in_short_report=never,
        figures=("convergence",),
    ),
    ListingSpec(
        clusters.confusion_listing,
        Text("Confusion matrix"),
        "quality",
        applies=lambda result: result.agreement,
    ),
    ListingSpec(clusters.ranking_listing, chapter="appendix"),
    ListingSpec(studies.counts_listing, None, "studies", in_short_report=never, figures=("scan",)),
    ListingSpec(
        studies.fuzziness_listing,
        chapter="studies",
        in_terminal=True,
        note_only=True,
        figures=("fuzziness",),
    ),
    ListingSpec(studies.stability_listing, None, "studies", in_terminal=True),
    ListingSpec(studies.intervals_listing, chapter="appendix"),
    ListingSpec(
        studies.variants_listing, None, "studies", in_terminal=True, figures=("comparison",)
    ),
    ListingSpec(studies.agreement_listing, None, "studies", in_short_report=never),
    ListingSpec(
        members.compared_rows_listing,
        Text("Clusters by variant"),
        "studies",
        Text("Each row's cluster under each variant that was compared."),
        applies=lambda result: result.comparison,
        compact=members.compared_rows_listing,
        in_short_report=never,
    ),
    ListingSpec(studies.noise_listing, None, "studies", in_terminal=True, figures=("noise",)),
    ListingSpec(
        inputs.settings_listing,
        Text("Settings"),
        "appendix",
        "settings",
        for_new_rows=True,
        compact=inputs.settings_listing,
        figures=("correlation",),
    ),
    ListingSpec(inputs.scaling_listing, None, "appendix", "settings", for_new_rows=True),
]


def is_in_short_report(spec: ListingSpec, result: Result) -> bool:
    replaced = any(spec.make in other.replaces and other.applies(result) for other in LISTINGS)
    return spec.chapter != "appendix" and bool(spec.in_short_report(result)) and not replaced


def listings(
    result: Result, wanted: Callable[[ListingSpec], object], progress: Progress = UNWATCHED
) -> Iterator[tuple[ListingSpec, Listing]]:
    """Make the wanted listings that have something to show, in the current language."""
    for spec, part in progress.each(list(filter(wanted, LISTINGS))):
        if listing := spec.listing(result, None, part):
            yield spec, listing
