"""The scatter plot of two features or principal components, with contours or a biplot's arrows."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace
from pyqtgraph import isocurve
from PySide6.QtCore import QRectF, QSizeF

from engine.clustering.model import Model
from engine.core.arrays import Bools, Floats
from engine.core.messages import Text, tr
from engine.preparation.steps.scaling import Scaling
from engine.result import Result
from gui.plots.drawing import Axes, Axis, Surface, fonts, palette
from gui.plots.drawing.artists import Artist, Label, Line, Viewport, segments
from gui.plots.drawing.axis import log_positions
from gui.plots.drawing.point_cloud import PointCloud
from gui.plots.figure import Options, Plot, PlotData, PlotOption, log_option
from gui.plots.result.points import PointFigure, point_links
from gui.plots.result.scatter_axes import Variable, clearest_axes, far_rows

MOST_GROWTH = 0.7  # of an axis at each end, as a share of its length, to take in far rows
CONTOUR_LEVELS, CONTOUR_GRID = (0.5, 0.7, 0.9), 140
MOST_ARROWS, ARROW_NAME_WIDTH = 8, 130
ARROW_HEAD = np.array([6 + 2.2j, 0, 6 - 2.2j])  # from the tip backward, in pixels


class Scatter(PointFigure):
    """The rows and the centers against two variables."""

    def __init__(self, data: PlotData, options: Options) -> None:
        result, variables = data.result, (options["x"], options["y"])
        logs = [
            bool(options["log"] and v.kind == "feature" and v.values(result, result).min() > 0)
            for v in variables
        ]

        def scaled(pair: list[Floats]) -> tuple[Floats, Floats]:
            x, y = (log_positions(v) if log else v for v, log in zip(pair, logs, strict=True))
            return x, y

        links = point_links(data, lambda rows: scaled([v.values(rows, result) for v in variables]))
        super().__init__(data, links)
        in_view, usual = links[0].points, ~far_rows(result)
        if usual.any() and not options.get("outliers", True):  # they would squeeze the rest
            usual |= _is_near(in_view.x, usual) & _is_near(in_view.y, usual)
            if data.visible is not None:
                usual[data.shown(links[0].rows)] = True
            in_view = in_view.subset(usual)
        centers = scaled([variable.centers(result) for variable in variables])
        covered = [centers, *((p.x, p.y) for p in (in_view, *(n.points for n in self.new_rows)))]
        self.x, self.y = (
            Axis.covering(variable.title(result), *(xy[k] for xy in covered), log=logs[k])
            for k, variable in enumerate(variables)
        )
        self.centers, self.contours, self.loadings = centers if options["centers"] else None, [], []
        kinds, indices = {v.kind for v in variables}, [v.index for v in variables]
        if options.get("contours") and kinds == {"feature"} and indices[0] != indices[1]:
            self.contours = list(_membership_contours(result.model, self.x, self.y, indices))
        if options.get("loadings") and kinds == {"component"} and indices[0] != indices[1]:
            self.loadings = _strongest_loadings(result, indices)

    def draw(self, surface: Surface) -> None:
        if self.loadings:
            surface.hint(tr("Each arrow points to high values of its feature."))
        x, y = self.points.x, self.points.y
        beyond = (x < self.x.low) | (x > self.x.high) | (y < self.y.low) | (y > self.y.high)
        if n := int(np.count_nonzero(beyond)):
            surface.caption(tr("Too far out to show: {count:unusual row|unusual rows}.", count=n))
        if self.contours:
            surface.caption(tr("Contours: memberships of {levels}.", levels=CONTOUR_LEVELS))
        self.draw_legend(surface)
        axes = surface.subplot(Axes(self.x, self.y, zoomable=True))
        for cluster, level, ends in self.contours:
            color = palette.faded(self.styles[cluster].color, level)
            axes.add(segments(*ends, color=color, width=1.1))
        axes.add(PointCloud(self.points, self.styles))
        if self.loadings:
            axes.add(Arrows(self.loadings))
        if self.centers:
            self.draw_centers(axes, *self.centers)


def _is_near(values: Floats, usual: Bools) -> Bools:
    """Which values an axis can take in without growing much beyond the usual ones."""
    low, high = values[usual].min(), values[usual].max()
    room = MOST_GROWTH * (high - low)
    return (values >= low - room) & (values <= high + room)


def _membership_contours(
    model: Model, x: Axis, y: Axis, features: list[int]
) -> Iterator[tuple[int, float, Floats]]:
    """Each cluster and level with its segments' x0, y0, x1 and y1, in a model of two features."""
    low, high = np.array([(x.low, y.low), (x.high, y.high)])
    grid = np.meshgrid(*np.linspace(low, high, CONTOUR_GRID).T, indexing="ij")
    original = np.empty((CONTOUR_GRID**2, 2))
    for feature, axis, positions in zip(features, (x, y), grid, strict=True):
        original[:, feature] = (10**positions if axis.log else positions).ravel()
    for cluster, heights in enumerate(model.assign(model.pipeline.forward(original)).memberships.T):
        for level in CONTOUR_LEVELS:
            ends = np.reshape(isocurve(heights.reshape(CONTOUR_GRID, -1), level), (-1, 2))
            shares = (ends - 0.5) / (CONTOUR_GRID - 1)  # pyqtgraph puts the first value at 0.5
            yield cluster, level, (low + shares * (high - low)).reshape(-1, 4).T


