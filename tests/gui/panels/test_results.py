import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QApplication

from engine.presentation.listing import Listing
from gui.panels.listing_view import ListingView
from gui.panels.results.panel import ResultsPanel


@pytest.fixture
def panel(shown):
    return shown(ResultsPanel)


def rerun(session, wait, **changes):
    session.change(**changes)
    session.run()
    wait(session)


def test_it_invites_a_run_and_then_opens_with_the_verdict(panel, session, wait, iris_file):
    session.open(iris_file)
    wait(session)
    assert panel.empty.isVisible()
    panel.run_button.click()
    wait(session)
    assert panel.verdict.isVisible()
    assert panel.verdict.text.text() == session.result.verdict.text


def test_a_warning_has_its_fix(panel, iris_session, wait):
    rerun(iris_session, wait, max_iter=1, start="random")
    codes = [notice.code for notice in panel.notices.notices]
    panel.notices.messages[codes.index("not_converged")].buttons[0].click()
    wait(iris_session)
    assert "not_converged" not in [notice.code for notice in panel.notices.notices]


def test_clusters_are_renamed_and_recolored_in_place(panel, iris_session, qtbot):
    card = panel.clusters.cards[1]
    card.name.selectAll()
    qtbot.keyClicks(card.name, "<b>big & tall\r")
    assert iris_session.result.names[1] == "<b>big & tall"
    assert "<b>big & tall" in panel.sections["confusion"].view.listing.headers
    card.color.click()
    menu = QApplication.activePopupWidget()
    next(action for action in menu.actions() if action.text() == "Violet").trigger()
    menu.close()
    assert iris_session.result.styles[1].color == "#6A51A3"
    iris_session.undo()
    iris_session.undo()
    assert card.name.text() == "Cluster 2"


def test_a_card_describes_and_selects_its_rows(panel, iris_session):
    result = iris_session.result
    card = panel.clusters.cards[result.labels[0]]
    assert card.rows.text() == "50 rows (33%)"
    assert "low Petal" in card.words.text()
    card.rows.click()
    assert iris_session.selection.tolist() == list(range(50))


def test_many_clusters_come_a_few_at_a_time(panel, iris_session, wait):
    rerun(iris_session, wait, clusters=12)
    assert sum(card.isVisible() for card in panel.clusters.cards) == 8
    panel.clusters.more.click()
    assert sum(card.isVisible() for card in panel.clusters.cards) == 12
    iris_session.show_run(0)
    assert sum(card.isVisible() for card in panel.clusters.cards) == 3


def test_tables_are_made_when_they_are_unfolded(panel, iris_session, wait):
    assert "summary" not in vars(iris_session.result)
    assert not panel.sections["weights"].isVisible()
    rerun(iris_session, wait, method="weighted")
    shown = {key: section for key, section in panel.sections.items() if section.isVisible()}
    assert {"weights", "differences", "members"} <= shown.keys() and "categories" not in shown
    for section in shown.values():
        section.fold.setChecked(True)
        assert section.view.table.isVisible()
        assert section.view.listing.rows
    centers = np.array(panel.sections["centers"].view.listing.rows)[:, 1:]
    np.testing.assert_allclose(centers, iris_session.result.centers)
    assert [row[-1] for row in panel.sections["cross"].view.listing.rows] == [50, 50, 50]


def test_a_click_goes_back_to_a_run(panel, iris_session, wait, qtbot):
    assert not panel.sections["runs"].isVisible()
    rerun(iris_session, wait, clusters=2)
    table = panel.sections["runs"].view.table
    point = table.visualRect(table.source.index(0, 1)).center()
    qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=point)
    assert (iris_session.result.clusters, table.source.current) == (3, 0)


def test_a_listing_is_copied_with_all_its_digits(qtbot):
    view = ListingView()
    qtbot.addWidget(view)
    rows = [("=x", 1 / 3), ("b", None), ("c", 2.5)]
    view.show_listing(Listing.of("T", [("Name", "text"), ("Value", "number")], rows))
    assert view.table.source.index(0, 1).data() == "0.3333"
    view.copy_button.click()
    assert QGuiApplication.clipboard().text() == "Name\tValue\n'=x\t0.333333\nb\t\nc\t2.5\n"
    view.table.selectRow(2)
    qtbot.keySequence(view.table, QKeySequence.StandardKey.Copy)
    assert QGuiApplication.clipboard().text() == "Name\tValue\nc\t2.5\n"
