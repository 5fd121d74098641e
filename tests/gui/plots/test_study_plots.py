import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt

from engine.core.messages import Text
from engine.studies.comparison import compare
from engine.studies.fuzziness import map_fuzziness
from engine.studies.noise import NoiseTest
from gui.plots.studies import ComparisonFigure, FuzzinessFigure, NoiseFigure, ScanFigure


@pytest.fixture
def plot(canvas):
    canvas.resize(540, 440)
    return canvas


def choices(qtbot, plot, point):
    heard = []
    plot.clicked.connect(lambda choice, _: heard.append(choice))
    plot.grab()
    qtbot.mouseClick(plot, Qt.MouseButton.LeftButton, pos=point.toPoint())
    return heard


def test_a_click_on_the_scan_chooses_that_count(qtbot, plot, fit, iris, pixel):
    result = fit(iris[0])
    plot.show_figure(ScanFigure(result.scan, result.clusters))
    assert len(plot.axes) == 9
    entry = next(entry for entry in result.scan.entries if entry["clusters"] == 4)
    point = pixel(plot.axes[1], 4.2, entry["silhouette"])
    assert plot.text_at(point) == f"4 clusters\nSilhouette\n{entry['silhouette']:.4g}"
    assert choices(qtbot, plot, point) == [4]


def test_a_scan_of_one_count_without_indices_draws(plot, fit, iris):
    scan = fit(iris[0]).scan
    entry = dict.fromkeys(scan.entries[0], np.nan) | {"clusters": 2, "objective": 0.0}
    plot.show_figure(ScanFigure(replace(scan, entries=(entry,), recommended=1), None))
    plot.grab()
    assert len(plot.axes) == 1


def test_a_click_on_the_map_chooses_count_and_fuzzifier(qtbot, plot, fit, iris, pixel):
    result = fit(iris[0], clusters=3)
    grid = map_fuzziness(result)
    plot.show_figure(FuzzinessFigure(grid, "xie_beni"))
    point = pixel(plot.axes[0], 2, 1)
    assert plot.text_at(point).endswith(f"{grid.indices['xie_beni'][1, 2]:.4g}")
    assert choices(qtbot, plot, point) == [(grid.counts[1], grid.fuzzifiers[2])]


def test_only_a_variant_that_worked_can_be_adopted(qtbot, plot, fit, iris):
    result = fit(iris[0], clusters=3)
    comparison = compare(result.table, result.settings, [{"method": "fcm"}, {"method": "kmeans"}])
    failed = replace(comparison.entries[0], labels=None, failure=Text("No result"))
    plot.show_figure(
        ComparisonFigure(replace(comparison, entries=(failed, comparison.entries[1])), result)
    )
    first, second = (chart.rect.center() for chart in plot.axes)
    assert choices(qtbot, plot, first) == [] and choices(qtbot, plot, second) == [1]


def test_noise_curves_skip_failures(plot, pixel):
    errors = np.array([[0.1, 0.25], [0.05, np.nan]])
    plot.show_figure(
        NoiseFigure(NoiseTest(("fcm", "kmeans"), (0, 0.4), errors, True, 5, 150, False))
    )
    plot.grab()
    lines = plot.text_at(pixel(plot.axes[0], 39, 10)).splitlines()
    assert lines[0] == "With 40% noise" and len(lines) == 2 and lines[1].startswith("25.0%")