def _strongest_loadings(result: Result, components: list[int]) -> list[tuple[str, float, float]]:
    """The features with the largest loadings on two components, each with those loadings."""
    pipeline = result.model.pipeline
    spreads = scaling.spreads if (scaling := pipeline.step(Scaling)) else {}
    # An arrow points to high values, also where the scaling mirrored its feature.
    signs = np.sign([spreads.get(axis.column or "", 1) for axis in pipeline.layout])
    loadings = result.projection.loadings[:, components] * signs[:, None]
    order = np.argsort(-np.hypot(*loadings.T), kind="stable")[:MOST_ARROWS]
    return [(pipeline.axes[k], *loadings[k].tolist()) for k in order]


class Arrows(Artist):
    """A biplot's arrows from the origin, scaled to fit the view, with names that do not overlap."""

    loadings: list[tuple[str, float, float]]

    def parts(self, view: Viewport) -> list[Artist]:
        origin = complex(view.x(0)[0], view.y(0)[0])  # points and vectors are x + iy, in pixels
        room = view.rect.adjusted(12, 16, -12, -16).translated(-origin.real, -origin.imag)
        if not room.contains(0, 0):
            return []
        names, x, y = zip(*self.loadings, strict=True)
        vectors = view.x(x) + 1j * view.y(y) - origin
        across = vectors.real / np.where(vectors.real > 0, room.right() + 1, room.left() - 1)
        down = vectors.imag / np.where(vectors.imag > 0, room.bottom() + 1, room.top() - 1)
        vectors *= 0.85 / (np.max([across, down]) or 1)
        color = palette.faded(palette.FOREGROUND, 0.6)
        lines, labels, taken = list[Artist](), list[Artist](), list[QRectF]()
        for name, vector in zip(names, vectors, strict=True):
            if abs(vector) < 8:  # shorter than its own head
                continue
            tip, direction = origin + vector, vector / abs(vector)
            path = np.r_[origin, tip, np.nan, tip - direction * ARROW_HEAD]
            lines.append(Line(path.real, path.imag, color, 0.9))
            text = fonts.elided_on_screen(name, 2 * ARROW_NAME_WIDTH)
            label = Label(0, 0, text, halo=True, wrap=ARROW_NAME_WIDTH)
            taken.append(box := _name_box(tip, direction, label.box.size(), taken, view.rect))
            labels.append(replace(label, x=box.center().x(), y=box.center().y()))
        return lines + labels


def _name_box(
    tip: complex, way: complex, size: QSizeF, taken: list[QRectF], rect: QRectF
) -> QRectF:
    """A box in `rect` for a name beyond an arrow's tip, moved up or down to clear other names."""
    width, height = size.width() + 2, size.height()
    left = tip.real + way.real * (width / 2 + 3) - width / 2
    left = min(max(left, rect.left() + 2), rect.right() - width)
    top = tip.imag + way.imag * (height / 2 + 2) - height / 2
    boxes = [QRectF(left, top + dy, width, height) for dy in sorted(range(-80, 81, 2), key=abs)]
    free = (box for box in boxes if rect.contains(box) and not any(map(box.intersects, taken)))
    return next(free, boxes[0])


def _options(data: PlotData) -> list[PlotOption]:
    result, pipeline = data.result, data.result.model.pipeline
    planar = len(pipeline.features) <= 2 and not pipeline.categories
    components = range(0 if planar else min(len(pipeline.axes), 3))
    items = {tr("Main trend {number}", number=k + 1): Variable("component", k) for k in components}
    items |= {f.title: Variable("feature", k) for k, f in enumerate(pipeline.features)}
    if result.fuzzifier > 1:
        items.setdefault(tr("Top membership"), Variable("membership"))
    items.setdefault(tr("Row number"), Variable("row"))
    x, y, *_ = clearest_axes(result) if len(components) > 1 else (*items.values(), Variable("row"))
    advice = tr(
        "What this axis shows. A main trend (principal component, PC) blends all the features; "
        "the axis gives its share of their variance."
    )
    options = [PlotOption("x", "X", advice, x, items), PlotOption("y", "Y", advice, y, items)]
    advice = tr("Marks each center with its cluster's number.")
    options.append(PlotOption("centers", tr("Centers"), advice, True))
    options.append(log_option(x.prefers_log(result) or y.prefers_log(result)))
    if len(components) > 1:
        advice = tr("On two main trends, shows which way each feature rises.")
        options.append(PlotOption("loadings", tr("Arrows (loadings)"), advice))
    if planar and len(pipeline.features) == 2 and result.fuzzifier > 1:
        advice = tr("Lines of equal membership around each center.")
        options.append(PlotOption("contours", tr("Contours"), advice))
    if far_rows(result).any():
        advice = tr("Widens the view to take in every unusual row.")
        options.append(PlotOption("outliers", tr("Far rows"), advice))
    return options


SCATTER = Plot(
    Text("Scatter plot"),
    Text("Each row as a point, against two features or two main trends."),
    Scatter,
    _options,
    key="scatter",
)
