"""The report's figures, each before the table that it goes with."""

from collections.abc import Iterator
from dataclasses import replace

from engine.core.messages import tr
from gui.plots.fields.piper import PIPER
from gui.plots.fields.sites import SITE_MAP, VISITS
from gui.plots.fields.stiff import STIFF
from gui.plots.figure import Plot, Subject
from gui.plots.result.cluster_boxes import CLUSTER_BOXES, features_per_page
from gui.plots.result.convergence import CONVERGENCE
from gui.plots.result.dendrogram import DENDROGRAM
from gui.plots.result.heat_map import HEAT_MAP
from gui.plots.result.map import MAP
from gui.plots.result.profiles import MOST_FEATURES, PROFILES
from gui.plots.result.scatter import SCATTER
from gui.plots.result.shares import SHARES, strongest_first
from gui.plots.result.silhouette import SILHOUETTE
from gui.plots.result.ternary import TERNARY
from gui.plots.result.weights import WEIGHTS
from gui.plots.studies.comparison import ComparisonFigure
from gui.plots.studies.fuzziness import FuzzinessFigure
from gui.plots.studies.noise import NoiseFigure
from gui.plots.studies.scan import ScanFigure
from gui.plots.table.correlation import CORRELATION
from gui.report.pages import Illustration

MOST_CATEGORIES = 4


def figures_before(key: str, subject: Subject) -> Iterator[Illustration]:
    """`key` is that of an exhibit in the registry."""
    result = subject.result
    match key:
        case "centers":
            caption = tr("The rows, and the numbered centers of the clusters")
            yield from _plot(subject, SCATTER, caption)
            yield from _plot(subject, MAP)
            yield from _plot(subject, PROFILES, most=MOST_FEATURES)
        case "cuts":
            yield from _plot(subject, DENDROGRAM)
        case "ranking":
            yield from _plot(subject, CLUSTER_BOXES, most=features_per_page(result.clusters))
        case "categories":
            for table in strongest_first(subject)[:MOST_CATEGORIES]:
                figure = SHARES.figure(subject, category=table.column.name)
                yield Illustration(figure, tr("Clusters by {name}", name=table.column.name))
        case "water_types":
            yield from _plot(subject, PIPER)
            yield from _plot(subject, STIFF)
        case "sites":
            yield from _plot(subject, SITE_MAP)
            yield from _plot(subject, VISITS)
        case "weights":
            yield from _plot(subject, WEIGHTS)
        case "indices":
            yield from _plot(subject, SILHOUETTE)
            yield from _plot(subject, TERNARY if TERNARY.applies(subject) else HEAT_MAP)
        case "convergence" if result.iterations > 1:
            yield from _plot(subject, CONVERGENCE)
        case "counts" if result.scan:
            caption = tr("The indices for each number of clusters")
            yield Illustration(ScanFigure(result.scan, None), caption)
        case "fuzziness" if result.fuzziness:
            yield Illustration(FuzzinessFigure(result.fuzziness), tr("The effect of the fuzzifier"))
        case "variants" if result.comparison:
            yield Illustration(ComparisonFigure.of(result.comparison, result), tr("Comparison"))
        case "noise" if result.noise_test:
            yield Illustration(NoiseFigure(result.noise_test), tr("Noise test"))
        case "settings":
            yield from _plot(subject, CORRELATION)


def _plot(subject: Subject, plot: Plot, caption: str = "", most: int = 0) -> Iterator[Illustration]:
    """If it applies. With `most`, it shows no more features than that."""
    if not plot.applies(subject):
        return
    caption, chosen = caption or str(plot.title), {}
    if 0 < most < len(subject.result.features):
        chosen["page"] = sorted(subject.result.description.ranking[:most].tolist())
        caption = tr("{plot}, for the features that separate best", plot=caption)
    yield Illustration(replace(plot.figure(subject, **chosen), links=()), caption)
