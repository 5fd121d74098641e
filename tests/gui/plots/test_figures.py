"""What the figures hold, against independent oracles, and that they all draw on awkward data."""

import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_samples

from engine.clustering.methods import METHODS
from engine.core.progress import Cancelled, Progress
from gui.plots.catalog import plots_for
from gui.plots.drawing.axis import Axis, AxisLayout
from gui.plots.drawing.box_plot import BoxPlot
from gui.plots.drawing.fonts import elided, text_width
from gui.plots.figure import PlotData, page_option
from gui.plots.result.differences import CLUSTER_BOXES, PROFILES
from gui.plots.result.map import MAP
from gui.plots.result.memberships import CORNERS, MEMBERSHIPS, SILHOUETTE
from gui.plots.result.methods import WEIGHTS
from gui.plots.result.scatter import SCATTER, Variable
from gui.plots.table import CORRELATION, HISTOGRAMS, SCALING

COMPONENTS = {"x": Variable("component", 0), "y": Variable("component", 1)}


@pytest.fixture
def flowers(fit, iris):
    x, classes = iris
    columns = dict(zip("abcd", x.T, strict=True)) | {"class": np.array(list("pqr"))[classes]}
    return PlotData.of(fit(columns, clusters=3))


def draw_all(canvas, subject, toggled=False):
    """With a selection, and pointing at the middle of each chart."""
    canvas.selected = np.arange(len(subject.table)) % 3 == 0
    for plot in plots_for(subject):
        switches = {o.name: not o.default for o in plot.options(subject) if not o.items}
        if switches or not toggled:
            canvas.show_figure(plot.figure(subject, **(switches if toggled else {})))
            canvas.grab()
            assert canvas.axes, plot.title
            for chart in canvas.axes:
                assert canvas.surface.rect.contains(chart.rect), plot.title
                canvas.text_at(chart.rect.center())


def test_principal_components_agree_with_scikit_learn(flowers):
    figure = SCATTER.figure(flowers, loadings=True, **COMPONENTS)
    pca = PCA(2).fit(flowers.result.prepared.x)
    expected = pca.transform(flowers.result.prepared.x)
    assert np.allclose(np.abs([figure.points.x, figure.points.y]), np.abs(expected.T))
    assert figure.x.title == f"Rising c, d, a (PC 1, {pca.explained_variance_ratio_[0]:.0%})"
    loadings = [xy for _, *xy in sorted(figure.loadings)]
    assert np.allclose(np.abs(loadings), np.abs(pca.components_.T))


def test_loadings_point_to_high_values_where_lower_is_better(fit, iris):
    columns = dict(zip("abcd", iris[0].T, strict=True))
    subject = PlotData.of(fit(columns, clusters=3, scale="minmax", lower_is_better=["c"]))
    figure = SCATTER.figure(subject, loadings=True, **COMPONENTS)
    for name, along_x, _ in figure.loadings:
        assert along_x * np.corrcoef(figure.points.x, columns[name])[0, 1] > 0


def test_the_scatter_plot_opens_on_the_axes_that_show_the_clusters(fit):
    rng, groups = np.random.default_rng(0), np.arange(300) % 3
    noise = dict(zip("abcdefgh", rng.normal(size=(8, 300)), strict=True))
    two = noise | {"c": noise["c"] + 9 * (groups == 1), "f": noise["f"] + 9 * (groups == 2)}
    figure = SCATTER.figure(PlotData.of(fit(two, clusters=3, method="fcm", scale="none")))
    assert {figure.x.title, figure.y.title} == {"c", "f"}
    every = {name: line + 1.5 * (groups == k % 3) for k, (name, line) in enumerate(noise.items())}
    figure = SCATTER.figure(PlotData.of(fit(every, clusters=3, method="fcm")))
    assert "(PC 1, " in figure.x.title and not figure.loadings


def test_features_are_in_original_units_and_can_be_logged(flowers, iris):
    axes = {"x": Variable("feature", 2), "y": Variable("feature", 0)}
    figure, logged = SCATTER.figure(flowers, **axes), SCATTER.figure(flowers, log=True, **axes)
    assert np.array_equal(figure.points.x, iris[0][:, 2])
    assert np.array_equal(figure.centers[1], flowers.result.centers[:, 0])
    assert np.allclose(10**logged.points.y, iris[0][:, 0])


def test_surer_rows_have_stronger_colors(flowers):
    shades = SCATTER.figure(flowers).points.shades
    rising = shades[np.argsort(flowers.result.memberships.max(1))]
    assert (np.diff(rising) >= 0).all() and rising[0] < rising[-1]


