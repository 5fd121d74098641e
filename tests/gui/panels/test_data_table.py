import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QContextMenuEvent, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QApplication, QLineEdit

from engine.options import DEFAULTS
from engine.reading import read_again
from engine.table.table import Role, Source
from gui.panels import base
from gui.panels.data import contents
from gui.panels.data.panel import DataPanel
from gui.panels.grid.fields import CellFlag

LEFT, CTRL = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier
LAB = """Site,Cl (mg/L),Na,Depth,Note
S10,12.5,<0.5,3,=A1
S2,NA,4,5,<b>deep</b>
S1,30,6,2,
S4,41,9,8,x
S3,8,2.5,1,x
S5,19,7,6,y
Total,110.5,28.5,25,
"""


@pytest.fixture
def show(session, qtbot, wait):
    def show():
        panel = DataPanel(session)
        qtbot.addWidget(panel)
        panel.resize(900, 600)
        panel.show()
        panel.activateWindow()
        wait(session)
        return panel

    return show


@pytest.fixture
def lab(session, wait, show, tmp_path):
    (tmp_path / "lab.csv").write_text(LAB)
    session.open(tmp_path / "lab.csv")
    wait(session)
    return show()


@pytest.fixture
def flowers(iris_session, show):
    return show()


def test_doubts_are_asked_together_and_only_once_for_the_same_headers(
    session, wait, show, tmp_path
):
    def open_month(name, header, count):
        rows = (f"{i * 1.5},{i * i % 7.5},{i % 2},{i // 2 % 2},{i % 4 + 1}" for i in range(count))
        (tmp_path / name).write_text("\n".join([header, *rows]))
        session.open(tmp_path / name)
        wait(session)

    open_month("May.csv", "Cl,Na,p,q,w", 20)
    question = (panel := show()).card.question
    assert [box.isChecked() for box in question.boxes.values()] == [False, False, True]
    for box in list(question.boxes.values())[1:]:
        box.click()
    question.button.click()
    wait(session)
    open_month("June.csv", "Cl,Na,p,q,w", 24)
    assert [c.role for c in session.table.columns[2:]] == ["category", "feature", "category"]
    assert question.isHidden() and panel.decisions.list.notices[0].code == "roles_remembered"
    open_month("Other.csv", "Cl,Ca,p,q,w", 24)
    assert len(question.boxes) == 3


def test_the_card_says_what_is_clustered_and_one_click_settles_a_doubt(
    session, wait, show, tmp_path
):
    rows = (f"{i % 3 + 1},{2020 + i % 4},{i % 2},{i * 1.5},{i * i % 7.5}" for i in range(20))
    (tmp_path / "coded.csv").write_text("Region,Year,<b>,Cl,Na\n" + "\n".join(rows))
    session.open(tmp_path / "coded.csv")
    wait(session)
    card = (panel := show()).card
    assert "2 measurements, in 20 rows" in card.summary.text()
    assert "Region, &lt;b&gt; (categories)" in card.summary.text()
    assert not panel.decisions.list.notices
    (box,) = card.question.boxes.values()
    assert card.question.button.text() == "Use none of these"
    box.click()
    assert card.question.button.text() == "Use the ticked columns"
    card.question.button.click()
    wait(session)
    assert "3 measurements" in card.summary.text() and card.question.isHidden()
    card.summary.linkActivated.emit("1")
    next(a for a in card.findChildren(QAction) if a.text() == "Feature").trigger()
    wait(session)
    assert session.table.column("Year").role == Role.FEATURE


def place(panel, name):
    return [field.name for field in panel.view.grid.content.fields].index(name)


def index(panel, row, name):
    return panel.view.grid.index(row, place(panel, name))


def texts(panel, name):
    return [index(panel, row, name).data() for row in range(panel.view.grid.rowCount())]


def tip(panel, row, name):
    return index(panel, row, name).data(Qt.ItemDataRole.ToolTipRole)


def flag(panel, row, name):
    return panel.view.grid.content.fields[place(panel, name)].flag(row)


