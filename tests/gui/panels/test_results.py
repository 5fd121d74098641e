import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QApplication, QColorDialog, QLabel

from engine.core.messages import set_language
from engine.presentation.listing import Listing
from gui.panels.notices import explanations
from gui.panels.results.panel import ResultsPanel
from gui.panels.tables import ListingView, TablesPanel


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
    trust, right = session.result.verdict.trust, round(150 * session.result.accuracy)
    assert panel.verdict.text.text() == f"{trust} They match “class” in {right} of 150 rows."


def test_a_column_that_alone_makes_the_clusters_is_named_in_view(panel, session, wait):
    rng = np.random.default_rng(0)
    x = np.c_[rng.normal(size=(200, 3)), rng.normal(size=200) + 40 * (np.arange(200) % 2)]
    session.paste("\n".join(["a\tb\tc\td", *("\t".join(map(str, row)) for row in x)]))
    wait(session)
    rerun(session, wait, method="fcm", clusters=2)
    warnings = panel.verdict.warnings
    message = warnings.messages[[n.code for n in warnings.notices].index("lone_column")]
    assert message.isVisible()
    message.buttons[0].click()
    wait(session)
    assert session.result.model.pipeline.columns == ("a", "b", "c")


def test_a_warning_has_its_fix(panel, iris_session, wait):
    rerun(iris_session, wait, max_iter=1, start="random")
    codes = [notice.code for notice in panel.verdict.warnings.notices]
    panel.verdict.warnings.messages[codes.index("not_converged")].buttons[0].click()
    wait(iris_session)
    assert "not_converged" not in [notice.code for notice in panel.verdict.warnings.notices]


def test_clusters_are_renamed_and_recolored_in_place(panel, shown, iris_session, qtbot):
    card = panel.clusters.cards[1]
    card.name.selectAll()
    qtbot.keyClicks(card.name, "<b>big & tall\r")
    assert iris_session.result.names[1] == "<b>big & tall"
    assert "<b>big & tall" in shown(TablesPanel).view.listing.headers
    card.color.click()
    menu = QApplication.activePopupWidget()
    next(action for action in menu.actions() if action.text() == "Violet").trigger()
    menu.close()
    assert iris_session.result.styles[1].color == "#6A51A3"
    iris_session.undo()
    iris_session.undo()
    assert (card.number.text(), card.name.text()) == ("Cluster 2", "")


@pytest.mark.parametrize("picked", [QColor("#123456"), QColor()])
def test_any_color_can_be_picked_unless_that_is_cancelled(panel, iris_session, monkeypatch, picked):
    monkeypatch.setattr(QColorDialog, "getColor", lambda *_: picked)
    wanted = "#123456" if picked.isValid() else iris_session.result.styles[0].color
    panel.clusters.cards[0].color.click()
    menu = QApplication.activePopupWidget()
    menu.actions()[-1].trigger()
    menu.close()
    assert iris_session.result.styles[0].color == wanted


def test_a_card_has_its_size_and_numbers(panel, iris_session, iris):
    card = panel.clusters.cards[iris_session.result.labels[0]]
    assert card.rows.text() == "50 rows (33%)"
    own, overall = np.median(iris[0][:50, 2]), np.median(iris[0][:, 2])
    fact = f"Petal length {own:.2f} cm, against {overall:.2f} overall"
    assert fact in [each.text() for each in card.facts]


def test_suggested_names_are_taken_singly_or_all_at_once(panel, iris_session, qtbot):
    cards = panel.clusters.cards
    suggested = [card.name.placeholderText() for card in cards]
    assert len(set(suggested)) == 3
    qtbot.keyClick(cards[0].name, Qt.Key.Key_Return)
    qtbot.keyClicks(cards[1].name, "Mine\r")
    assert iris_session.result.names == [suggested[0], "Mine", "Cluster 3"]
    panel.clusters.adopt.click()
    assert iris_session.result.names == [suggested[0], "Mine", suggested[2]]
    assert not panel.clusters.adopt.isVisible()


