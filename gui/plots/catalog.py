"""Every plot of a table or a result, in the order in which they are offered."""

from gui.plots.fields.curves import CURVES
from gui.plots.fields.piper import PIPER
from gui.plots.fields.sites import SITE_MAP, VISITS
from gui.plots.fields.stiff import STIFF
from gui.plots.fields.zones import DOUBT_MAP, REDUCTION, ZONE_MAP
from gui.plots.figure import Plot, Subject
from gui.plots.result.cluster_boxes import CLUSTER_BOXES
from gui.plots.result.confusion import CONFUSION
from gui.plots.result.convergence import CONVERGENCE
from gui.plots.result.dendrogram import DENDROGRAM
from gui.plots.result.heat_map import HEAT_MAP
from gui.plots.result.map import MAP
from gui.plots.result.pairs import PAIRS
from gui.plots.result.profiles import PROFILES
from gui.plots.result.radar import RADAR
from gui.plots.result.scatter import SCATTER
from gui.plots.result.shares import SHARES
from gui.plots.result.silhouette import SILHOUETTE
from gui.plots.result.ternary import TERNARY
from gui.plots.result.weights import SEPARATION, WEIGHTS
from gui.plots.table.correlation import CORRELATION
from gui.plots.table.histograms import HISTOGRAMS
from gui.plots.table.scaling import SCALING

OF_RESULT = (
    ZONE_MAP, DOUBT_MAP, REDUCTION, CURVES, DENDROGRAM, SCATTER, MAP,
    PIPER, STIFF, SITE_MAP, VISITS,
    PROFILES, RADAR, PAIRS, CLUSTER_BOXES, SHARES, SEPARATION, WEIGHTS, HEAT_MAP,
    TERNARY, SILHOUETTE, CONFUSION, CONVERGENCE,
)  # fmt: skip
OF_TABLE = (HISTOGRAMS, SCALING, CORRELATION)


def plots_for(subject: Subject) -> list[Plot]:
    plots = OF_TABLE if subject.found is None else (*OF_RESULT, *OF_TABLE)
    return [plot for plot in plots if plot.applies(subject)]