def click_cell(qtbot, panel, row, name, modifier=Qt.KeyboardModifier.NoModifier):
    point = panel.view.visualRect(index(panel, row, name)).center()
    qtbot.mouseClick(panel.view.viewport(), LEFT, modifier, point)


def click_header(qtbot, panel, name, role=False, modifier=Qt.KeyboardModifier.NoModifier):
    header = panel.view.columns
    x = header.sectionViewportPosition(place(panel, name)) + 20
    qtbot.mouseClick(
        header.viewport(), LEFT, modifier, QPoint(x, header.height() - 8 if role else 8)
    )


def choose(text):
    """An item of the open menu, or of one of its submenus."""
    menu = QApplication.activePopupWidget()
    item = next(action for action in menu.findChildren(QAction) if action.text() == text)
    assert item.isEnabled()
    item.trigger()
    menu.close()


def open_cell_menu(panel):
    event = QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, QPoint(), QPoint())
    panel.view.contextMenuEvent(event)


def clipboard():
    return [line.split("\t") for line in QGuiApplication.clipboard().text().splitlines()]


def test_the_reading_is_shown_before_any_run(lab):
    field = lab.view.grid.content.fields[1]
    assert (field.name, field.unit, field.caption) == ("Cl", "mg/L", "Feature")
    assert texts(lab, "Na")[0] == "<0.5"
    assert (flag(lab, 0, "Na"), flag(lab, 1, "Cl")) == (CellFlag.CENSORED, CellFlag.FILLED)
    assert "&lt;0.5" in tip(lab, 0, "Na")
    assert "Filled with 19." in tip(lab, 1, "Cl")
    assert "&lt;b&gt;deep" in tip(lab, 1, "Note")
    assert {"values_filled", "values_censored"} <= {n.code for n in lab.decisions.list.notices}
    assert lab.decisions.area.height() > 20


def test_a_total_is_shown_as_left_out_and_taken_back_in_one_click(lab, session, wait):
    assert texts(lab, "Site")[-1] == "Total"
    assert "Left out" in tip(lab, 6, "Site")
    assert len(session.table) == 6
    pairs = zip(lab.decisions.list.notices, lab.decisions.list.messages, strict=True)
    next(m for n, m in pairs if n.fix and "keep_totals" in n.fix.changes).buttons[0].click()
    wait(session)
    assert len(session.table) == 7
    assert "Left out" not in tip(lab, 6, "Site")


def test_sorting_goes_up_down_and_back_with_blanks_last(lab, qtbot):
    orders = []
    for _ in range(3):
        click_header(qtbot, lab, "Cl")
        orders.append(texts(lab, "Cl")[:6])
    assert orders[0] == ["8", "12.5", "19", "30", "41", "NA"]
    assert orders[1] == ["41", "30", "19", "12.5", "8", "NA"]
    assert orders[2] == ["12.5", "NA", "30", "41", "8", "19"]
    click_header(qtbot, lab, "Site")
    assert texts(lab, "Site") == ["S1", "S2", "S3", "S4", "S5", "S10", "Total"]


def test_roles_and_rules_change_by_mouse_and_keyboard(lab, session, qtbot):
    click_header(qtbot, lab, "Na", role=True)
    choose("Ignored")
    assert session.table.column("Na").role == Role.IGNORED
    click_cell(qtbot, lab, 0, "Cl")
    for text in ("Logarithm", "Fill with the mean", "Lower is better"):
        qtbot.keyClick(lab.view, Qt.Key.Key_Down, Qt.KeyboardModifier.AltModifier)
        choose(text)
    settings = session.settings
    assert (settings.column_transform, settings.column_missing) == ({"Cl": "log"}, {"Cl": "mean"})
    assert settings.lower_is_better == ("Cl",)
    assert "Filled with 22.1." in tip(lab, 1, "Cl")
    click_header(qtbot, lab, "Cl", role=True)
    choose("As the table: Automatic")
    assert session.settings.column_transform == {}


