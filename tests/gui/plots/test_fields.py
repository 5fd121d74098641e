import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF

import engine
from benchmarks.generated import curves, field
from engine.core.examples import EXAMPLES
from engine.core.messages import set_language
from gui.panels.results.panel import ResultsPanel
from gui.panels.setup.panel import SetupPanel
from gui.plots.catalog import plots_for
from gui.plots.dock import PlotPanel
from gui.plots.fields.curves import CURVES
from gui.plots.fields.parts import PARTS
from gui.plots.fields.sites import SITE_MAP, VISITS
from gui.plots.fields.water import PIPER, STIFF
from gui.plots.fields.zones import REDUCTION, UNCERTAINTY_MAP, ZONE_MAP
from gui.plots.figure import PlotData
from gui.plots.result.map import MAP

WELLS, FIELD, GENES = (example.path for example in EXAMPLES[4:7])
OWN = {
    WELLS: ({"clusters": 4}, [PIPER, STIFF, PARTS, SITE_MAP, VISITS]),
    FIELD: ({"zones": True}, [ZONE_MAP, UNCERTAINTY_MAP, REDUCTION]),
    GENES: ({"clusters": 6, "scale": "row", "average_replicates": True}, [CURVES]),
}


@pytest.fixture(scope="module")
def results():
    return {path: engine.cluster(path, method="fcm", **own[0]) for path, own in OWN.items()}


@pytest.mark.parametrize("path", OWN, ids=lambda path: path.stem)
def test_each_table_gets_its_own_plots_and_they_all_draw(path, results, canvas):
    result, of_fields = results[path], [plot for _, plots in OWN.values() for plot in plots]
    whole = PlotData.of(result)
    assert [plot for plot in plots_for(whole) if plot in of_fields] == OWN[path][1]
    new = engine.predict(result, path)
    filtered = PlotData(
        result.table, result.settings, result, new, np.flatnonzero(result.labels == 1)
    )
    for language, subject, plots in (
        ("en", whole, plots_for(whole)),
        ("zh", filtered, OWN[path][1]),
    ):
        set_language(language)
        canvas.selected = np.arange(len(result.table)) % 7 == 0
        for plot in plots:
            canvas.show_figure(plot.figure(subject))
            assert canvas.axes and not canvas.grab().isNull()


def test_a_selection_in_the_diamond_is_of_the_saline_wells(results):
    result = results[WELLS]
    (link,) = PIPER.figure(PlotData.of(result)).links
    rows = link.rows[link.inside(QRectF(QPointF(1.25, 1.05), QPointF(1.7, 1.5)))]
    assert len(rows) > 30 and set(result.water.water_type[rows]) == {"Na-Cl"}


def test_stiffs_corners_are_the_clusters_medians(results):
    result = results[WELLS]
    water = result.water.drop(columns="water_type").groupby(result.labels).median()
    corners = water.assign(Na=water.Na + water.K)[["Na", "Ca", "Mg", "SO4", "HCO3", "Cl"]]
    np.testing.assert_allclose(STIFF.figure(PlotData.of(result)).meq, corners)


def test_a_cluster_with_a_saline_well_is_the_same_water_everywhere(shared_data):
    result = engine.cluster(shared_data / "files" / "semarang.csv")
    tabled = result.summary.typical[:, result.features.index("cl")]
    subject = PlotData.of(result)
    np.testing.assert_allclose(STIFF.figure(subject).meq[:, -1] * 35.453, tabled)
    assert "SB 297" in PIPER.figure(subject).unusual.names


def test_the_map_has_a_scale_where_its_unit_is_known(results):
    assert MAP.figure(PlotData.of(results[WELLS])).meters == 1
    table = field(100)[0].assign(Easting=lambda t: t.Easting % 1000 / 10)
    assert MAP.figure(PlotData.of(engine.cluster(table, method="fcm", clusters=2))).meters is None


def test_each_bar_is_divided_into_its_rows_parts(results):
    result = results[WELLS]
    figure = PARTS.figure(PlotData.of(result), mixed=True)
    rows = figure.links[0].rows
    np.testing.assert_allclose(figure.percents, 100 * result.parts[rows])
    assert figure.samples == tuple(map(result.table.row_name, rows))
    assert set(rows) == set(np.flatnonzero(result.parts.max(1) < 0.85))


def test_the_chart_by_date_begins_with_the_sites_that_changed(results):
    figure = VISITS.figure(PlotData.of(results[WELLS]))
    assert sorted(figure.sites.labels[:4]) == ["W03", "W09", "W14", "W17"]
    assert (figure.labels >= 0).sum() == len(results[WELLS].table)


def test_the_map_has_each_zones_color_at_its_points(canvas, pixel):
    table, _ = field(800, "quarters", grid=True, noise=0.3)
    result = engine.cluster(table, zones=True, clusters=4)
    canvas.show_figure(ZONE_MAP.figure(PlotData.of(result)))
    canvas.row_text = lambda row, new: str(row)
    image = canvas.grab().toImage()
    for row in (42, 57, 742, 757):
        at = pixel(canvas.axes[0], *table.iloc[row, :2])
        assert (
            image.pixelColor(at.toPoint()).name() == result.styles[result.labels[row]].color.lower()
        )
        assert canvas.text_at(at) == str(row)


def test_the_variance_of_one_measurement_is_one_line(canvas):
    result = engine.cluster(field(300)[0].iloc[:, :3], zones=True)
    canvas.show_figure(REDUCTION.figure(PlotData.of(result)))
    assert [key.text for key in canvas.surface.legend_hotspots] == ["All features"]


def test_many_curves_are_sampled_but_all_can_be_selected():
    result = engine.cluster(curves(9000)[0], method="fcm", clusters=6, scale="row")
    figure = CURVES.figure(PlotData.of(result))
    panel, x = figure.links[0], result.prepared.x[result.labels == 0]
    assert len(panel.drawn) < len(panel.rows) == len(x)
    np.testing.assert_allclose(figure.centers, result.model.prepared_centers, atol=1e-3)
    above = panel.inside(QRectF(QPointF(3, x[0, 1:3].mean() + 1e-9), QPointF(3, 9)))
    np.testing.assert_array_equal(above, x[:, 1:3].mean(1) > x[0, 1:3].mean() + 1e-9)


@pytest.mark.parametrize(("path", "plot"), [(WELLS, PIPER), (FIELD, ZONE_MAP), (GENES, CURVES)])
def test_one_click_on_the_offer_shows_the_plot(path, plot, session, wait, qtbot):
    panels = plots, answers, setup = PlotPanel(session), ResultsPanel(session), SetupPanel(session)
    for panel in panels:
        qtbot.addWidget(panel)
        panel.show()
    session.open(path)
    wait(session)
    forms = zip(setup.fields_of_work, setup.field_forms, strict=True)
    shown = [field for field, form in forms if not form.isHidden()]
    assert setup.folded[1].isVisible()
    assert shown and all(field.suits(session.table, session.settings) for field in shown)
    session.change(method="fcm", clusters=4)
    session.run()
    wait(session)
    answers.offers.messages[0].buttons[0].click()
    wait(session)
    assert plots.plot is plot and not session.out_of_date
    assert not plot.replaces or plot.replaces not in [each.key for each in plots.plots]
    assert len(session.runs) == (1 if plot is PIPER else 2)


def test_other_tables_have_no_field_in_the_settings(iris_session, qtbot):
    qtbot.addWidget(setup := SetupPanel(iris_session))
    setup.show()
    assert not setup.folded[1].isVisible()
