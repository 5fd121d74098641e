"""The docked parts, and what they say about a run."""

import numpy as np
import pytest
from PySide6.QtCore import QRect, Qt
from PySide6.QtWidgets import QApplication

from gui.panels.grid.model import Sorting


def test_f8_works_after_the_plots_were_detached_and_the_layout_reset(clustered, press, qtbot):
    workspace, commands = clustered.workspace, clustered.menus.commands
    commands["float_plots"].trigger()
    workspace.go_to("plots")
    qtbot.wait(20)
    commands["reset_layout"].trigger()
    qtbot.waitUntil(lambda: QApplication.activeWindow() is clustered, timeout=1000)
    for visible in (False, True):
        press("F8")
        assert workspace.plots.isVisible() == visible


def test_detached_plots_are_on_the_screen(clustered, wait):
    def on_screen():
        dock = clustered.workspace.plot_dock
        return dock.isFloating() and dock.screen().availableGeometry().contains(dock.geometry())

    clustered.menus.commands["float_plots"].trigger()
    assert on_screen()
    clustered.workspace.plot_dock.setGeometry(QRect(5000, -900, 3000, 620))
    clustered.choose("theme", "dark")  # lays the window out as it was remembered
    wait(clustered.session)
    assert on_screen()


def test_the_plots_keep_a_useful_width(clustered, qtbot):
    workspace = clustered.workspace
    workspace.resizeDocks([workspace.plot_dock], [100], Qt.Orientation.Horizontal)
    qtbot.wait(20)
    assert workspace.plots.width() >= 380


def test_sorting_leaves_the_widths_of_the_columns(window, wait):
    lengths = np.random.default_rng(0).permutation(np.arange(300) // 12 + 1)
    lines = (
        f"{'W' * length}{k}\t{np.sin(k):.3f}\t{k % 7}.5" for k, length in enumerate(lengths // 3)
    )
    window.session.paste("\n".join(["Well\tCa\tMg", *lines]).replace("WWWWWWWW", "W" * 13))
    wait(window.session)
    panel, widths = window.workspace.data, set()
    for field in panel.view.grid.content.fields:
        for descending in (False, True):
            panel.sort(Sorting(field.key, descending))
            widths.add(tuple(map(panel.view.columnWidth, range(3))))
    assert len(widths) == 1


def test_copied_results_have_six_digits_and_the_users_numbers_all(clustered, wait):
    session = clustered.session
    session.change(corrections={"B2": "5.123456789"})
    clustered.workspace.go_to("data")
    wait(session)
    clustered.workspace.data.copy()
    header, first = (line.split("\t") for line in QApplication.clipboard().text().splitlines()[:2])
    assert first[header.index("Sepal length (cm)")] == "5.123456789"
    assert first[header.index("Membership 1")] == f"{session.result.memberships[0, 0]:.6g}"


@pytest.fixture
def logged(clustered, wait):
    """Two columns have a logarithm, one is constant, and m is left to the program."""
    session = clustered.session
    constant = {f"E{row}": "1" for row in range(2, 152)}
    session.change(column_transform="Sepal length=log,Petal length=log", corrections=constant)
    session.change(method="fcm", fuzzifier="auto")
    session.run()
    wait(session)
    return clustered


def test_the_settings_say_what_the_run_used(logged):
    setup, result = logged.workspace.setup, logged.session.result
    fields = setup.features.fields | setup.preprocessing.fields | setup.algorithm.fields
    transform = fields["transform"].box
    assert transform.currentText() == "Logarithm (2 columns)"
    assert fields["features"].button.text() == "3 of 4 columns…"
    assert fields["fuzzifier"].line.text() == f"Automatic: {result.fuzzifier:.3g}"
    assert setup.commit() and not logged.session.out_of_date
    transform.activated.emit(transform.findText("No transform"))
    assert not logged.session.settings.column_transform
    assert transform.currentText() == "No transform"
    assert fields["fuzzifier"].line.text() == "Automatic"
    fields["fuzzifier"].line.setText("Automatic: 1.7")
    assert setup.commit() and logged.session.settings.fuzzifier == 1.7


def test_the_list_of_runs_says_what_each_used(logged, wait):
    title = logged.toolbar.history.currentText()
    assert title.startswith("Run 2: 3 clusters, Fuzzy c-means") and "3 features" in title
    assert "Logarithm (2 columns)" in title
    logged.session.change(fuzzifier=1.7)
    logged.session.run()
    wait(logged.session)
    assert "fuzzifier 1.7" in logged.toolbar.history.currentText()