def test_a_right_click_on_a_header_opens_its_menu(lab):
    header = lab.view.columns
    for x, opens in ((header.width() - 2, False), (header.sectionPosition(3) + 20, True)):
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, QPoint(x, 8), QPoint())
        QApplication.sendEvent(header.viewport(), event)
        assert (QApplication.activePopupWidget() is not None) == opens
    choose("Sort descending")
    assert texts(lab, "Depth")[:2] == ["8", "6"]


def test_run_takes_a_cell_that_is_still_being_typed(clustered, session, qtbot, press):
    clustered.workspace.go_to("data")
    panel = clustered.workspace.data
    click_cell(qtbot, panel, 0, "Sepal length")
    qtbot.keyClick(panel.view, "6")
    press("F5")
    assert session.result.asked.corrections == {"B2": "6"}


def test_one_menu_serves_several_columns(flowers, session, qtbot):
    for name in ("Sepal length", "Sepal width"):
        click_header(qtbot, flowers, name, modifier=CTRL)
    assert not len(session.selection)
    click_header(qtbot, flowers, "Sepal width", role=True)
    choose("Ignored")
    assert [c.name for c in session.table.with_role(Role.FEATURE)] == [
        "Petal length",
        "Petal width",
    ]


def test_prepared_values(flowers, iris):
    flowers.modes.buttons["prepared"].click()
    x = iris[0][:, 2]
    shown = np.array(texts(flowers, "Petal length"), float)
    np.testing.assert_allclose(shown, (x - x.mean()) / x.std(), atol=0.01)


def test_a_table_that_cannot_be_prepared_says_why(lab, session):
    session.change(roles=dict.fromkeys(["Cl", "Na", "Depth"], "ignored"))
    lab.modes.buttons["prepared"].click()
    assert "feature" in lab.decisions.list.notices[0].text
    assert texts(lab, "Cl")[0] == "12.5"


def test_a_cell_is_corrected_in_a_sorted_table_and_restored(lab, session, qtbot):
    click_header(qtbot, lab, "Site")
    click_cell(qtbot, lab, 0, "Cl")
    qtbot.keyClick(lab.view, Qt.Key.Key_F2)
    editor = lab.view.findChild(QLineEdit)
    editor.setText("3.5")
    qtbot.keyClick(editor, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: session.settings.corrections == {"B4": "3.5"})
    assert texts(lab, "Cl")[0] == "3.5"
    assert flag(lab, 2, "Cl") == CellFlag.CORRECTED
    assert "“30”" in tip(lab, 0, "Cl")
    open_cell_menu(lab)
    choose("Restore what the source has")
    assert texts(lab, "Cl")[0] == "30"


def test_pasting_corrects_cells_unless_it_is_another_table(lab, session, qtbot):
    QGuiApplication.clipboard().setText("1\t2\r\n3\t\r\n")
    assert not lab.view.pasted()
    click_cell(qtbot, lab, 2, "Cl")
    qtbot.keySequence(lab.view, QKeySequence.StandardKey.Paste)
    assert session.settings.corrections == {"B4": "1", "C4": "2", "B5": "3", "C5": ""}
    for other in ("a\tb\n1\t2\n3\t4\n", "1\n" * 50, "1\t" * 9):
        QGuiApplication.clipboard().setText(other)
        assert not lab.view.pasted()
    session.undo()
    assert texts(lab, "Cl")[2] == "30"


def test_a_word_among_numbers_is_refused(lab, session):
    lab.view.grid.setData(index(lab, 0, "Depth"), "deep")
    assert "not a number" in str(session.error)
    assert texts(lab, "Depth")[0] == "3"


def test_results_come_first_and_follow_the_styles(flowers, session):
    names = [field.name for field in flowers.view.grid.content.fields]
    assert names[:5] == ["Cluster", "Cluster 1", "Cluster 2", "Cluster 3", "ID"]
    shown = np.array(texts(flowers, "Cluster 2"), float)
    np.testing.assert_allclose(shown, session.result.memberships[:, 1], atol=5e-4)
    session.restyle(int(session.result.labels[0]), name="<setosa>")
    assert texts(flowers, "Cluster")[0] == "<setosa>"


