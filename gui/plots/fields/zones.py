"""The zones as filled cells, where they are uncertain, and what their number achieves."""

import numpy as np
from PySide6.QtCore import QPointF

from engine.analysis.coordinates import coordinates
from engine.core.arrays import Floats, Ints
from engine.core.formats import format_number
from engine.core.messages import Text, tr
from engine.fields.zones.raster import Raster
from engine.fields.zones.verdict import uncertainty
from engine.fields.zones.zoning import Zoning, zoning_of
from gui.plots.drawing import Axes, Axis, LegendEntry, Surface, palette
from gui.plots.drawing.artists import (
    GuideLine,
    Image,
    Label,
    Line,
    Markers,
    Viewport,
    segments,
)
from gui.plots.drawing.fonts import NORMAL
from gui.plots.drawing.links import PointLink
from gui.plots.figure import Figure, Options, Plot, PlotData
from gui.plots.result.map import ScaleBar, map_position
from gui.plots.result.points import filtered, point_links

MOST_PIXELS = 1500  # along a side
MOST_BORDER_LINES = 6000
MOST_NUMBERS = 40
SHADES = 100
MARKERS = ("square", "triangle", "diamond", "plus", "x", "star")


class CellLookup(PointLink):
    """Any spot of the field stands for the point whose cell it is."""

    ground: Raster | None = None
    used: Ints | None = None  # the table's row of each of the ground's points

    def row_at(self, view: Viewport, pixel: QPointF) -> int | None:
        assert self.ground and self.used is not None
        point, owners = view.data_point(pixel), self.ground.nearest
        column, line = np.subtract(point.toTuple(), self.ground.corner) // self.ground.step
        if 0 <= line < owners.shape[0] and 0 <= column < owners.shape[1]:
            owner = owners[int(line), int(column)]
            return None if owner < 0 else int(self.used[owner])
        return None


class CellMap(Figure):
    cells: Ints  # lines from the north × columns: a color's number, or −1 outside the field
    edges: tuple[float, float, float, float]  # west, north, east and south
    borders: Floats  # x0, y0, x1 and y1 × lines
    titles: tuple[str, str]
    meters: Floats  # in a unit of x and of y

    def height(self, width: float) -> float:
        west, north, east, south = self.edges
        slope = (north - south) * self.meters[1] / ((east - west) * self.meters[0])
        return 130 + (width - 80) * float(np.clip(slope, 0.3, 0.85))

    def draw_cells(self, surface: Surface, colors: Floats, border: str) -> None:
        west, north, east, south = self.edges
        x = Axis.covering(self.titles[0], [west, east], pad=0.03)
        y = Axis.covering(self.titles[1], [south - 0.08 * (north - south), north], pad=0.03)
        axes = surface.subplot(Axes(x, y, zoomable=True, aspect=self.meters[0] / self.meters[1]))
        lookup = np.vstack([np.column_stack([colors, np.full(len(colors), 255)]), [255] * 3 + [0]])
        pixels = lookup.astype(np.uint8).view(np.uint32)[self.cells].view(np.uint8)
        axes.add(
            Image(pixels, west, north, east, south),
            segments(*self.borders, color=border, width=0.7),
            ScaleBar(self.meters[0]),
        )


class ZoneMap(CellMap):
    areas: Floats
    means: tuple[str, ...]  # for each zone, of the column that orders them
    numbers: tuple[tuple[float, float, int], ...]  # the middle and the zone of large patches

    def draw(self, surface: Surface) -> None:
        keys = self.cluster_legend()
        for zone, (key, area) in enumerate(zip(keys, self.areas, strict=False)):
            name = tr("{name} ({area} ha)", name=key.name, area=format_number(area))
            if self.means:
                name = tr("{name}: {mean}", name=name, mean=self.means[zone])
            keys[zone] = LegendEntry(name, key.fill, cluster=zone)
        surface.legend(keys)
        self.draw_cells(
            surface, np.array([palette.to_rgb(s.color) for s in self.styles]), "#333333"
        )
        for x, y, zone in self.numbers:
            number = Label(x, y, str(zone + 1), size=NORMAL, bold=True, halo=True)
            surface.axes[0].add(number)


class DoubtMap(CellMap):
    def draw(self, surface: Surface) -> None:
        ramp = palette.shades(palette.RED, 0.04 + 0.96 * np.linspace(0, 1, SHADES + 1) ** 2)
        surface.hint(tr("Where the map is dark, another zone fits as well. Lines part the zones."))
        surface.color_bar(tr("Second membership ÷ first"), ramp, "0", "1")
        self.draw_cells(surface, ramp, palette.MUTED)


