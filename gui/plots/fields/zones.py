"""The maps of the zones and of their uncertainty, and the variance reduction by their number."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QPointF

from engine.analysis.coordinates import coordinates
from engine.core.arrays import Floats, Ints
from engine.core.formats import format_number
from engine.core.messages import Text, tr
from engine.field import required
from engine.fields.zones.raster import Raster
from engine.fields.zones.verdict import uncertainty
from engine.fields.zones.zoning import Zoning, zoning_of
from gui.plots.drawing import Axes, Axis, LegendEntry, Surface, palette
from gui.plots.drawing.artists import GuideLine, Image, Label, Line, Markers, Viewport, segments
from gui.plots.drawing.fonts import NORMAL
from gui.plots.drawing.links import PointLink
from gui.plots.figure import Figure, Options, Plot, PlotData
from gui.plots.result.map import ScaleBar, map_position
from gui.plots.result.points import filtered, point_links

MOST_PIXELS = 1500  # along a side
MOST_BORDER_LINES = 6000
MOST_NUMBERS, NUMBERED_FROM = 40, 0.005  # patches, and a patch's share of the field
SHADES = 100  # of uncertainty
MARKERS = ("square", "triangle", "diamond", "plus", "x", "star")


class RasterLink(PointLink, kw_only=True):
    """Any spot of the field stands for the point whose cell it is."""

    raster: Raster
    used: Ints  # the table's row of each of the raster's points

    def row_at(self, view: Viewport, pixel: QPointF) -> int | None:
        offset = np.subtract(view.data_point(pixel).toTuple(), self.raster.corner)
        (ix, iy), (height, width) = offset // self.raster.step, self.raster.nearest.shape
        if 0 <= iy < height and 0 <= ix < width and self.raster.nearest[int(iy), int(ix)] >= 0:
            return int(self.used[self.raster.nearest[int(iy), int(ix)]])
        return None


class RasterMap(Figure):
    """The base of the maps that color the field's cells, and draw the zones' borders."""

    def __init__(self, data: PlotData, zoning: Zoning, cells: Ints) -> None:
        """`cells` holds the number of each cell's color, or −1 outside the field."""
        result, raster = data.result, zoning.raster
        coords = required(coordinates(result.table, result.settings.crs))
        all_rows, *self.new_rows = point_links(data, map_position(coords))
        link, stride = filtered(all_rows, data), max(cells.shape) // MOST_PIXELS + 1
        self.links = [RasterLink(link.rows, link.points, raster=raster, used=all_rows.rows)]
        if data.visible is not None:
            passing = np.isin(result.prepared.rows, data.visible, kind="table")
            cells = np.where(raster.rasterize(passing, False), cells, -1)
        self.cells = np.ascontiguousarray(cells[::-stride, ::stride])  # from the north
        self.styles, self.borders, self.meters = result.styles, _borders(zoning), coords.meters()
        (west, east), (south, north) = raster.position(*np.array([(0, 0), cells.shape[::-1]]).T)
        self.edges = west, north, east, south
        self.x = Axis.covering(coords.east.title, [west, east], pad=0.03)
        below = south - 0.08 * (north - south)  # leaves room for the scale bar
        self.y = Axis.covering(coords.north.title, [below, north], pad=0.03)

    def height(self, width: float) -> float:
        west, north, east, south = self.edges
        slope = (north - south) * self.meters[1] / ((east - west) * self.meters[0])
        return 130 + (width - 80) * float(np.clip(slope, 0.3, 0.85))

    def draw_cells(self, surface: Surface, colors: Floats, border: str) -> None:
        aspect = self.meters[0] / self.meters[1]
        axes = surface.subplot(Axes(self.x, self.y, zoomable=True, aspect=aspect))
        rgba = np.vstack([np.column_stack([colors, np.full(len(colors), 255)]), [255] * 3 + [0]])
        pixels = rgba.astype(np.uint8).view(np.uint32)[self.cells].view(np.uint8)  # RGBA at once
        axes.add(Image(pixels, *self.edges), segments(*self.borders, color=border, width=0.7))
        axes.add(ScaleBar(self.meters[0]))


class ZoneMap(RasterMap):
    """The cells in the colors of their zones, with a number on each large patch."""

    def __init__(self, data: PlotData, _: Options) -> None:
        zoning = required(zoning_of(data.result))
        super().__init__(data, zoning, zoning.cell_zones)
        self.areas, self.numbers = zoning.areas, [*_patch_numbers(zoning)]
        self.means = zoning.means(data.result)[:1]  # of the column that orders the zones

    def draw(self, surface: Surface) -> None:
        entries = self.cluster_legend()
        for zone, (entry, area) in enumerate(zip(entries, self.areas, strict=False)):
            name = tr("{name} ({area} ha)", name=entry.name, area=format_number(area))
            for means in self.means:
                mean = f"{means.title} {means.written(means.values[zone])}"
                name = tr("{name}: {mean}", name=name, mean=mean)
            entries[zone] = LegendEntry(name, entry.fill, cluster=zone)
        surface.legend(entries)
        colors = np.array([palette.to_rgb(style.color) for style in self.styles])
        self.draw_cells(surface, colors, "#333333")
        surface.axes[0].add(*self.numbers)