def test_the_selection_is_linked_both_ways(flowers, session, qtbot):
    click_cell(qtbot, flowers, 1, "ID")
    click_cell(qtbot, flowers, 3, "ID", Qt.KeyboardModifier.ShiftModifier)
    assert session.selection.tolist() == [1, 2, 3]
    session.select([120, 140])
    assert flowers.view.selected_places().tolist() == [120, 140]
    assert 110 < flowers.view.rowAt(0) <= 120
    click_cell(qtbot, flowers, 121, "ID", CTRL)
    assert session.selection.tolist() == [120, 121, 140]
    open_cell_menu(flowers)
    choose("Bring the selected rows to the top")
    assert texts(flowers, "ID")[:4] == ["F121", "F122", "F141", "F001"]
    click_cell(qtbot, flowers, 3, "ID")
    assert session.selection.tolist() == [0]
    qtbot.keySequence(flowers.view, QKeySequence.StandardKey.SelectAll)
    assert len(session.selection) == 150


def test_the_selection_is_left_out_and_taken_back(flowers, session, qtbot, wait):
    session.select([0, 1])
    flowers.footer.leave_out.click()
    wait(session)
    assert len(session.result.prepared.rows) == 148
    assert texts(flowers, "Cluster")[0] == ""
    assert "left out by you" in tip(flowers, 0, "ID")
    click_cell(qtbot, flowers, 1, "ID")
    open_cell_menu(flowers)
    choose("Take them back")
    wait(session)
    assert len(session.result.prepared.rows) == 149


def test_filters(flowers, session):
    box, result = flowers.filter.box, session.result
    box.activated.emit(box.findText("Cluster 2"))
    assert texts(flowers, "Cluster") == ["Cluster 2"] * result.sizes[1]
    box.activated.emit(box.findText("Ambiguous rows"))
    flowers.filter.threshold.setValue(0.8)
    assert flowers.view.grid.rowCount() == (result.memberships.max(1) < 0.8).sum() > 0
    box.activated.emit(box.findText("Unusual rows"))
    assert flowers.view.grid.rowCount() == 0


def test_an_unusual_row_is_marked_with_its_cell(flowers, session, wait):
    session.change(corrections={"C8": "340"})
    session.run()
    wait(session)
    flowers.filter.box.activated.emit(flowers.filter.box.findText("Unusual rows"))
    assert texts(flowers, "Unusual") == ["Sepal width = 340 cm"]
    assert "Unusual: Sepal width = 340 cm" in tip(flowers, 0, "ID")
    content = flowers.view.grid.content
    assert [row for row in range(150) if content.row_remarks(row)] == [6]
    assert str(CellFlag.WILD.value) in flowers.footer.legend.text()


def test_copying(lab, session, qtbot, monkeypatch):
    qtbot.keySequence(lab.view, QKeySequence.StandardKey.Copy)
    assert clipboard()[:2] == [
        ["Site", "Cl (mg/L)", "Na", "Depth", "Note"],
        ["S10", "12.5", "<0.5", "3", "'=A1"],
    ]
    session.select([3])
    lab.copy()
    assert clipboard()[1:] == [["S4", "41", "9", "8", "x"]]
    click_cell(qtbot, lab, 2, "Cl")
    click_cell(qtbot, lab, 3, "Na", Qt.KeyboardModifier.ShiftModifier)
    lab.copy()
    assert clipboard() == [["30", "6"], ["41", "9"]]
    monkeypatch.setattr("gui.panels.data.panel.MOST_COPIED_CELLS", 3)
    lab.copy()
    assert "clipboard" in str(session.error)


def test_sheets_are_one_click_away(session, show, wait, tmp_path):
    from openpyxl import Workbook

    book = Workbook()
    for sheet, count in ((book.active, 9), (book.create_sheet("R&D"), 4)):
        for row in (["a", "b"], *([k * k / 7, 3.5 - k] for k in range(count))):
            sheet.append(row)
    book.save(tmp_path / "two.xlsx")
    session.open(tmp_path / "two.xlsx")
    panel = show()
    assert panel.view.grid.rowCount() == 9
    panel.sheets.textActivated.emit("R&D")
    wait(session)
    assert (panel.view.grid.rowCount(), panel.sheets.currentText()) == (4, "R&D")


