"""The fields of work for zones and for any map: when they apply, and what they say of a result."""

from collections.abc import Iterator

from ...analysis.coordinates import coordinates
from ...core.formats import format_number
from ...core.messages import Fix, Notice, Text
from ...core.parameters import AUTO, Settings
from ...field import Field
from ...options import CRS
from ...result import Result
from ...table.table import Table
from ..water.ions import ion_columns
from .fitting import YIELD, fit_zones
from .options import OPTIONS
from .smoothing import EDGE
from .steps import Spikes
from .verdict import judge_zones
from .zoning import RECORDS, zoning_of

WIDEST_FIELD = 5000  # meters
FIELD_POINTS, REGION_POINTS = 40, 1000  # the fewest within that width, and in a wider area
FRIDGEN = (
    "Fridgen, J. J. et al. (2004). Management Zone Analyst (MZA): software for subfield "
    "management zone delineation. Agronomy Journal 96, 100–108."
)


def _covers_field(table: Table, settings: Settings) -> bool:
    """Whether the points cover a field: close together, or else very many. Wells are no field."""
    if settings.zones or settings.x or settings.y:
        return True
    if len(table) < FIELD_POINTS or not (found := coordinates(table, settings.crs)):
        return False
    if all(column.axis for column in table.measurements) or ion_columns(table, settings.ions):
        return False
    return len(table) >= REGION_POINTS or found.width <= WIDEST_FIELD


def _offer(table: Table, settings: Settings) -> Notice | None:
    if not settings.zones:
        message = Text("These points cover a field. Zones follow the map, and skip spikes.")
        fix = Fix(Text("Make management zones"), {"zones": True}, view="zones")
        return Notice("field_points", message, fix=fix)
    chosen = settings.features is not None or settings.roles
    if chosen or len(table.measurements) < 2 or any(YIELD.search(c.name) for c in table.columns):
        return None
    message = Text("If a column is the yield, uncheck it under Features to number the zones by it.")
    return Notice("yield_unknown", message)


def _has_lengths(table: Table, settings: Settings) -> bool:
    """Whether the coordinates may need a coordinate system, as longitude and latitude do not."""
    found = coordinates(table, settings.crs)
    return bool(found and (settings.crs or not found.in_degrees))


def _map_notices(result: Result) -> Iterator[Notice]:
    """What was guessed about the coordinates, if areas or a place on the earth depend on it."""
    crs = result.settings.crs
    if not (found := (crs or zoning_of(result)) and coordinates(result.table, crs)):
        return
    yield from found.notices(crs)
    if not (crs or found.east.unit) and found.unit == 1:
        message = Text(
            "“{east}” and “{north}” have no unit. The areas take them to be in meters. For a GIS, "
            "give their coordinate system.",
            east=found.east.name,
            north=found.north.name,
        )
        yield Notice("meters_assumed", message)


def _describe(result: Result) -> Iterator[Text]:
    if not (zoning := zoning_of(result)):
        return
    if zoning.neighbors:
        yield Text(
            "To form zones, each point's prepared values were first moved two thirds of the way to "
            "the mean of the point and its {count} nearest neighbors on the map. After clustering, "
            "the memberships were averaged over the same neighbors.",
            count=zoning.neighbors,
        )
    if zoning.neighbors and result.prepared.pipeline.step(Spikes):
        yield Text(
            "A neighbor did not count if it differed by more than {edge} times the root mean "
            "square difference between neighbors.",
            edge=EDGE,
        )
    if zoning.min_patch:
        yield Text(
            "Patches under {least} ha were merged into the adjoining zone in which their "
            "membership was highest.",
            least=format_number(zoning.min_patch),
        )
    if zoning.scattered:
        yield Text(
            "The first fit gave a cluster too scattered to keep a patch, so the centers were "
            "found again without its {count:point|points}.",
            count=zoning.scattered,
        )
    if zoning.ordered_by:
        yield Text("The zones were numbered by their mean {names}.", names=zoning.ordered_by)
    if result.decision and result.asked.clusters == AUTO:
        yield from result.decision.reasons
    yield Text(
        "The zones formed {patches:patch|patches} and reduced the variance of the prepared "
        "features by {share:.0%}. The fuzziness performance index (Fridgen et al. 2004) was "
        "{fpi:.3f}, and the partition entropy divided by ln c (NCE) was {nce:.3f}.",
        fpi=zoning.division.fpi,
        nce=zoning.division.nce,
        patches=zoning.patches,
        share=zoning.variance_reduction,
    )


def _settled(result: Result) -> dict[str, float]:
    zoning = zoning_of(result)
    return {"smooth": zoning.neighbors, "min_patch": zoning.min_patch} if zoning else {}


ZONES = Field[Result](
    _covers_field,
    OPTIONS,
    Text("Zones"),
    _offer,
    describe=_describe,
    settled=_settled,
    sources=lambda result: [FRIDGEN] if zoning_of(result) else [],
    attributes={"zones": zoning_of},
    fit=fit_zones,
    judge=lambda result: judge_zones(result, zoning) if (zoning := zoning_of(result)) else None,
    records=RECORDS,
)
MAP = Field[Result](_has_lengths, (CRS,), Text("Map"), notices=_map_notices)
FIELDS = (ZONES, MAP)
