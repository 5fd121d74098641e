"""Every plot of a table or a result, in the order in which they are offered."""

from gui.plots.fields.curves import CURVES
from gui.plots.fields.parts import PARTS
from gui.plots.fields.piper import PIPER
from gui.plots.fields.ranking import MOVES, SCORES
from gui.plots.fields.sites import SITE_MAP, VISITS
from gui.plots.fields.stiff import STIFF
from gui.plots.fields.zones import DOUBT_MAP, REDUCTION, ZONE_MAP
from gui.plots.figure import Plot, PlotData
from gui.plots.result.cluster_boxes import CLUSTER_BOXES
from gui.plots.result.convergence import CONVERGENCE
from gui.plots.result.dendrogram import DENDROGRAM
from gui.plots.result.map import MAP
from gui.plots.result.memberships import MEMBERSHIPS
from gui.plots.result.profiles import PROFILES
from gui.plots.result.scatter import SCATTER
from gui.plots.result.shares import SHARES
from gui.plots.result.silhouette import SILHOUETTE
from gui.plots.result.weights import WEIGHTS
from gui.plots.table.correlation import CORRELATION
from gui.plots.table.histograms import HISTOGRAMS
from gui.plots.table.scaling import SCALING

RESULT_PLOTS = (
    ZONE_MAP, DOUBT_MAP, REDUCTION, CURVES, MOVES, SCORES, DENDROGRAM, SCATTER, MAP,
    PIPER, STIFF, PARTS, SITE_MAP, VISITS,
    PROFILES, CLUSTER_BOXES, SHARES, WEIGHTS, MEMBERSHIPS, SILHOUETTE, CONVERGENCE,
)  # fmt: skip
TABLE_PLOTS = (HISTOGRAMS, SCALING, CORRELATION)


def plots_for(data: PlotData) -> list[Plot]:
    plots = TABLE_PLOTS if data.result_or_none is None else (*RESULT_PLOTS, *TABLE_PLOTS)
    applying = [plot for plot in plots if plot.applies(data)]
    repeated = {plot.replaces for plot in applying if plot.replaces}
    return [plot for plot in applying if plot.key not in repeated]


def best_plot(data: PlotData) -> Plot:
    """The plot that a result opens on: its field's own picture, or else the scatter plot."""
    if any(offer.code == "field_points" for offer in data.result.offers):
        return MAP  # of points that cover an area
    return next(plot for plot in RESULT_PLOTS if plot.applies(data))
