"""The panel, driven with the mouse and the keyboard."""

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QTextDocumentFragment

from engine.core.messages import set_language
from gui.plots.dock import PlotPanel
from gui.plots.figure import Placeholder
from gui.plots.result.differences import CLUSTER_BOXES, PROFILES
from gui.plots.result.memberships import SILHOUETTE
from gui.plots.result.scatter import SCATTER, Scatter
from gui.plots.table import HISTOGRAMS, SCALING
from gui.state.document import RowFilter
from gui.widgets import tooltip

LEFT, CONTROL = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier


def click(qtbot, panel, point, modifier=Qt.KeyboardModifier.NoModifier):
    qtbot.mouseClick(panel.canvas, LEFT, modifier, point.toPoint())


def drag(qtbot, panel, start, stop, button=LEFT):
    viewport = panel.canvas
    qtbot.mousePress(viewport, button, pos=start.toPoint())
    qtbot.mouseMove(viewport, stop.toPoint())
    qtbot.mouseRelease(viewport, button, pos=stop.toPoint())


def row_pixel(panel, pixel, row):
    points = panel.canvas.figure.points
    return pixel(panel.canvas.axes[0], points.x[row], points.y[row])


def show(panel, wait, plot):
    panel.chooser.setCurrentText(str(plot.title))
    wait(panel.session)
    return panel.canvas.axes[0]


def test_it_follows_the_session_from_empty_to_clustered(qtbot, session, wait, iris_file):
    panel = PlotPanel(session)
    qtbot.addWidget(panel)
    panel.show()
    assert isinstance(panel.canvas.figure, Placeholder) and not panel.save_button.isEnabled()
    session.open(iris_file)
    wait(session)
    assert panel.plot is HISTOGRAMS and len(panel.canvas.axes) == 4
    session.run()
    wait(session)
    assert isinstance(panel.canvas.figure, Scatter) and panel.save_button.isEnabled()
    session.undo()
    wait(session)
    assert panel.plot is HISTOGRAMS


def test_dragging_the_line_of_the_dendrogram_cuts_again(qtbot, panel, wait, pixel):
    session = panel.session
    session.change(method="closure", clusters=3)
    session.run()
    wait(session)
    chart, cut = panel.canvas.axes[0], panel.canvas.figure.cut
    drag(qtbot, panel, pixel(chart, cut, 70), pixel(chart, 0.9, 70))
    wait(session)
    assert abs(session.settings.cut - 0.9) < 0.002 and session.result.clusters > 3
    assert panel.canvas.figure.cut == session.settings.cut


def test_nothing_is_built_while_it_is_hidden(panel, wait):
    panel.hide()
    panel.session.restyle(0, name="Deep")
    assert panel.session.view_jobs.idle
    panel.show()
    wait(panel.session)
    assert panel.canvas.surface.legend_hotspots[0].text == "1  Deep"


def test_hovering_names_the_row_and_its_memberships(panel, pixel):
    lines = panel.canvas.text_at(row_pixel(panel, pixel, 41)).splitlines()
    result = panel.session.result
    assert lines[:2] == ["F042 (row 43)", "class: setosa"]
    assert lines[2] == f"{result.memberships[41].max():.3f}   Cluster {result.labels[41] + 1}"


def test_tooltips_keep_markup_as_text():
    assert QTextDocumentFragment.fromHtml(tooltip("<LOD <b>&")).toPlainText() == "<LOD <b>&"


def test_clicks_select_add_remove_and_clear(qtbot, panel, pixel):
    session = panel.session
    click(qtbot, panel, row_pixel(panel, pixel, 41))
    click(qtbot, panel, row_pixel(panel, pixel, 15), CONTROL)
    assert list(session.selection) == [15, 41]
    click(qtbot, panel, row_pixel(panel, pixel, 41), CONTROL)
    assert list(session.selection) == [15]
    click(qtbot, panel, pixel(panel.canvas.axes[0], -1.2, 2.5))
    assert not len(session.selection)


def test_dragging_selects_what_the_filter_shows(qtbot, panel, pixel, wait):
    session = panel.session
    drag(qtbot, panel, *(pixel(panel.canvas.axes[0], *at) for at in ((-2.9, 2.8), (-1.2, -2.8))))
    assert list(session.selection) == list(range(50))
    session.set_filter(RowFilter("ambiguous"))
    wait(session)
    rect = panel.canvas.axes[0].rect.adjusted(2, 2, -2, -2)
    drag(qtbot, panel, rect.topLeft(), rect.bottomRight())
    assert 0 < len(session.selection) < 50
    assert np.array_equal(session.selection, session.visible_rows)


def test_a_selection_from_elsewhere_shows(panel, pixel):
    def color(row):
        return panel.canvas.grab().toImage().pixelColor(row_pixel(panel, pixel, row).toPoint())

    before = color(41), color(15)
    panel.session.select([41])
    assert color(41) == before[0] and color(15).lightness() > before[1].lightness()


def test_the_legend_and_a_box_select_their_cluster(qtbot, panel, pixel, wait):
    session = panel.session
    click(qtbot, panel, panel.canvas.surface.legend_hotspots[1].area.center())
    assert np.array_equal(session.selection, np.flatnonzero(session.result.labels == 1))
    chart = show(panel, wait, CLUSTER_BOXES)
    click(qtbot, panel, pixel(chart, 2.25, 6))
    assert np.array_equal(session.selection, np.flatnonzero(session.result.labels == 2))


