"""The plots of the fields of work, in the order in which they are offered."""

from gui.plots.fields import curves, parts, ranking, sites, water, zones
from gui.plots.figure import PlotData

ZONE_PLOTS = (zones.ZONE_MAP, zones.UNCERTAINTY_MAP, zones.REDUCTION)
# A result opens on the first of these that applies. The others follow the scatter plot and map.
LEADING_PLOTS = (*ZONE_PLOTS, curves.CURVES, ranking.MOVES, ranking.SCORES)
FURTHER_PLOTS = (water.PIPER, water.STIFF, parts.PARTS, sites.SITE_MAP, sites.VISITS)


def opens_on_map(data: PlotData) -> bool:
    """Whether the rows cover an area that could be zoned, so that the map shows them best."""
    return any(offer.code == "field_points" for offer in data.result.offers)
