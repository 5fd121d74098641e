"""Every plot of a table or a result, in the order in which they are offered."""

from gui.plots.fields.catalog import FURTHER_PLOTS, LEADING_PLOTS, opens_on_map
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
    *LEADING_PLOTS, DENDROGRAM, SCATTER, MAP, *FURTHER_PLOTS,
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
    if opens_on_map(data):
        return MAP
    return next(plot for plot in RESULT_PLOTS if plot.applies(data))
