"""Plots that show all there is, where it is, and agree with the other outputs."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PySide6.QtGui import QColor

import engine
from engine.analysis.agreement import aligned_labelings
from gui.plots.figure import PlotData
from gui.plots.result.differences import PROFILES
from gui.plots.result.map import MAP
from gui.plots.result.scatter import SCATTER
from gui.plots.studies import ComparisonFigure

ALONG = np.linspace(0, 1, 40)


def colors_near(canvas, point, reach):
    image, steps = canvas.grab().toImage(), range(-reach, reach + 1)
    x, y = point.toPoint().toTuple()
    return [image.pixelColor(x + across, y + down).name() for across in steps for down in steps]


def test_every_cluster_at_a_site_can_be_seen(fit, canvas, pixel):
    group = np.array([0] * 30 + [1] * 9 + [2])
    values = np.tile(group, 3) * 10.0 + np.sin(np.arange(120))
    site = np.repeat([0.0, 1, 2], 40)
    table = {
        "Easting": 500 + site,
        "Northing": 900 + site,
        "a": values,
        "b": values + np.cos(np.arange(120)),
    }
    result = fit(table, clusters=3, method="kmeans")
    canvas.show_figure(MAP.figure(PlotData.of(result)))
    seen = colors_near(canvas, pixel(canvas.axes[0], 501, 901), 8)
    largest, *others = (seen.count(QColor(style.color).name()) for style in result.styles)
    assert largest > max(others) >= min(others) >= 5


@pytest.mark.parametrize(
    ("places", "east", "north", "aspect"),
    [
        (
            {"X": 4.4e6 + ALONG, "Y": 4e5 + ALONG, "纬度": 59.5 + ALONG, "经度": 10 + ALONG},
            *("经度", "纬度", 0.5),
        ),
        ({"X": 4.42e6 + 900 * ALONG, "Y": 39.45e6 + 900 * ALONG}, "Y", "X", 1),  # Gauss-Krüger
        ({"X": 3.42e6 + 900 * ALONG, "Y": 4.5e5 + 900 * ALONG}, "Y", "X", 1),
        ({"x": 4.4e5 + 900 * ALONG, "y": 9.2e6 + 900 * ALONG}, "x", "y", 1),  # UTM
        ({"X (ft)": 2e6 + 900 * ALONG, "Y (ft)": 5e5 + ALONG}, "X (ft)", "Y (ft)", 1),
        ({"X": 59.5 + ALONG, "Y": 116 + ALONG}, "Y", "X", 0.5),
        ({"X": 80 * ALONG, "Y": 60 * np.sin(9 * ALONG) ** 2}, "X", "Y", 1),  # a field's own grid
    ],
)
def test_east_is_to_the_right_and_north_is_up(fit, blobs, places, east, north, aspect):
    x = blobs(40, 2, 2)
    subject = PlotData.of(fit(places | {"a": x[:, 0], "b": x[:, 1]}, clusters=2, method="fcm"))
    figure = MAP.figure(subject)
    assert (figure.x.title, figure.y.title) == (east, north)
    assert figure.aspect == pytest.approx(aspect, abs=0.01)
    assert MAP.figure(subject, swap=True).x.title == north


def test_a_center_hides_no_row(fit, blobs, canvas, pixel):
    x = np.vstack([blobs(40, 2, 1), [[12, 12]]])
    subject = PlotData.of(fit(x, clusters=2, method="kmeans"))
    seen = []
    for centers in (False, True):
        canvas.show_figure(SCATTER.figure(subject, centers=centers))
        seen.append(colors_near(canvas, pixel(canvas.axes[0], 12, 12), 4))
    assert subject.result.sizes.min() == 1
    assert seen[0] == seen[1]


@pytest.mark.parametrize("more", [{}, {"lower_is_better": "a"}, {"components": 2}])
def test_profiles_after_a_logarithm_are_the_workbooks(fit, blobs, tmp_path, more):
    logs = blobs(90, 3, 3) / 3
    table = dict(zip("abc", np.exp(logs).T, strict=True))
    result = fit(table, clusters=3, method="fcm", transform="log", **more)
    expected = (np.log(result.centers) - logs.mean(0)) / logs.std(0)
    np.testing.assert_allclose(PROFILES.figure(PlotData.of(result)).centers, expected, atol=1e-9)
    engine.export(result, tmp_path / "out.xlsx")
    columns = openpyxl.load_workbook(tmp_path / "out.xlsx")["Chart data"].iter_cols(
        values_only=True
    )
    drawn = [column[1:4] for column in columns if column[0] in result.names]
    assert all(any(np.allclose(line, other) for other in drawn) for line in expected)


def test_a_group_that_the_first_method_misses_has_one_number():
    groups = np.repeat([0, 1, 2, 3], [40, 30, 20, 10])
    coarse = np.array([0, 1, 0, 1])[groups]
    first, second, third = aligned_labelings([coarse, groups, np.array([0, 1, 3, 2])[groups]])
    assert np.array_equal(first, coarse) and np.array_equal(second, third)


def test_a_comparison_has_the_colors_of_the_result(blobs):
    table = pd.DataFrame(
        np.repeat(20 * np.eye(3), [40, 30, 20], 0) + blobs(90, 3, 1), columns=list("abc")
    )
    result = engine.cluster(table, method="fcm", clusters=3)
    result = result.having(styles=result.styles[::-1])
    comparison = engine.compare(table, ["kmeans", "kfcm", "fcm"], clusters=3)
    figure = ComparisonFigure(comparison, result)
    for labels in figure.labels:
        assert [figure.styles[k] for k in labels] == [result.styles[k] for k in result.labels]
