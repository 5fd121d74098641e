"""The figures of the four studies, for the Studies tab and the report."""

import numpy as np
from msgspec.structs import replace

from engine.analysis.agreement import aligned_labelings
from engine.analysis.indices import INDEX_GUIDE
from engine.clustering.styles import default_style
from engine.core.arrays import Floats
from engine.core.formats import format_number, typeset
from engine.core.messages import tr
from engine.result import Result
from engine.selection.scan import Scan
from engine.studies.comparison import Comparison, Entry
from engine.studies.fuzziness import FuzzinessMap
from engine.studies.noise import NoiseTest
from gui.plots.drawing import Axes, Axis, Hotspot, LegendEntry, Surface, palette
from gui.plots.drawing.artists import Label, Line, Markers, Rectangles
from gui.plots.drawing.links import thinned
from gui.plots.drawing.point_cloud import PointCloud, Points
from gui.plots.figure import Figure

# The entropy is left out, since NCE is the same thing on a fixed scale.
SCANNED = (
    "objective", "silhouette", "fuzzy_silhouette", "partition_coefficient", "fpi", "nce",
    "xie_beni", "calinski_harabasz", "davies_bouldin",
)  # fmt: skip
ABBREVIATIONS = {"fpi": "FPI", "nce": "NCE"}
DEFAULT_INDEX = "fuzzy_silhouette"  # of the map of the fuzzifier
MOST_POINTS, SUBPLOT_HEIGHT = 1500, 185  # of each entry of a comparison


class ScanFigure(Figure):
    """A subplot for the objective and for each index. A click chooses a number of clusters."""

    height_per_width = 0.78

    def __init__(self, scan: Scan, current: int | None = None) -> None:
        """The `current` number of clusters gets a ring on screen."""
        self.recommended, self.current = scan.recommended, current
        self.counts = np.array([entry["clusters"] for entry in scan.entries], int)
        table = np.array([[e.get(key, np.nan) for e in scan.entries] for key in SCANNED], float)
        table[np.isinf(table)] = np.nan
        self.curves = {
            key: v for key, v in zip(SCANNED, table, strict=True) if np.isfinite(v).any()
        }

    def draw(self, surface: Surface) -> None:
        band, best = palette.faded(palette.ACCENT, 0.26), self.recommended
        ringed = (self.counts == self.current) & surface.on_screen
        entries = [LegendEntry(tr("Recommended"), band)] if best > 1 else []
        entries.append(LegendEntry(tr("Best by this index"), palette.ORANGE, "diamond"))
        if ringed.any():
            entries.append(LegendEntry(tr("Shown now"), None, "circle", palette.FOREGROUND))
        surface.legend(entries)
        surface.shared_x_title(tr("Number of clusters"))
        x = Axis.covering("", self.counts - 0.5, self.counts + 0.5, pad=0.02, integer=True)
        grid = []
        for key, values in self.curves.items():
            # Xie-Beni soars where centers come close, which would flatten the rest of its curve.
            log = key == "xie_beni" and 0 < 30 * np.nanmin(values) < np.nanmax(values)
            y = np.log10(values) if log else values
            title = _index_title(key, with_advice=surface.on_screen)
            grid.append(axes := Axes(x, Axis.covering("", y, pad=0.12, log=log), title))
            if best > 1:
                axes.add(Rectangles(best - 0.5, axes.y.low, best + 0.5, axes.y.high, band))
            self._draw_curve(axes, key, y)
            ring = self.counts[ringed], y[ringed]
            axes.add(Markers(*ring, None, "circle", 12, palette.FOREGROUND, 1.2))
        surface.subplots(grid, min(3, len(grid)))

    def _draw_curve(self, axes: Axes, key: str, y: Floats) -> None:
        counts, size = self.counts, 4.5 if len(self.counts) <= 16 else 2.5
        axes.add(Line(counts, y, palette.ACCENT, 1.4))
        axes.add(Markers(counts, y, palette.ACCENT, size=size))
        if guide := INDEX_GUIDE.get(key):
            best = np.nanargmax(y if guide.better == "higher" else -y)
            axes.add(Markers(counts[best], y[best], palette.ORANGE, "diamond", 7))
        edges = [axes.x.low, *(counts[1:] + counts[:-1]) / 2, axes.x.high]
        label = str(guide.label) if guide else tr("Objective")
        for k, (count, value) in enumerate(zip(counts.tolist(), self.curves[key], strict=True)):
            text = f"{tr('{count:cluster|clusters}', count=count)}\n{label}\n{format_number(value)}"
            axes.add_tooltip(text, count, x=(edges[k], edges[k + 1]))