@pytest.mark.parametrize("swapped", [False, True])
def test_contours_lie_at_their_membership(fit, iris, swapped):
    result = fit(iris[0][:, 2:] * (1, 100), clusters=3)
    x, y = (Variable("feature", k) for k in ((1, 0) if swapped else (0, 1)))
    contours = SCATTER.figure(PlotData.of(result), x=x, y=y, contours=True).contours
    assert len(contours) == 9
    for cluster, level, ends in contours:
        points = ends[1::-1].T if swapped else ends[:2].T
        assert np.allclose(result.predict(points)[:, cluster], level, atol=0.01)


def test_ternary_points_give_back_the_memberships(flowers):
    points = MEMBERSHIPS.figure(flowers).points
    shares = np.linalg.solve([*CORNERS.T, [1, 1, 1]], [points.x, points.y, np.ones(150)])
    assert np.allclose(shares.T, flowers.result.memberships)


def test_boxes_agree_with_pandas(flowers, iris):
    groups = pd.DataFrame(iris[0]).groupby(flowers.result.labels)
    for feature, (_, boxes) in enumerate(CLUSTER_BOXES.figure(flowers).features):
        expected = groups[feature].quantile([0.25, 0.5, 0.75]).unstack()
        assert np.allclose([box.five_numbers[1:4] for box in boxes], expected)


@given(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=60))
def test_a_box_accounts_for_every_value(values):
    values = np.array(values)
    box = BoxPlot.of(np.append(values, np.nan))
    within = (values >= box.five_numbers[0]) & (values <= box.five_numbers[-1])
    assert box.count == within.sum() + len(box.outliers) == len(values)
    assert (np.diff(box.five_numbers) >= 0).all()


def test_scaling_shows_both_sides(flowers, iris):
    figure, line = SCALING.figure(flowers), iris[0][:, 0]
    assert figure.before["a"].five_numbers[2] == np.median(line)
    standardized = (np.median(line) - line.mean()) / line.std()
    assert figure.after["a"].five_numbers[2] == pytest.approx(standardized, rel=0.01)


def test_profiles_keep_the_direction_of_mirrored_features(fit, iris):
    columns = dict(zip("abcd", iris[0].T, strict=True))
    result = fit(columns, clusters=3, scale="minmax", lower_is_better=["c"])
    expected = (result.centers - iris[0].mean(0)) / iris[0].std(0)
    assert np.allclose(PROFILES.figure(PlotData.of(result)).centers, expected)


def test_correlation_agrees_with_pandas(flowers, iris):
    assert np.allclose(CORRELATION.figure(flowers).values, pd.DataFrame(iris[0]).corr())


def test_silhouettes_agree_with_scikit_learn(flowers):
    figure, result = SILHOUETTE.figure(flowers), flowers.result
    expected = silhouette_samples(result.prepared.x, result.labels)[figure.links[0].rows]
    assert np.allclose(
        np.concatenate([v[:, 0] for _, v in figure.blocks.values()]), expected, atol=1e-5
    )


def test_silhouettes_can_be_cancelled(flowers):
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        SILHOUETTE.figure(replace(flowers, progress=progress))


def test_heat_map_is_sorted_and_averages_many_rows(fit, blobs):
    result = fit(blobs(3000, 2, 2), clusters=2)
    for cluster, (edges, values) in MEMBERSHIPS.figure(PlotData.of(result)).blocks.items():
        own = result.memberships[result.labels == cluster]
        assert len(values) < len(own)
        assert (np.diff(values[:, cluster]) <= 0).all()
        assert np.allclose(np.diff(edges) @ values, own.sum(0))


def test_histograms_tell_gaps_censored_cells_and_range(fit):
    cells = [*map(str, np.arange(1.5, 21)), "<0.5", None, None]
    subject = PlotData.of(fit({"Cl": cells, "Na": np.sin(np.arange(23))}, clusters=2))
    histogram = HISTOGRAMS.figure(subject).histograms[0]
    assert histogram.facts == ("1.5 to 20.5", "2 gaps, 1 censored")
    assert np.array_equal(histogram.counts, np.histogram(np.arange(1.5, 21), histogram.edges)[0])


def test_map_keeps_true_proportions(fit, blobs, canvas):
    x = blobs(40, 2, 2)
    place = {"Longitude": np.linspace(10, 11, 40), "Latitude": np.linspace(59.9, 60.1, 40)}
    canvas.show_figure(
        MAP.figure(PlotData.of(fit(place | {"a": x[:, 0], "b": x[:, 1]}, clusters=2)))
    )
    frame = canvas.axes[0].view
    assert np.ptp(frame.x([10, 12])) == pytest.approx(np.ptp(frame.y([60, 61])), rel=0.01)


def test_only_plots_that_apply_are_offered(flowers, fit, iris):
    assert MEMBERSHIPS in plots_for(flowers)
    assert not {MAP, WEIGHTS} & set(plots_for(flowers))
    hard = plots_for(PlotData.of(fit(iris[0], clusters=3, method="kmeans")))
    assert MEMBERSHIPS not in hard
    assert plots_for(replace(flowers, result_or_none=None)) == [HISTOGRAMS, SCALING, CORRELATION]


