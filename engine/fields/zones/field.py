"""What is offered and said about points that cover a field."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...analysis.coordinates import coordinates
from ...core.formats import format_number
from ...core.messages import Fix, Notice, Text
from ...core.parameters import AUTO, Settings
from ...table.table import Table
from ..field import Field
from ..water.ions import ion_columns
from .options import ZONE_OPTIONS

if TYPE_CHECKING:
    from ...result import Result

WIDEST_FIELD = 5000  # meters
FIELD_POINTS, REGION_POINTS = 40, 1000
FRIDGEN = (
    "Fridgen, J. J. et al. (2004). Management Zone Analyst (MZA): software for subfield "
    "management zone delineation. Agronomy Journal 96, 100–108."
)


def _suits(table: Table, settings: Settings) -> bool:
    """A field's points lie close together; a wider area must have many. Wells are no field."""
    if settings.zones or settings.x or settings.y:
        return True
    if len(table) < FIELD_POINTS or not (found := coordinates(table)):
        return False
    if all(column.axis for column in table.measurements) or ion_columns(table, settings.ions):
        return False
    return len(table) >= REGION_POINTS or found.width <= WIDEST_FIELD


def _offer(table: Table, settings: Settings) -> Notice | None:
    fix = Fix(Text("Make management zones"), {"zones": True}, view="zones")
    offer = Notice("field_points", Text("These points cover an area on the map."), fix=fix)
    return None if settings.zones else offer


def _notices(result: "Result") -> Iterator[Notice]:
    found = result.zones and coordinates(result.table)
    if found and not (found.in_degrees or found.east.unit) and found.meters()[0] == 1:
        message = Text(
            "“{east}” and “{north}” have no unit. The areas take them to be in meters.",
            east=found.east.name,
            north=found.north.name,
        )
        yield Notice("meters_assumed", message)


def _describe(result: "Result") -> Iterator[Text]:
    if not (zoning := result.zones):
        return
    if zoning.neighbors:
        yield Text(
            "To form zones, each point's prepared values were first moved two thirds of the way to "
            "the mean of the point and its {count} nearest neighbors on the map. After clustering, "
            "the memberships were averaged over the same neighbors.",
            count=zoning.neighbors,
        )
    if zoning.least:
        yield Text(
            "Patches under {least} ha were merged into the adjoining zone in which their "
            "membership was highest.",
            least=format_number(zoning.least),
        )
    if result.decision and result.asked.clusters == AUTO:
        yield from result.decision.reasons
    yield Text(
        "The zones formed {patches:patch|patches} and reduced the variance of the prepared "
        "features by {share:.1%}. FPI and NCE follow Fridgen et al. (2004).",
        patches=zoning.patches,
        share=zoning.variance_reduction,
    )


def _settled(result: "Result") -> dict[str, float]:
    zoning = result.zones
    return {"smooth": zoning.neighbors, "min_patch": zoning.least} if zoning else {}


ZONES = Field(
    Text("Zones"),
    ZONE_OPTIONS,
    _suits,
    _offer,
    _notices,
    _describe,
    _settled,
    lambda result: [FRIDGEN] * bool(result.zones),
)
