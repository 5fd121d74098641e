"""The fields of work for a ranking and for a table of regions: their offers and notices."""

from collections.abc import Iterator

from ...clustering.methods.weighted import ZOU
from ...clustering.model import Placement
from ...core.arrays import Floats
from ...core.messages import Fix, Notice, Text, tr
from ...core.parameters import AUTO, Settings
from ...field import Field
from ...preparation.steps.gaps import MISSING
from ...preparation.steps.scaling import LOWER_IS_BETTER
from ...result import Result
from ...table.panel import distinct_regions, is_regional
from ...table.table import Table
from .formulas import formulas
from .listings import named_members
from .ranks import panel_of, ranks_of, region_and_year
from .steps import RANK


def _offer(table: Table, settings: Settings) -> Notice | None:
    if settings.rank or settings.method != "weighted" or settings.zones:
        return None
    message = Text("The weights can also give each row a score and a rank.")
    return Notice("ranking", message, fix=Fix(RANK.label, {"rank": True}))


def _lists_regions(table: Table, _: Settings) -> object:
    return table.identifier and len(table.measurements) > 1 and is_regional(table.identifier)


def _offer_for_regions(table: Table, settings: Settings) -> Notice | None:
    if settings.rank or settings.method != AUTO or settings.zones:
        return None
    message = Text("These are regions. Ranking puts their classes in order.")
    if found := region_and_year(table, settings):
        regions, years = distinct_regions(found[0])[0], found[1].categories[0]
        message = Text(
            "These are {count:,} regions, from {first} to {last}. Ranking shows who moved up.",
            count=len(regions),
            first=years[0],
            last=years[-1],
        )
    changes = {"rank": True, "method": "weighted", "missing": settings.missing}
    return Notice("regions", message, fix=Fix(Text("Rank them by entropy weights"), changes))


def _notices(result: Result) -> Iterator[Notice]:
    if ranks_of(result) and not result.settings.lower_is_better:
        message = Text(
            "Higher counts as better in every feature. If any is a cost or a harm, mark it under "
            "“{option}”.",
            option=LOWER_IS_BETTER.label,
        )
        yield Notice("directions_assumed", message)
    by_median = result.prepared.filled and result.settings.missing == "median"
    if by_median and ranks_of(result) and panel_of(result):
        message = Text(
            "Gaps were filled with the median of all regions and years, which can move a region "
            "by itself."
        )
        fix = Fix(MISSING.choices["similar"], {"missing": "similar"})
        yield Notice("gaps_across_regions", message, fix=fix)


def _describe(result: Result) -> Iterator[Text]:
    if not (ranks := ranks_of(result)):
        return
    entropy_weights = Text("their entropy weights (Zou et al. 2006)")
    yield Text(
        "A row's score was the sum of its features, each scaled from 0 at the worst value to 1 at "
        "the best, times {weights}. The clusters were numbered by their mean score, from the best.",
        weights=Text("these weights") if ranks.by_method else entropy_weights,
    )
    if ranks.year:
        yield Text(
            "All years were pooled for the scaling, the weights and the centers, so that they "
            "compare; ranks are within each year."
        )


def _columns(placement: Placement) -> Iterator[tuple[str, str, Floats, int]]:
    if ranks := ranks_of(placement):
        yield "score", tr("Score"), ranks.scores, 4
        yield "rank", tr("Rank"), ranks.ranks, 0


RANKING = Field[Result](
    lambda table, settings: settings.rank or settings.method == "weighted",
    (RANK, LOWER_IS_BETTER),
    Text("Ranking"),
    _offer,
    _notices,
    _describe,
    sources=lambda result: [ZOU] if ranks_of(result) and result.feature_weights is None else [],
    formulas=formulas,
    columns=_columns,
    members=named_members,
    attributes={"ranking": lambda rows: (ranks := ranks_of(rows)) and ranks.as_frame()},
)
REGIONS = Field[Result](
    _lists_regions,
    offer=_offer_for_regions,
    repeated=lambda result: panel.region if (panel := panel_of(result)) else None,
)
FIELDS = (RANKING, REGIONS)