def test_weights_are_ranked(fit, iris):
    result = fit(iris[0], clusters=3, method="weighted")
    assert list(WEIGHTS.figure(PlotData.of(result)).values) == sorted(result.feature_weights)[::-1]


@pytest.mark.parametrize("method", METHODS)
def test_every_method_draws(canvas, fit, iris, method):
    result = fit(iris[0][:, 2:], clusters=3, method=method)
    draw_all(canvas, replace(PlotData.of(result), prediction=result.place(iris[0][:5, 2:] + 0.1)))


@pytest.mark.parametrize(
    ("shape", "factor", "changes"),
    [
        ((60, 1, 2), 1, {"clusters": 2}),
        ((60, 1, 2), 1, {"clusters": 2, "method": "kmeans"}),
        ((3, 2, 3), 1, {"clusters": 3}),
        ((300, 40, 30), 1, {"clusters": 30}),
        ((60, 5, 3), 1e-30, {"clusters": 3, "scale": "none"}),
        ((60, 5, 3), 1e30, {"clusters": 3, "components": 1}),
        ((60, 5, 3), 1, {"clusters": 3, "distance": "mahalanobis", "fuzzifier": 9}),
        ((9000, 3, 3), 1, {"clusters": 3}),
    ],
)
def test_awkward_tables_draw(canvas, fit, blobs, shape, factor, changes):
    subject = PlotData.of(fit(blobs(*shape) * factor, **changes))
    draw_all(canvas, subject)
    draw_all(canvas, subject, toggled=True)


@pytest.mark.parametrize("visible", [[], [7]])
def test_a_filter_may_leave_little(canvas, flowers, visible):
    subject = replace(flowers, visible=np.array(visible, int))
    draw_all(canvas, subject)
    draw_all(canvas, subject, toggled=True)
    for plot in plots_for(subject):
        assert all(list(link.rows) == visible for link in plot.figure(subject).links)


def test_an_empty_cluster_and_rows_in_none_draw(canvas, flowers):
    result = flowers.result
    labels = np.where(result.labels == 1, -1, result.labels)
    memberships = result.memberships * (labels >= 0)[:, None]
    assignment = replace(result.assignment, labels=labels, memberships=memberships)
    subject = PlotData.of(replace(result, assignment=assignment))
    draw_all(canvas, subject)
    assert np.array_equal(SCATTER.figure(subject).points.labels, labels)


@given(st.floats(-1e6, 1e6), st.floats(1e-4, 1e7), st.integers(-20, 20), st.integers(60, 900))
def test_ticks_say_where_they_are(low, span, power, length):
    low, high = low * 10.0**power, (low + span) * 10.0**power
    ticks = AxisLayout(Axis("", low, high), True, 100, length).ticks(low, high, length)
    assert len(ticks) >= 2
    for at, text in ticks:
        plain = unicodedata.normalize("NFKC", text).replace("−", "-").replace("×10", "e")
        assert float(plain) == pytest.approx(at, rel=0, abs=1e-3 * (high - low))


@given(st.integers(1, 500), st.integers(1, 40))
def test_pages_cover_every_column_once(count, size):
    pages = list(page_option(["x"] * count, size).items.values())
    assert [k for page in pages for k in page] == list(range(count))
    assert max(map(len, pages)) <= size


def test_a_long_name_keeps_its_ends_and_its_unit():
    text = elided("Concentration of dissolved solids, well 17 (mg/L)", 150, 12)
    assert text.startswith("Conc") and text.endswith("17 (mg/L)") and text_width(text, 12) < 152


def test_rows_set_aside_do_not_squeeze_the_scatter_plot(fit, iris, canvas):
    result = fit(np.vstack([[500, 500], iris[0][:, 2:]]), clusters=3, set_aside=[1])
    subject = PlotData.of(result)
    canvas.show_figure(SCATTER.figure(subject))
    assert canvas.figure.x.high < 8
    assert any("Too far out" in getattr(mark, "text", "") for mark in canvas.surface.artists)
    assert SCATTER.figure(subject, outliers=True).x.high > 500
    assert SCATTER.figure(replace(subject, visible=np.array([0]))).x.high > 500


def test_an_unusual_row_is_shown_and_named_where_that_costs_little_room(fit, blobs):
    x = blobs(300, 2, 3)
    x[7, 0] = x[:, 0].max() + 0.6 * np.ptp(x[:, 0])
    result = fit(x, clusters=3, method="fcm", set_aside=[8])
    figure = SCATTER.figure(PlotData.of(result))
    assert figure.x.high > x[7, 0]
    assert figure.unusual.x.tolist() == x[result.unusual, 0].tolist() != []
