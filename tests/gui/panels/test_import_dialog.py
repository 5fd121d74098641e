import pandas as pd
import pytest
from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt
from PySide6.QtWidgets import QDialog

from engine.options import DEFAULTS
from engine.reading.read_options import READING
from engine.table.table import Source
from gui.panels.data.import_dialog import ImportDialog
from gui.state import loading

TABLE = "Site,a,b,c\nA,1.5,2,9\nB,2.5,7,4\nC,0.5,3,6\nD,4.5,1,8\n"


@pytest.fixture
def settle(qtbot):
    return lambda dialog: qtbot.waitUntil(lambda: dialog.jobs.idle, timeout=60_000)


@pytest.fixture
def ask(session, qtbot, tmp_path, settle):
    def ask(text):
        (path := tmp_path / "table.csv").write_text(text)
        dialog = ImportDialog(loading.source_of(path), DEFAULTS, None, None)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, False)
        qtbot.addWidget(dialog)
        dialog.show()
        settle(dialog)
        return dialog

    return ask


def names(dialog):
    return [field.name for field in dialog.table.grid.content.fields]


def test_the_preview_follows_the_options(ask, settle):
    dialog = ask(TABLE)
    assert list(dialog.form.fields) == [parameter.name for parameter in READING]
    assert names(dialog) == ["Site", "a", "b", "c"]
    dialog.form.fields["transpose"].box.click()
    settle(dialog)
    assert names(dialog) == ["Site", "A", "B", "C", "D"]
    dialog.ok.click()
    assert dialog.result() == QDialog.DialogCode.Accepted
    assert dialog.settings.transpose


def test_the_sheets_are_listed_and_the_one_that_was_read_is_shown(qtbot, tmp_path, settle):
    with pd.ExcelWriter(path := tmp_path / "two.xlsx") as book:
        for name, rows in (("Few", 4), ("Many", 30)):
            table = pd.DataFrame({"a": [k * k / 7 for k in range(rows)], "b": 1.5})
            table.to_excel(book, sheet_name=name, index=False)
    dialog = ImportDialog(loading.source_of(path), DEFAULTS, None, None)
    settle(dialog)
    box = dialog.sheet.box
    assert (box.count(), box.currentText(), dialog.settings.sheet) == (2, "Many", None)
    box.activated.emit(0)
    settle(dialog)
    assert (box.currentText(), dialog.table.grid.rowCount()) == ("Few", 4)
    dialog.reject()


def test_an_ambiguous_file_is_settled_with_one_click(ask, settle):
    dialog = ask("a\tb\n1,234\t2\n5,678\t7\n2,500\t3\n")
    assert not dialog.ok.isEnabled()
    assert dialog.cells.isVisible()
    dialog.messages.itemAt(0).widget().buttons[0].click()
    settle(dialog)
    assert dialog.settings.decimal in ("point", "comma")
    assert dialog.ok.isEnabled()
    assert dialog.table.isVisible()


def test_a_range_is_marked_with_the_mouse(ask, settle):
    dialog = ask(TABLE)
    dialog.modes.buttons["cells"].click()
    model = dialog.model
    block = QItemSelection(model.index(0, 1), model.index(3, 2))
    dialog.cells.selectionModel().select(block, QItemSelectionModel.SelectionFlag.Select)
    dialog.use_range.click()
    settle(dialog)
    assert dialog.settings.range == "B1:C4"
    assert (names(dialog), dialog.table.grid.rowCount()) == (["a", "b"], 3)


def test_a_wrong_value_is_explained_and_not_accepted(ask, qtbot):
    dialog = ask(TABLE)
    line = dialog.form.fields["range"].line
    qtbot.keyClicks(line, "nonsense")
    qtbot.keyClick(line, Qt.Key.Key_Return)
    dialog.ok.click()
    assert "C5:K80" in dialog.form.message.text.text()
    assert dialog.isVisible()


def test_what_is_still_being_typed_counts(ask, qtbot, settle):
    dialog = ask(TABLE)
    qtbot.keyClicks(dialog.form.fields["range"].line, "A1:C5")
    dialog.ok.click()
    settle(dialog)
    assert (dialog.result(), dialog.settings.range) == (QDialog.DialogCode.Accepted, "A1:C5")


def test_a_large_file_is_previewed_in_another_process(ask, monkeypatch):
    monkeypatch.setattr(loading, "ISOLATED_FROM_BYTES", 0)
    assert names(ask(TABLE)) == ["Site", "a", "b", "c"]


def test_closing_stops_the_reading(session, qtbot):
    dialog = ImportDialog(Source("Pasted", pasted=TABLE), DEFAULTS, None, None)
    dialog.reject()
    assert dialog.jobs.current is None
    assert dialog.form.fields["encoding"].isHidden()


@pytest.mark.parametrize(("right", "wanted"), [(1, "Read A3:B"), (2, "Read A3")])
def test_a_range_to_the_end_of_the_preview_is_open(ask, right, wanted):
    dialog = ask("a,b,c\n" + "".join(f"{k}.5,{k % 7},{k % 9}\n" for k in range(300)))
    dialog.modes.buttons["cells"].click()
    block = QItemSelection(dialog.model.index(2, 0), dialog.model.index(199, right))
    dialog.cells.selectionModel().select(block, QItemSelectionModel.SelectionFlag.Select)
    assert dialog.use_range.text() == wanted