class Reduction(Figure):
    zoning: Zoning
    columns: tuple[int, ...]

    def draw(self, surface: Surface) -> None:
        zoning = self.zoning
        counts = np.array([each.count for each in zoning.divisions])
        shares = 100 * np.array([(d.variance_reduction, *d.by_column) for d in zoning.divisions]).T
        keys = [LegendEntry(tr("All features"), palette.ACCENT, "circle")]
        keys += [
            LegendEntry(zoning.columns[k], palette.MUTED, marker)
            for k, marker in zip(self.columns, MARKERS, strict=False)
        ]
        surface.hint(tr("The dashed line is this result. Stop where another zone adds little."))
        surface.legend(keys)
        surface.limit_height(420)
        x = Axis(tr("Number of zones"), counts[0] - 0.4, counts[-1] + 0.4, integer=True)
        axes = surface.subplot(Axes(x, Axis(tr("Variance reduction (%)"), 0, 102)))
        axes.add(GuideLine(palette.MUTED, x=zoning.count))
        for key, line in reversed(
            [*zip(keys, shares[[0, *(k + 1 for k in self.columns)]], strict=True)]
        ):
            width = 2.2 if key is keys[0] else 0.8
            axes.add(
                Line(counts, line, key.fill, width), Markers(counts, line, key.fill, key.marker)
            )
        for each in zoning.divisions:
            text = tr(
                "{count:zone|zones} in {patches:patch|patches}: {share}",
                count=each.count,
                patches=each.patches,
                share=format_number(each.variance_reduction, "percent"),
            )
            axes.add_tooltip(text, x=(each.count - 0.5, each.count + 0.5))


def _common(data: PlotData, zoning: Zoning, cells: Ints) -> dict:
    result, ground = data.result, zoning.raster
    found = coordinates(result.table, result.settings.crs)
    assert found
    every, *new = point_links(data, map_position(found))
    link, skip = filtered(every, data), max(cells.shape) // MOST_PIXELS + 1
    if data.visible is not None:
        passing = np.isin(result.prepared.rows, data.visible, kind="table")
        cells = np.where(ground.rasterize(passing, False), cells, -1)
    (west, east), (south, north) = ground.position(*np.array([(0, 0), cells.shape[::-1]]).T)
    return {
        "styles": result.styles,
        "links": (CellLookup(link.rows, link.points, ground=ground, used=every.rows),),
        "new_rows": new,
        "cells": np.ascontiguousarray(cells[::-skip, ::skip]),
        "edges": (west, north, east, south),
        "borders": _borders(zoning),
        "titles": (found.east.title, found.north.title),
        "meters": found.meters(),
    }


def _borders(zoning: Zoning) -> Floats:
    """Between zones, as straight runs. None where they would hide the map."""
    ends = []
    for zones, level in ((zoning.cell_zones, True), (zoning.cell_zones.T, False)):
        parted = (zones[1:] != zones[:-1]) & (zones[1:] >= 0) & (zones[:-1] >= 0)
        line, along = np.nonzero(np.diff(parted, axis=1, prepend=False, append=False))
        x, y = zoning.raster.position(*((along, line + 1) if level else (line + 1, along)))
        ends.append([x[::2], y[::2], x[1::2], y[1::2]])
    borders = np.hstack(ends)
    return borders if borders.shape[1] <= MOST_BORDER_LINES else borders[:, :0]


def _numbers(zoning: Zoning) -> tuple[tuple[float, float, int], ...]:
    """Each at the spot of its patch that is farthest from any border."""
    from scipy.ndimage import distance_transform_edt

    patches, zones, areas = zoning.find_patches()
    padded = np.pad(patches, 1, constant_values=-1)
    beside = padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]
    depth, numbers = distance_transform_edt(np.equal(patches, beside).all(0)), []
    for patch in np.argsort(-areas)[:MOST_NUMBERS]:
        if areas[patch] >= 0.005 * areas.sum():
            line, column = divmod(np.where(patches == patch, depth, -1).argmax(), patches.shape[1])
            x, y = zoning.raster.position(column + 0.5, line + 0.5)
            numbers.append((float(x), float(y), int(zones[patch])))
    return tuple(numbers)


def _build_zones(data: PlotData, _: Options) -> ZoneMap:
    zoning = zoning_of(data.result)
    assert zoning
    common = _common(data, zoning, zoning.cell_zones)
    means = tuple(
        f"{line.title} {line.written(mean)}"
        for line in zoning.means(data.result)[:1]
        for mean in line.values
    )
    return ZoneMap(**common, areas=zoning.areas, means=means, numbers=_numbers(zoning))


def _build_doubt(data: PlotData, _: Options) -> DoubtMap:
    zoning = zoning_of(data.result)
    assert zoning
    shades = (SHADES * uncertainty(data.result)).round().astype(np.int8)
    return DoubtMap(**_common(data, zoning, zoning.raster.rasterize(shades)))


def _build_reduction(data: PlotData, _: Options) -> Reduction:
    result, zoning = data.result, zoning_of(data.result)
    assert zoning
    order = sorted(range(len(zoning.columns)), key=lambda k: zoning.columns[k] in result.features)
    return Reduction(zoning=zoning, columns=tuple(order[: len(MARKERS)] * (len(order) > 1)))


def _is_zoned(data: PlotData) -> bool:
    return zoning_of(data.result) is not None


ZONE_MAP = Plot(
    Text("Zone map"),
    Text("The field in the colors of its zones."),
    _build_zones,
    applies=_is_zoned,
    key="zones",
    replaces="map",
)
DOUBT_MAP = Plot(
    Text("Uncertainty map"),
    Text("Where a point might as well be in another zone."),
    _build_doubt,
    applies=_is_zoned,
    key="doubt",
)
REDUCTION = Plot(
    Text("Variance reduction"),
    Text("How much of the variance each number of zones accounts for."),
    _build_reduction,
    applies=_is_zoned,
    key="reduction",
)
