"""The report's figures, by the keys that listings name."""

from collections.abc import Iterator
from typing import Any

from engine.core.messages import tr
from engine.result import Result
from gui.plots.catalog import OF_RESULT, OF_TABLE
from gui.plots.figure import Figure, Plot, Subject
from gui.plots.result.shares import strongest_first
from gui.plots.studies.comparison import ComparisonFigure
from gui.plots.studies.fuzziness import FuzzinessFigure
from gui.plots.studies.noise import NoiseFigure
from gui.plots.studies.scan import ScanFigure
from gui.report.passages import Illustration

PLOTS = {plot.key: plot for plot in (*OF_RESULT, *OF_TABLE)}
STUDIES = ("scan", "fuzziness", "comparison", "noise")
MOST_CATEGORIES = 4
MOST_TAGGED = 50


def illustrations(key: str, subject: Subject) -> Iterator[Illustration]:
    """The figures of one plot or study; none if it does not apply."""
    result = subject.result
    if key in STUDIES:
        yield study_figures(result)[key]
    elif not (plot := PLOTS[key]).applies(subject):
        return
    elif key == "shares":
        for table in strongest_first(subject)[:MOST_CATEGORIES]:
            figure = plot.figure(subject, category=table.column.name)
            yield Illustration(figure, tr("Clusters by {name}", name=table.column.name))
    else:
        caption = str(plot.title)
        if key == "scatter":
            caption = tr("The rows, and the numbered centers of the clusters")
        if any(isinstance(o.default, tuple) and o.name == "page" for o in plot.options(subject)):
            caption = tr("{plot}, for the features that separate best", plot=caption)
        yield Illustration(printable(subject, plot, is_worth_tagging(result)), caption)


def study_figures(result: Result) -> dict[str, Illustration]:
    """By their keys in `STUDIES`."""
    found: dict[str, tuple[Figure, str]] = {}
    if result.scan:
        found["scan"] = (
            ScanFigure(result.scan, None),
            tr("The indices for each number of clusters"),
        )
    if result.fuzziness:
        found["fuzziness"] = FuzzinessFigure(result.fuzziness), tr("The effect of the fuzzifier")
    if result.comparison:
        found["comparison"] = ComparisonFigure.of(result.comparison, result), tr("Comparison")
    if result.noise_test:
        found["noise"] = NoiseFigure(result.noise_test), tr("Noise test")
    return {key: Illustration(*pair) for key, pair in found.items()}


def printable(subject: Subject, plot: Plot, tagged: bool, **chosen: Any) -> Figure:
    """Names go only where the rows are spread out."""
    figure = plot.figure(subject, **chosen)
    return (
        figure.tagged(subject.table) if tagged and plot.key in ("scatter", "map") else figure
    ).still()


def is_worth_tagging(result: Result) -> bool:
    return result.table.identifier is not None and len(result.prepared.rows) <= MOST_TAGGED