def test_new_rows_are_shown_until_they_are_removed(flowers, session, qtbot):
    text = "Petal width\tPetal length\tSepal width\tSepal length\n0.2\t1.4\t3.5\t5.1\n9\t40\t3\t6\n"
    prediction = session.result.model.predict(read_again(Source(pasted=text), DEFAULTS))
    session.select([100])
    session.commit(replace(session.state, prediction=prediction))
    assert texts(flowers, "Cluster")[0] == session.result.names[session.result.labels[0]]
    assert texts(flowers, "Far from every cluster") == ["No", "Yes"]
    assert "far_rows" in {notice.code for notice in flowers.decisions.list.notices}
    assert not any(message.buttons for message in flowers.decisions.list.messages)
    click_cell(qtbot, flowers, 0, "Cluster")
    assert session.selection.tolist() == [100]
    session.undo()
    assert flowers.view.grid.rowCount() == 150
    assert flowers.view.selected_places().tolist() == [100]


def test_nothing_is_done_while_hidden(flowers, session, monkeypatch):
    built, build = [], contents.build
    monkeypatch.setattr(contents, "build", lambda *args: built.append(1) or build(*args))
    flowers.hide()
    session.change(scale="mad")
    session.select([5])
    assert not built
    flowers.show()
    assert len(built) == 1
    assert flowers.view.selected_places().tolist() == [5]


def test_a_large_table_is_worked_on_in_the_background(flowers, session, qtbot, wait, monkeypatch):
    monkeypatch.setattr(base, "QUICK_CELLS", 0)
    click_header(qtbot, flowers, "ID")
    click_header(qtbot, flowers, "ID")
    session.change(leave_out=[151])
    session.select([149])
    wait(session)
    assert texts(flowers, "ID")[0] == "F150"
    assert "left out by you" in tip(flowers, 0, "ID")
    assert flowers.view.selected_places().tolist() == [0]


def test_the_keyboard_keeps_its_place_when_a_correction_moves_the_rows(lab, session, qtbot):
    click_header(qtbot, lab, "Depth")
    click_cell(qtbot, lab, 0, "Depth")
    qtbot.keyClick(lab.view, "9")
    qtbot.keyClick(lab.view.findChild(QLineEdit), Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: texts(lab, "Depth")[5] == "9")
    assert lab.view.currentIndex() == index(lab, 0, "Depth")
    qtbot.keyClick(lab.view, Qt.Key.Key_Down)
    qtbot.keyClick(lab.view, Qt.Key.Key_Delete)
    assert session.settings.corrections == {"D6": "9", "D2": ""}
    lab.view.selectRow(0)
    qtbot.keyClick(lab.view, Qt.Key.Key_Delete)
    assert (session.settings.leave_out, len(session.settings.corrections)) == ((4,), 2)


def test_in_the_window_pasted_cells_correct_the_table(clustered, session, qtbot):
    clustered.workspace.go_to("data")
    panel, source = clustered.workspace.data, session.source_table
    click_cell(qtbot, panel, 0, "Sepal length")
    QGuiApplication.clipboard().setText("5.5\n")
    qtbot.keySequence(panel.view, QKeySequence.StandardKey.Paste)
    assert session.source_table is source
    assert session.settings.corrections == {"B2": "5.5"}
    assert session.out_of_date


def test_prepared_values_are_sorted_with_the_rows_left_out_last(lab, session, qtbot):
    session.change(leave_out=[6])
    lab.modes.buttons["prepared"].click()
    click_header(qtbot, lab, "Depth")
    assert texts(lab, "Site") == ["S1", "S10", "S2", "S5", "S4", "S3", "Total"]
    assert "Original value: 2" in tip(lab, 0, "Depth")
    assert "Beyond a limit" in lab.footer.legend.text()