def _index_title(key: str, with_advice: bool) -> str:
    name, advice = tr("Objective"), tr("look for a bend")
    if key in INDEX_GUIDE:
        name, advice = str(ABBREVIATIONS.get(key, INDEX_GUIDE[key].label)), _which_is_better(key)
    return f"{name}\n{advice}" if with_advice else name


def _which_is_better(index: str) -> str:
    higher = INDEX_GUIDE[index].better == "higher"
    return tr("higher is better") if higher else tr("lower is better")


class FuzzinessFigure(Figure):
    """Heat maps of an index, and of the share of rows that change cluster. A click chooses c, m."""

    def __init__(self, study: FuzzinessMap, index: str = DEFAULT_INDEX) -> None:
        self.study, self.index = study, index

    def height(self, width: float) -> float:
        return min(190 + 40 * len(self.study.counts), 1.2 * width)

    def draw(self, surface: Surface) -> None:
        study, guide = self.study, INDEX_GUIDE[self.index]
        entries = [LegendEntry(tr("Recommended"), None, "square", palette.FOREGROUND)]
        if study.collapsed.any():
            entries.append(LegendEntry(tr("Centers coincide"), palette.faded(palette.MUTED, 0.3)))
        surface.legend(entries)
        surface.shared_x_title(tr("Fuzzifier m"))
        x = Axis.categorical([f"{m:.3g}" for m in study.fuzzifiers])
        y = Axis.categorical([str(count) for count in study.counts], tr("Number of clusters"))
        advice = _which_is_better(self.index)
        title = tr("{index} ({direction})", index=guide.label, direction=advice)
        above = Axes(x, y, title if surface.on_screen else str(guide.label))
        below = Axes(x, y, tr("Rows in another cluster than at m = {m:.3g}", m=study.recommended))
        surface.subplots([above, below], columns=1)
        values = study.indices[self.index]
        # Colors go by rank, so that one extreme cell does not bleach the others.
        scores = np.where(study.collapsed, np.nan, values if guide.better == "higher" else -values)
        ordered = np.sort(scores[valid := np.isfinite(scores)])
        ranks = valid * np.searchsorted(ordered, scores) / max(len(ordered) - 1, 1)
        self._draw_map(above, values, palette.shades(palette.ACCENT, 0.05 + 0.8 * ranks), False)
        strengths = 0.04 + 0.9 * np.sqrt(np.nan_to_num(study.changed))
        self._draw_map(below, study.changed, palette.shades(palette.ORANGE, strengths), True)

    def _draw_map(self, axes: Axes, values: Floats, colors: Floats, percent: bool) -> None:
        counts, fuzzifiers = self.study.counts, self.study.fuzzifiers
        colors[self.study.collapsed] = palette.shades(palette.MUTED, 0.3)

        def text(y: int, x: int) -> str:
            value = values[y, x]
            spec = ".2f" if abs(value) < 10 else ".0f" if value < 1e5 else ".0e"
            return typeset(format(value, ".0%" if percent else spec)) if np.isfinite(value) else "–"

        def tooltip(y: int, x: int) -> str:
            cell = tr("c = {count}, m = {m:g}", count=counts[y], m=fuzzifiers[x])
            return f"{cell}\n{f'{values[y, x]:.1%}' if percent else format_number(values[y, x])}"

        axes.heat_map(colors, text, tooltip, choice=lambda y, x: (counts[y], fuzzifiers[x]))
        if self.study.clusters in counts:
            x, y = fuzzifiers.index(self.study.recommended), counts.index(self.study.clusters)
            corners = x - 0.48, y - 0.46, x + 0.48, y + 0.46
            axes.add(Rectangles(*corners, None, palette.FOREGROUND, 1.8))


