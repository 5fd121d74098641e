"""Rows against any two features or principal components, with centers, contours and loadings."""

import numpy as np

from engine.clustering.model import Placement
from engine.core.arrays import Floats
from engine.core.frozen import Frozen
from engine.core.messages import Text, tr
from engine.result import Result
from gui.plots.drawing.axis import Scale, logged
from gui.plots.drawing.chart import Axes
from gui.plots.drawing.contours import LEVELS, membership_contours
from gui.plots.drawing.loadings import Arrows, strongest_loadings
from gui.plots.drawing.marks import strokes
from gui.plots.drawing.surface import Surface
from gui.plots.figure import Chosen, Plot, PlotOption, Subject, log_option
from gui.plots.result.placed import Placed, filtered, placed_rows


class Variable(Frozen):
    """What one axis shows."""

    kind: str  # "feature", "component", "membership" or "row"
    index: int = 0

    def title(self, result: Result) -> str:
        if self.kind == "feature":
            return result.model.pipeline.features[self.index].title
        if self.kind == "component":
            share = result.projection.explained[self.index]
            return tr("PC {number} ({share:.1%} of variance)", number=self.index + 1, share=share)
        return tr("Top membership") if self.kind == "membership" else tr("Row number")

    def values(self, rows: Placement, result: Result) -> Floats:
        if self.kind == "feature":
            return rows.prepared.original(self.index)
        if self.kind == "component":
            projection = result.projection
            points = projection.points if rows is result else projection.apply(rows.prepared.x)
            return np.ascontiguousarray(points[:, self.index])
        if self.kind == "membership":
            return rows.assignment.memberships.max(1)
        return rows.table.source_rows[rows.prepared.rows].astype(float)

    def centers(self, result: Result) -> Floats:
        if self.kind == "feature":
            return result.centers[:, self.index]
        if self.kind == "component":
            return result.projection.centers[:, self.index]
        return np.full(result.clusters, np.nan)


class Scatter(Placed, kw_only=True):
    centers: tuple[Floats, Floats] | None
    contours: tuple[tuple[int, float, Floats], ...] = ()  # cluster, level, ends of segments
    loadings: tuple[tuple[str, float, float], ...] = ()

    def draw(self, surface: Surface) -> None:
        if self.loadings:
            surface.hint(tr("Arrows show the strongest loadings."))
        x, y = self.points.x, self.points.y
        beyond = (x < self.x.low) | (x > self.x.high) | (y < self.y.low) | (y > self.y.high)
        if count := int(np.count_nonzero(beyond)):
            surface.caption(tr("Outliers too far away to show: {count:row|rows}.", count=count))
        if self.contours:
            surface.caption(tr("Contours: memberships of {levels}.", levels=LEVELS))
        self.draw_keys(surface)
        chart = surface.chart(Axes(self.x, self.y, zooms=True))
        contours = [
            strokes(*ends, color=surface.look.faded(self.styles[cluster].color, level), width=1.1)
            for cluster, level, ends in self.contours
        ]
        chart.add(*contours)
        self.draw_points(surface, chart)
        if self.loadings:
            chart.add(Arrows(self.loadings, surface.look))
        if self.centers:
            self.draw_centers(surface, chart, *self.centers)


def _options(subject: Subject) -> list[PlotOption]:
    result = subject.result
    pipeline = result.model.pipeline
    planar = len(pipeline.features) <= 2 and not pipeline.categories
    components = 0 if planar else min(len(pipeline.axes), 3)
    items = {tr("PC {number}", number=k + 1): Variable("component", k) for k in range(components)}
    items |= {f.title: Variable("feature", k) for k, f in enumerate(pipeline.features)}
    if result.fuzzifier > 1:
        items.setdefault(tr("Top membership"), Variable("membership"))
    items.setdefault(tr("Row number"), Variable("row"))
    x, y, *_ = *items.values(), Variable("row")
    options = [
        PlotOption("x", "X", tr("What the horizontal axis shows."), x, items),
        PlotOption("y", "Y", tr("What the vertical axis shows."), y, items),
        PlotOption(
            "centers", tr("Centers"), tr("Marks each center with its cluster's number."), True
        ),
        log_option(),
    ]
    if components > 1:
        advice = tr("Arrows that show which features make up the principal components.")
        options.append(PlotOption("loadings", tr("Loadings"), advice, result.clusters <= 12))
    if planar and len(pipeline.features) == 2 and result.fuzzifier > 1:
        advice = tr("Lines of equal membership around each center.")
        options.append(PlotOption("contours", tr("Contours"), advice, result.clusters <= 8))
    if result.prepared.aside is not None:
        advice = tr("Widens the view to take in the rows that are set aside as outliers.")
        options.append(PlotOption("outliers", tr("Outliers"), advice))
    return options


def _build(subject: Subject, chosen: Chosen) -> Scatter:
    result, variables = subject.result, (chosen["x"], chosen["y"])
    logs = [chosen["log"] and variable.kind == "feature" for variable in variables]
    own = [variable.values(result, result) for variable in variables]
    logs = [log and values.min() > 0 for log, values in zip(logs, own, strict=True)]

    def on_axes(pair: list[Floats]) -> tuple[Floats, Floats]:
        x, y = (logged(values) if log else values for values, log in zip(pair, logs, strict=True))
        return x, y

    def position(rows: Placement) -> tuple[Floats, Floats]:
        return on_axes(own if rows is result else [v.values(rows, result) for v in variables])

    every, new = placed_rows(subject, position)
    centers = on_axes([variable.centers(result) for variable in variables])
    link, aside, framed = filtered(every, subject), result.prepared.aside, every.points
    if aside is not None and not chosen["outliers"]:  # they would squeeze the rest into a corner
        wanted = np.ones(len(framed), bool)
        wanted[aside] = False
        if subject.visible is not None:
            wanted[subject.shown(every.rows)] = True
        framed = framed.subset(wanted)
    seen = [centers, *((points.x, points.y) for points in (framed, *(n.points for n in new)))]
    x, y = (
        Scale.around(variable.title(result), *(pair[k] for pair in seen), log=bool(logs[k]))
        for k, variable in enumerate(variables)
    )
    kinds, indices = {v.kind for v in variables}, [v.index for v in variables]
    distinct = indices[0] != indices[1]
    with_contours = chosen.get("contours") and kinds == {"feature"} and distinct
    with_loadings = chosen.get("loadings") and kinds == {"component"} and distinct
    return Scatter(
        styles=result.styles,
        links=(link,),
        new=new,
        points=link.points,
        x=x,
        y=y,
        fuzzy=result.fuzzifier > 1,
        centers=centers if chosen["centers"] else None,
        contours=membership_contours(result.model, x, y, indices) if with_contours else (),
        loadings=strongest_loadings(result, indices) if with_loadings else (),
    )


SCATTER = Plot(
    Text("Scatter plot"),
    Text("The rows and the numbered centers, against two features or principal components."),
    _build,
    _options,
)
