"""The scatter plot: what its axes show, the points, and contours or a biplot's arrows."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations

import numpy as np
from msgspec.structs import replace
from pyqtgraph import isocurve
from PySide6.QtCore import QRectF, QSizeF

from engine.analysis.sampling import inlier_sample
from engine.clustering.model import Model, Placement
from engine.core.arrays import Bools, Floats, sample_indices
from engine.core.frozen import Frozen
from engine.core.messages import Text, tr
from engine.preparation.steps.scaling import Scaling
from engine.preparation.steps.transform import Transform
from engine.result import Result
from gui.plots.drawing import Axes, Axis, Surface, fonts, palette
from gui.plots.drawing.artists import Artist, Label, Line, Viewport, segments
from gui.plots.drawing.axis import log_positions
from gui.plots.drawing.point_cloud import PointCloud
from gui.plots.figure import Options, Plot, PlotData, PlotOption, log_option
from gui.plots.result.points import PointFigure, point_links

# A component's title names features that correlate with it this well, up to 3 and 30 letters.
NAMED_CORRELATION, MOST_NAMED, MOST_LETTERS = 0.5, 3, 30
TRIED_FEATURES, TRIED_ROWS = 10, 1000  # in looking for the clearest axes
MOST_DISTANCES = 20_000  # from rows to cluster means, for one pair of axes
MOST_TIED = 0.12  # the share of the rows at one value of a feature, beyond which points pile up
COMPONENT_PENALTY = 0.03  # features are easier to read, so they win even if this much less accurate
MOST_GROWTH = 0.7  # of an axis at each end, as a share of its length, to take in far rows
CONTOUR_LEVELS, CONTOUR_GRID = (0.5, 0.7, 0.9), 140
MOST_ARROWS, ARROW_NAME_WIDTH = 8, 130
ARROW_HEAD = np.array([6 + 2.2j, 0, 6 - 2.2j])  # from the tip backward, in pixels


class Variable(Frozen):
    """What one axis shows."""

    kind: str  # "feature", "component", "membership" or "row"
    index: int = 0

    def title(self, result: Result) -> str:
        if self.kind == "feature":
            return result.model.pipeline.features[self.index].title
        if self.kind == "component":
            return _component_title(result, self.index)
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

    def prefers_log(self, result: Result) -> bool:
        """Whether it is a feature that was clustered by its logarithm, and spans a factor of 10."""
        pipeline = result.model.pipeline
        logs = transform.floors if (transform := pipeline.step(Transform)) else ()
        if self.kind != "feature" or pipeline.names[self.index] not in logs:
            return False
        values = self.values(result, result)
        return bool(values.max() > 10 * values.min())


def _component_title(result: Result, component: int) -> str:
    """A title such as "Rising Na, Cl; falling pH (PC 1, 51%)", from the features' correlations."""
    sample = inlier_sample(result.prepared, TRIED_ROWS)
    names, scores = result.model.pipeline.names, result.projection.points[sample, component]
    by_feature = result.prepared.subset(sample).originals().T.copy()
    if transform := result.model.pipeline.step(Transform):
        by_feature = transform.logarithms(by_feature)
    with np.errstate(invalid="ignore", divide="ignore"):
        r = np.nan_to_num([np.corrcoef(values, scores)[0, 1] for values in by_feature])
    named = [k for k in np.argsort(-abs(r))[:MOST_NAMED] if abs(r[k]) >= NAMED_CORRELATION]
    while len(named) > 1 and sum(len(names[k]) for k in named) > MOST_LETTERS:
        named.pop()
    up, down = ([names[k] for k in named if sign * r[k] > 0] for sign in (1, -1))
    trend = tr("Main trend {number}", number=component + 1)
    if up and down:
        trend = tr("Rising {up}; falling {down}", up=up, down=down)
    elif named:
        trend = tr("Rising {names}", names=up) if up else tr("Falling {names}", names=down)
    share = result.projection.explained[component]
    return tr("{trend} (PC {number}, {share:.0%})", trend=trend, number=component + 1, share=share)


def far_rows(result: Result) -> Bools:
    """Which of the used rows are unusual or set aside."""
    far = result.unusual[result.prepared.rows]
    far[[] if result.prepared.aside is None else result.prepared.aside] = True
    return far


def clearest_axes(result: Result) -> tuple[Variable, Variable]:
    """The two features that separate the clusters best, unless the first components do better."""
    rows = np.flatnonzero((result.assignment.labels >= 0) & ~far_rows(result))
    rows = rows[sample_indices(len(rows), min(TRIED_ROWS, MOST_DISTANCES // result.clusters), 0)]
    clusters, labels = np.unique(result.assignment.labels[rows], return_inverse=True)
    components = Variable("component", 0), Variable("component", 1)
    best = [Variable("feature", k) for k in result.description.ranking[:TRIED_FEATURES].tolist()]
    values = {variable: variable.values(result, result)[rows] for variable in (*components, *best)}
    ties = {v: max(Counter(values[v].tolist()).values(), default=0) for v in best}
    features = [v for v in best if ties[v] <= 2 + MOST_TIED * len(rows)]
    logs = {variable for variable in features if variable.prefers_log(result)}

    def accuracy(pair: tuple[Variable, Variable]) -> float:
        """The share of the points that lie nearest to their cluster's mean in a square plot."""
        log = not logs.isdisjoint(pair)
        xy = [np.log(values[v]) if log and values[v].min() > 0 else values[v] for v in pair]
        points = np.transpose(xy) / (np.ptp(xy, axis=1) + 1e-300)
        means = np.array([points[labels == k].mean(0) for k in range(len(clusters))])
        nearest = np.square(points[:, None] - means).sum(2).argmin(1)
        return float(np.mean(nearest == labels)) - COMPONENT_PENALTY * (pair == components)

    return max([components, *combinations(features, 2)], key=accuracy) if len(rows) else components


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
        vectors *= 0.85 / (np.max([across, down]) or 1)  # the longest nearly reaches the edge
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
    tip: complex, direction: complex, size: QSizeF, taken: list[QRectF], rect: QRectF
) -> QRectF:
    """A box in `rect` for a name beyond an arrow's tip, moved up or down to clear other names."""
    width, height = size.width() + 2, size.height()
    left = tip.real + direction.real * (width / 2 + 3) - width / 2
    left = min(max(left, rect.left() + 2), rect.right() - width)
    top = tip.imag + direction.imag * (height / 2 + 2) - height / 2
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