def test_bars_and_bands_select_their_rows(qtbot, panel, pixel, wait, iris):
    session = panel.session
    chart = show(panel, wait, HISTOGRAMS)
    low, high = panel.canvas.figure.histograms[0].edges[3:5]
    click(qtbot, panel, pixel(chart, (low + high) / 2, 1))
    lengths = iris[0][:, 0]
    assert np.array_equal(session.selection, np.flatnonzero((lengths >= low) & (lengths < high)))
    click(qtbot, panel, pixel(show(panel, wait, SILHOUETTE), 0.1, 0.5))
    best = np.where(session.result.labels == 0, session.result.silhouettes, -1).argmax()
    assert list(session.selection) == [best]


def test_zoom_survives_a_restyle_until_it_is_reset(qtbot, panel, wait):
    whole = panel.canvas.axes[0].view
    qtbot.keyClick(panel.canvas, Qt.Key.Key_Plus)
    middle = whole.rect.center()
    drag(qtbot, panel, middle, middle + QPoint(40, 0), Qt.MouseButton.RightButton)
    zoomed = panel.canvas.axes[0].view
    assert np.isclose(1.25 * (zoomed.right - zoomed.left), whole.right - whole.left)
    assert np.isclose(zoomed.x((whole.left + whole.right) / 2), middle.x() + 40, atol=1)
    panel.session.restyle(0, color="#123456")
    wait(panel.session)
    assert panel.canvas.figure.styles[0].color == "#123456"
    assert np.isclose(panel.canvas.axes[0].view.left, zoomed.left)
    qtbot.mouseDClick(panel.canvas, LEFT)
    assert np.isclose(panel.canvas.axes[0].view.left, whole.left)


def test_choices_outlast_a_rerun_and_a_change_of_language(qtbot, panel, wait):
    session = panel.session
    panel.options.controls["x"].setCurrentText("Petal length (cm)")
    session.change(clusters=4)
    session.run()
    wait(session)
    assert panel.canvas.figure.x.title == "Petal length (cm)"
    set_language("zh")
    other = PlotPanel(session)
    qtbot.addWidget(other)
    other.show()
    wait(session)
    assert other.plot is SCATTER and other.chooser.currentText() == "散点图"
    assert other.canvas.figure.x.title == "Petal length (cm)"


def test_scaling_follows_the_settings_and_shows_their_errors(panel, wait):
    show(panel, wait, SCALING)
    panel.session.change(scale="minmax")
    wait(panel.session)
    assert all(box.extent.max() <= 1 + 1e-9 for box in panel.canvas.figure.after.values())
    panel.session.change(components=9)
    wait(panel.session)
    assert "only 4 principal components" in str(panel.canvas.figure.text)


def test_new_rows_are_shown_and_named(panel, pixel, wait):
    session = panel.session
    session.commit(replace(session.state, prediction=session.result.place([[9, 6, 9, 4]])))
    wait(session)
    points, chart = panel.canvas.figure.new_rows[0].points, panel.canvas.axes[0]
    assert "New row, far" in panel.canvas.text_at(pixel(chart, points.x, points.y))
    assert panel.canvas.surface.legend_hotspots[-1].text == "New rows"


def test_the_copy_key_puts_a_picture_on_the_clipboard(qtbot, panel):
    qtbot.keyClick(panel.canvas, Qt.Key.Key_C, CONTROL)
    image = QGuiApplication.clipboard().image()
    assert image.width() > 3 * panel.canvas.width() and image.pixelColor(0, 0) == QColor("white")


def test_a_double_click_resets_the_zoom_and_keeps_the_selection(panel, iris_session, qtbot):
    chart, viewport = panel.canvas.axes[0], panel.canvas
    iris_session.select([3, 4])
    chart.zoom(3, chart.rect.center())
    corner = chart.rect.adjusted(3, 3, 0, 0).topLeft().toPoint()
    qtbot.mouseClick(viewport, Qt.MouseButton.LeftButton, pos=corner)
    assert iris_session.selection.tolist() != [3, 4]
    qtbot.mouseDClick(viewport, Qt.MouseButton.LeftButton, pos=corner)
    assert chart.limits is None
    assert iris_session.selection.tolist() == [3, 4]


def test_the_scaling_boxes_show_and_make_selections(panel, iris_session, wait, iris):
    panel.show_plot(SCALING)
    wait(iris_session)
    iris_session.select([0, 60])
    before, after = (chart.overlay[-1].x.reshape(4, 2).T for chart in panel.canvas.axes)
    x = iris[0]
    assert np.allclose(before, x[[0, 60]])
    assert np.allclose(after, ((x - x.mean(0)) / x.std(0))[[0, 60]], rtol=0.01)
    short_petals = panel.canvas.figure.links[0].inside(QRectF(0, 1.8, 2.5, 0.4))
    assert np.flatnonzero(short_petals).tolist() == list(range(50))


def test_the_grid_of_many_centers_outlines_the_selected_clusters(panel, iris_session, wait):
    iris_session.change(clusters=12)
    iris_session.run()
    wait(iris_session)
    panel.show_plot(PROFILES)
    wait(iris_session)
    iris_session.select(np.flatnonzero(np.isin(iris_session.result.labels, (2, 7))))
    (outlines,) = panel.canvas.axes[0].overlay
    assert np.round(outlines.x0).tolist() == [2, 7]


def test_an_open_list_of_plots_is_left_alone_when_a_result_arrives(panel, iris_session, wait):
    emptied = []
    panel.chooser.model().rowsRemoved.connect(lambda: emptied.append(True))
    iris_session.run()
    wait(iris_session)
    assert len(iris_session.runs) == 2 and not emptied