class ComparisonFigure(Figure):
    """A small scatter plot of the same rows for each entry. A click chooses that entry."""

    def __init__(self, comparison: Comparison, result: Result) -> None:
        self.entries, self.points = comparison.entries, comparison.points
        self.columns = 2 if len(self.entries) == 4 else min(len(self.entries), 3)
        # A group of rows has one color in all entries: the one that it has in the result, if any.
        partitions = [entry.labels for entry in self.entries if entry.labels is not None]
        reference = [] if comparison.plotted is None else [result.labels[comparison.plotted]]
        matched = aligned_labelings([*reference, *partitions])[len(reference) :]
        styles = result.styles[: reference[0].max() + 1] if reference else ()
        count, taken = max((m.max() + 1 for m in matched), default=0), {s.color for s in styles}
        defaults = map(default_style, range(count + len(styles)))
        self.styles = (*styles, *sorted(defaults, key=lambda style: style.color in taken))[:count]
        self.labels = [None if entry.labels is None else matched.pop(0) for entry in self.entries]

    def height(self, width: float = 0) -> float:
        return 90 + SUBPLOT_HEIGHT * max(-(-len(self.entries) // self.columns), 1.3)

    def draw(self, surface: Surface) -> None:
        # A few far points would squeeze the others into a corner.
        low, high = np.quantile(self.points, (0.02, 0.98), axis=0)
        room = np.where(high > low, 1.5 * (high - low), np.inf)
        near = ((self.points >= low - room) & (self.points <= high + room)).all(1)
        if far := int(np.count_nonzero(~near)):
            surface.caption(tr("Outliers too far away to show: {count:row|rows}.", count=far))
        surface.hint(tr("The same rows in each, on the first two principal components."))
        unassigned = any(labels is not None and labels.min() < 0 for labels in self.labels)
        surface.legend([replace(entry, cluster=None) for entry in self.cluster_legend(unassigned)])
        surface.shared_x_title(tr("PC {number}", number=1))
        kept = thinned(np.flatnonzero(near), MOST_POINTS)
        across, up = self.points[kept].T
        x = Axis.covering("", across, pad=0.07)
        y, grid = Axis.covering(tr("PC {number}", number=2), up, pad=0.07), []
        for k, (entry, labels) in enumerate(zip(self.entries, self.labels, strict=True)):
            grid.append(axes := Axes(x, y.untitled if k % self.columns else y, _entry_title(entry)))
            if labels is None:
                middle = (x.low + x.high) / 2, (y.low + y.high) / 2
                axes.add(Label(*middle, tr("No result"), color=palette.MUTED))
                axes.add_tooltip(f"{entry.title}\n{entry.failure}")
            else:
                points = Points.solid(across, up, labels[kept])
                axes.add(PointCloud(points, self.styles, largest=4.2 if len(kept) < 500 else 2.8))
                axes.add_tooltip(f"{entry.title}\n{tr('Click to use this one.')}", k)
        surface.subplots(grid, self.columns)


def _entry_title(entry: Entry) -> str:
    facts = [" " if entry.labels is None else tr("{count:cluster|clusters}", count=entry.clusters)]
    if entry.labels is not None and entry.ari is not None:
        facts.append(typeset(f"ARI {entry.ari:z.2f}"))
    return f"{entry.title}\n{tr(', ').join(facts)}"


class NoiseFigure(Figure):
    """A curve for each method, of its error against the share of added noise."""

    height_per_width = 0.55

    def __init__(self, test: NoiseTest) -> None:
        self.levels, self.errors = 100 * np.array(test.levels), 100 * test.errors
        self.methods, self.measure = [str(title) for title in test.titles], test.measure

    def draw(self, surface: Surface) -> None:
        styles = [default_style(k) for k in range(len(self.methods))]
        entries = [LegendEntry(self.methods[k], s.color, s.marker) for k, s in enumerate(styles)]
        surface.legend(entries)
        x = Axis.covering(tr("Added noise (% of the rows)"), self.levels)
        axes = surface.subplot(Axes(x, Axis.covering(f"{self.measure} (%)", self.errors, (0, 1))))
        for k, (style, y) in enumerate(zip(styles, self.errors, strict=True)):
            axes.add(Line(self.levels, y, style.color, 1.8, k if palette.is_monochrome() else 0))
            axes.add(Markers(self.levels, y, style.color, style.marker, 8.5, palette.BACKGROUND))
        axes.find_hotspot = self._hotspot

    def _hotspot(self, level: float, _: float) -> Hotspot:
        at = np.abs(self.levels - level).argmin()
        pairs = zip(self.methods, self.errors[:, at], strict=True)
        lines = [f"{error:.1f}%  {method}" for method, error in pairs if np.isfinite(error)]
        return Hotspot("\n".join([tr("With {level:.0f}% noise", level=self.levels[at]), *lines]))
