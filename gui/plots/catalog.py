"""Every plot of a table or a result, in the order in which they are offered."""

from gui.plots.fields import curves, parts, ranking, sites, water, zones
from gui.plots.figure import Plot, PlotData
from gui.plots.result.differences import CLUSTER_BOXES, PROFILES, SHARES
from gui.plots.result.map import MAP
from gui.plots.result.memberships import MEMBERSHIPS, SILHOUETTE
from gui.plots.result.methods import CONVERGENCE, DENDROGRAM, WEIGHTS
from gui.plots.result.scatter import SCATTER
from gui.plots.table import CORRELATION, HISTOGRAMS, SCALING

# A result opens on the first of these that applies, which the scatter plot always does.
RESULT_PLOTS = (
    zones.ZONE_MAP, zones.UNCERTAINTY_MAP, zones.REDUCTION, curves.CURVES, ranking.MOVES,
    ranking.SCORES, DENDROGRAM, SCATTER, MAP, water.PIPER, water.STIFF, parts.PARTS, sites.SITE_MAP,
    sites.VISITS, PROFILES, CLUSTER_BOXES, SHARES, WEIGHTS, MEMBERSHIPS, SILHOUETTE, CONVERGENCE,
)  # fmt: skip
TABLE_PLOTS = (HISTOGRAMS, SCALING, CORRELATION)


def plots_for(data: PlotData) -> list[Plot]:
    plots = TABLE_PLOTS if data.result_or_none is None else (*RESULT_PLOTS, *TABLE_PLOTS)
    applying = [plot for plot in plots if plot.applies(data)]
    repeated = {plot.replaces for plot in applying if plot.replaces}
    return [plot for plot in applying if plot.key not in repeated]


def best_plot(data: PlotData) -> Plot:
    """The plot that a result opens on: its field's own picture, or else the scatter plot."""
    if any(offer.code == "field_points" for offer in data.result.offers):  # an area to be zoned
        return MAP
    return next(plot for plot in RESULT_PLOTS if plot.applies(data))