def test_rows_that_need_a_look_are_named_once_and_shown(clustered, wait):
    session, workspace = clustered.session, clustered.workspace
    rerun(session, wait, corrections={"B12": "5400"}, method="auto")
    workspace.go_to("results")
    unusual, *_ = workspace.results.row_messages
    assert "F011 (Sepal length = 5400 cm)" in unusual.text.text()
    labels = workspace.results.findChildren(QLabel)
    assert sum("5400" in each.text() or "B12" in each.text() for each in labels) == 1
    unusual.buttons[0].click()
    wait(session)
    assert session.selection.tolist() == [10]
    assert workspace.data.isVisible() and workspace.data.view.grid.row_ids[0] == 10


def test_rows_that_were_left_out_can_be_taken_back(panel, iris_session, wait):
    rerun(iris_session, wait, leave_out=[5, 6])
    [message] = panel.row_notices.messages
    message.buttons[0].click()
    wait(iris_session)
    assert (iris_session.result.labels >= 0).all() and not panel.row_notices.isVisible()


def test_the_next_steps_are_the_windows_commands(clustered, wait, answers, tmp_path):
    answers.path = tmp_path / "out.xlsx"
    clustered.workspace.results.buttons["export"].click()
    wait(clustered.session)
    assert answers.path.exists()


def test_terms_explain_themselves_in_both_languages():
    found = explanations("Gath-Geva gave memberships that vary (ARI 0.9) in a variable.")
    assert [line.split(":")[0] for line in found] == ["membership", "Gath-Geva", "ARI"]
    assert not explanations("Various variables")
    set_language("zh")
    assert explanations("其隶属度低于0.6")[0].startswith("隶属度")


def test_many_clusters_come_a_few_at_a_time(panel, iris_session, wait):
    rerun(iris_session, wait, clusters=12)
    assert sum(card.isVisible() for card in panel.clusters.cards) == 10
    panel.clusters.more.click()
    assert sum(card.isVisible() for card in panel.clusters.cards) == 12
    iris_session.show_run(0)
    assert sum(card.isVisible() for card in panel.clusters.cards) == 3


def test_cards_give_up_facts_so_that_the_verdict_stays_in_view(panel, iris_session, wait, qtbot):
    def facts():
        return max(sum(fact.isVisible() for fact in card.facts) for card in panel.clusters.cards)

    panel.resize(560, 510)
    rerun(iris_session, wait, clusters=7)
    qtbot.waitUntil(lambda: panel.area.verticalScrollBar().maximum() == 0)
    assert facts() <= 2
    panel.resize(560, 1000)
    assert facts() > 2


def choose(box, text):
    box.setCurrentText(text)
    box.activated.emit(box.currentIndex())


def test_the_tables_open_on_the_shaded_profile(shown, iris_session, iris):
    tables, labels = shown(TablesPanel), iris_session.result.labels
    model, setosa = tables.view.table.source, 1 + labels[0]
    row = [row[0] for row in tables.view.listing.rows].index("Petal length (cm)")
    medians = [np.median(iris[0][labels == cluster, 2]) for cluster in range(3)]
    np.testing.assert_allclose(tables.view.listing.rows[row][1:4], medians)
    low, high = (
        QColor(model.index(row, column).data(Qt.ItemDataRole.BackgroundRole))
        for column in (setosa, 1 + int(np.argmax(medians)))
    )
    assert low.blue() > low.red() and high.red() > high.blue()
    choose(tables.views, "Mean ± SD")
    assert any("1.46 ± 0.17" in text for line in tables.view.listing.texts() for text in line)


def test_every_table_that_is_offered_has_rows(shown, iris_session, wait):
    tables = shown(TablesPanel)
    assert tables.chooser.findText("Feature weights") < 0
    rerun(iris_session, wait, method="weighted")
    names = [tables.chooser.itemText(k) for k in range(tables.chooser.count())]
    assert {"Feature weights", "Members"} <= set(names) and "Centers" not in names
    for name in names:
        choose(tables.chooser, name)
        assert tables.view.table.isVisible() and tables.view.listing.rows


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