class UncertaintyMap(RasterMap):
    """The cells, darker the nearer their second membership comes to their first."""

    def __init__(self, data: PlotData, _: Options) -> None:
        zoning = required(zoning_of(data.result))
        shades = (SHADES * uncertainty(data.result)).round().astype(np.int8)
        super().__init__(data, zoning, zoning.raster.rasterize(shades))

    def draw(self, surface: Surface) -> None:
        ramp = palette.shades(palette.RED, 0.04 + 0.96 * np.linspace(0, 1, SHADES + 1) ** 2)
        surface.hint(tr("Where the map is dark, another zone fits as well. Lines part the zones."))
        surface.color_bar(tr("Second membership ÷ first"), ramp, "0", "1")
        self.draw_cells(surface, ramp, palette.MUTED)


class VarianceReduction(Figure):
    """A line for all features together, and thin ones for some single columns."""

    def __init__(self, data: PlotData, _: Options) -> None:
        self.zoning = required(zoning_of(data.result))
        names, features = self.zoning.columns, data.result.features
        # The columns that took no part come first.
        order = sorted(range(len(names)), key=lambda k: names[k] in features)
        self.columns = order[: len(MARKERS)] if len(order) > 1 else []

    def draw(self, surface: Surface) -> None:
        divisions = self.zoning.divisions
        counts = [each.count for each in divisions]
        entries = [LegendEntry(tr("All features"), palette.ACCENT, "circle")]
        shares = [[each.variance_reduction for each in divisions]]
        for k, marker in zip(self.columns, MARKERS, strict=False):
            entries.append(LegendEntry(self.zoning.columns[k], palette.MUTED, marker))
            shares.append([each.by_column[k] for each in divisions])
        surface.hint(tr("The dashed line is this result. Stop where another zone adds little."))
        surface.legend(entries)
        surface.limit_height(420)
        x = Axis(tr("Number of zones"), counts[0] - 0.4, counts[-1] + 0.4, integer=True)
        axes = surface.subplot(Axes(x, Axis(tr("Variance reduction (%)"), 0, 102)))
        axes.add(GuideLine(palette.MUTED, x=self.zoning.count))
        for entry, y in zip(entries[::-1], 100 * np.array(shares[::-1]), strict=True):
            axes.add(Line(counts, y, entry.fill, 2.2 if entry is entries[0] else 0.8))
            axes.add(Markers(counts, y, entry.fill, entry.marker))
        for each in divisions:
            text = tr(
                "{count:zone|zones} in {patches:patch|patches}: {share}",
                count=each.count,
                patches=each.patches,
                share=format_number(each.variance_reduction, "percent"),
            )
            axes.add_tooltip(text, x=(each.count - 0.5, each.count + 0.5))


def _borders(zoning: Zoning) -> Floats:
    """The zones' borders, as x0, y0, x1 and y1 × segments; none if they would hide the map."""
    ends = []
    for zones, horizontal in ((zoning.cell_zones, True), (zoning.cell_zones.T, False)):
        parted = (zones[1:] != zones[:-1]) & (zones[1:] >= 0) & (zones[:-1] >= 0)
        across, along = np.nonzero(np.diff(parted, axis=1, prepend=False, append=False))
        x, y = zoning.raster.position(*((along, across + 1) if horizontal else (across + 1, along)))
        ends.append([x[::2], y[::2], x[1::2], y[1::2]])
    borders = np.hstack(ends)
    return borders if borders.shape[1] <= MOST_BORDER_LINES else borders[:, :0]


def _patch_numbers(zoning: Zoning) -> Iterator[Label]:
    """Each large patch's zone number, at the cell that is farthest from any border."""
    from scipy.ndimage import distance_transform_edt

    patches, zones, areas = zoning.find_patches()
    padded = np.pad(patches, 1, constant_values=-1)
    beside = padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]
    depth = distance_transform_edt(np.equal(patches, beside).all(0))
    for patch in np.argsort(-areas)[:MOST_NUMBERS]:
        if areas[patch] >= NUMBERED_FROM * areas.sum():
            iy, ix = divmod(np.where(patches == patch, depth, -1).argmax(), patches.shape[1])
            x, y = map(float, zoning.raster.position(ix + 0.5, iy + 0.5))
            yield Label(x, y, str(zones[patch] + 1), size=NORMAL, bold=True, halo=True)


ZONE_MAP = Plot(
    Text("Zone map"),
    Text("The field in the colors of its zones."),
    ZoneMap,
    applies=lambda data: zoning_of(data.result),
    key="zones",
    replaces="map",
)
UNCERTAINTY_MAP = Plot(
    Text("Uncertainty map"),
    Text("Where a point might as well be in another zone."),
    UncertaintyMap,
    applies=lambda data: zoning_of(data.result),
    key="doubt",
)
REDUCTION = Plot(
    Text("Variance reduction"),
    Text("How much of the variance each number of zones accounts for."),
    VarianceReduction,
    applies=lambda data: zoning_of(data.result),
    key="reduction",
)
