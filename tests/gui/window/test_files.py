"""Data in and results out, through the real window."""

import shutil
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

import engine
from engine.core.examples import EXAMPLES
from engine.files import atomic
from engine.files.project import load_project
from gui.panels.data.import_dialog import ImportDialog
from gui.platform import preferences
from gui.plots.print_dialog import PrintDialog
from gui.report.dialog import ReportDialog


def memberships_sheet(path):
    return pd.read_excel(path, "Memberships", engine="openpyxl")


def banner(window, topic):
    return window.banners.messages[topic].text.text()


def click(window, topic, caption):
    buttons = window.banners.messages[topic].buttons
    next(button for button in buttons if caption in button.text()).click()


def test_a_field_goes_to_a_gis_by_one_button(window, press, answers, wait, tmp_path):
    window.session.open(next(e.path for e in EXAMPLES if e.path.stem == "field"))
    wait(window.session)
    window.session.change(zones=True)
    press("F5")
    answers.path = tmp_path / "zones.geojson"
    window.workspace.results.buttons["export_map"].click()
    wait(window.session)
    assert answers.suggested.suffix == ".geojson" and b'"Zone 4"' in answers.path.read_bytes()
    assert " ha (" in window.workspace.results.clusters.cards[0].rows.text()


def test_from_a_workbook_to_the_exported_one(window, press, answers, qtbot, iris_file, tmp_path):
    source = pd.read_csv(iris_file)
    answers.path = tmp_path / "鸢尾 花.xlsx"
    source.to_excel(answers.path, index=False)
    original = answers.path.read_bytes()
    press("Ctrl+O")
    setup = window.workspace.setup
    scale = setup.preprocessing.fields["scale"].box
    scale.setFocus()
    press("End")  # no scaling
    setup.algorithm.fields["method"].box.setFocus()
    press("Down")  # fuzzy c-means
    clusters = setup.algorithm.fields["clusters"]
    clusters.setFocus()
    clusters.line.selectAll()
    qtbot.keyClicks(clusters.box, "3")
    press("F5")
    assert window.session.result.objective == pytest.approx(60.5057, abs=1e-3)
    assert window.workspace.results.isVisible()

    answers.path = tmp_path / "out.xlsx"
    press("Ctrl+E")
    assert answers.suggested == tmp_path / "鸢尾 花-clusters.xlsx"
    assert "out.xlsx" in banner(window, "done")
    rows = memberships_sheet(answers.path)
    pd.testing.assert_frame_equal(rows[source.columns], source)
    memberships = rows[[f"Membership {k}" for k in (1, 2, 3)]]
    np.testing.assert_allclose(memberships, window.session.result.memberships, atol=1e-9)
    assert 150 - pd.crosstab(rows["Cluster"], rows["class"]).max(axis=1).sum() == 16
    assert (tmp_path / "鸢尾 花.xlsx").read_bytes() == original


@pytest.mark.parametrize("index", range(len(EXAMPLES)))
def test_one_click_on_an_example_gives_a_verdict(window, wait, index):
    window.welcome.examples[index].click()
    wait(window.session)
    assert window.session.result.verdict.sentences
    assert window.workspace.results.isVisible()
    assert not preferences.recent_files()


def test_a_dropped_file_opens_and_is_listed_as_recent(window, wait, iris_file):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(iris_file)])
    rest = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(window, QDragEnterEvent(QPointF(300, 300), *rest))
    QApplication.sendEvent(window, QDropEvent(QPointF(300, 300), *rest))
    wait(window.session)
    table = window.session.table
    assert len(table) == 150
    recent = window.menus.submenus["recent"]
    recent.aboutToShow.emit()
    assert recent.actions()[0].text() == "iris.csv"
    recent.actions()[0].trigger()
    wait(window.session)
    assert window.session.table is not table


def test_a_file_may_be_dropped_on_any_part(clustered, iris_file):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(iris_file)])
    rest = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    for x in (150, 600, 1100):
        event = QDragEnterEvent(QPointF(x, 560), *rest)
        QApplication.sendEvent(clustered.windowHandle(), event)
        assert event.isAccepted(), x


def test_pasted_cells_open(window, press):
    QApplication.clipboard().setText(" ")
    press("Ctrl+V")
    assert "nothing to paste" in banner(window, "error")
    QApplication.clipboard().setText("Well\tpH\tNa\nA\t7.1\t20\nB\t6.4\t31\nC\t8.0\t12\n")
    press("Ctrl+V")
    assert window.session.table.column("pH").values.tolist() == [7.1, 6.4, 8.0]
    assert "error" not in window.banners.messages


def test_the_import_dialog_opens_only_for_an_ambiguous_file(window, wait, iris_file, tmp_path):
    session = window.session
    window.opener.open(iris_file)
    wait(session)
    assert not window.findChild(ImportDialog)
    path = tmp_path / "either.csv"
    path.write_text("a;b\n1,234;5,678\n2,345;6,789\n3,456;1,891\n")
    window.opener.open(path)
    wait(session)
    dialog = window.findChild(ImportDialog)
    assert dialog.isVisible()
    assert len(session.table) == 150
    dialog.settings = type(session.settings)({**session.settings, "decimal": "comma"})
    dialog.done(dialog.DialogCode.Accepted)
    wait(session)
    assert session.table.column("a").values[0] == 1.234


def test_a_file_that_changed_on_disk_is_offered_for_reload(window, wait, iris_file, tmp_path):
    path = shutil.copy2(iris_file, tmp_path / "flowers.csv")
    window.opener.open(path)
    wait(window.session)
    window.opener.look_for_changes()
    assert "changed" not in window.banners.messages
    path.write_text("\n".join(path.read_text().splitlines()[:61]))
    window.opener.look_for_changes()
    click(window, "changed", "Reload")
    wait(window.session)
    assert len(window.session.table) == 60
    assert "changed" not in window.banners.messages


def test_a_project_is_saved_and_opened(clustered, press, answers, tmp_path):
    session = clustered.session
    session.restyle(0, name="=A1 <b>")
    memberships = session.result.memberships
    assert clustered.isWindowModified()
    answers.path = tmp_path / "work"
    press("Ctrl+S")
    assert not clustered.isWindowModified()
    answers.path = None
    session.change(seed=4)
    press("Ctrl+S")
    assert load_project(tmp_path / "work.fuzzydesk").settings.seed == 4
    answers.path = tmp_path / "work.fuzzydesk"
    press("Ctrl+O")
    assert not session.history.past
    assert session.result.names[0] == "=A1 <b>"
    np.testing.assert_array_equal(session.result.memberships, memberships)
    assert answers.questions == 0


@pytest.mark.parametrize(
    ("answer", "picks_path", "goes_on"),
    [
        ("Cancel", False, False),
        ("Discard", False, True),
        ("Save", True, True),
        ("Save", False, False),
    ],
)
@pytest.mark.parametrize("closing", [False, True])
def test_unsaved_work_is_asked_about(
    clustered, wait, answers, iris_file, tmp_path, closing, answer, picks_path, goes_on
):
    answers.save, answers.path = answer, tmp_path / "kept.fuzzydesk" if picks_path else None
    clustered.close() if closing else clustered.opener.open(iris_file)
    wait(clustered.session)
    QApplication.processEvents()
    assert answers.questions == 1
    assert (clustered.isHidden() if closing else clustered.session.result is None) == goes_on
    assert (tmp_path / "kept.fuzzydesk").exists() == picks_path


def test_closing_lets_an_export_finish(clustered, answers, qtbot, tmp_path):
    answers.path, answers.save = tmp_path / "out.xlsx", "Discard"
    clustered.saver.export()
    assert not clustered.close()
    qtbot.waitUntil(clustered.isHidden, timeout=30_000)
    assert "Centers" in openpyxl.load_workbook(answers.path).sheetnames


def test_a_locked_output_stays_and_another_name_is_offered(
    clustered, press, wait, answers, tmp_path, monkeypatch
):
    def refuse(path, inputs):
        if path.name == "out.xlsx":
            raise PermissionError

    monkeypatch.setattr(atomic, "_require_replaceable", refuse)
    answers.path = tmp_path / "out.xlsx"
    answers.path.write_text("open in Excel")
    press("Ctrl+E")
    assert "open in another program" in banner(clustered, "unwritten")
    click(clustered, "unwritten", "out (2).xlsx")
    wait(clustered.session)
    assert answers.path.read_text() == "open in Excel"
    assert len(memberships_sheet(tmp_path / "out (2).xlsx")) == 150
    assert "unwritten" not in clustered.banners.messages


def test_a_failed_save_keeps_the_window_open(clustered, wait, answers, tmp_path):
    answers.path, answers.save = tmp_path / "absent" / "work.fuzzydesk", "Save"
    clustered.close()
    wait(clustered.session)
    QApplication.processEvents()
    assert clustered.isVisible()
    assert "could not be written" in banner(clustered, "unwritten")


def test_a_later_attempt_saves_the_later_work_and_closing_asks_again(
    clustered, wait, answers, tmp_path
):
    session = clustered.session
    answers.path, answers.save = tmp_path / "absent" / "work.fuzzydesk", "Save"
    clustered.close()
    wait(session)
    session.change(seed=7)
    answers.path.parent.mkdir()
    click(clustered, "unwritten", "Try again")
    wait(session)
    assert load_project(answers.path).settings.seed == 7
    session.change(seed=8)
    answers.save = "Cancel"
    assert not clustered.close()
    assert answers.questions == 2


def test_the_input_is_never_replaced(clustered, press, answers, iris_file):
    before, answers.path = iris_file.read_bytes(), iris_file
    press("Ctrl+E")
    assert "input file" in banner(clustered, "unwritten")
    assert iris_file.read_bytes() == before


def test_an_export_says_when_it_is_out_of_date(clustered, press, answers, tmp_path):
    clustered.session.change(scale="mad")
    answers.path = tmp_path / "out.csv"
    press("Ctrl+E")
    assert "without your changes" in banner(clustered, "done")
    assert len(pd.read_csv(answers.path)) == 150


def test_a_report_is_written(clustered, press, wait, answers, tmp_path):
    answers.path = tmp_path / "report.pdf"
    press("Ctrl+P")
    dialog = clustered.findChild(ReportDialog)
    dialog.title.setText("My thesis")
    assert not dialog.outline.sections
    dialog.whole.setChecked(True)
    dialog.accept()
    wait(clustered.session)
    content = answers.path.read_bytes()
    assert content.startswith(b"%PDF") and "My thesis".encode("utf-16-be") in content
    assert ReportDialog(clustered, "").outline.sections == ("all",)


def test_all_figures_are_exported(clustered, wait, monkeypatch, tmp_path):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    clustered.menuBar().commands["figures"].trigger()
    clustered.findChild(PrintDialog).accept()
    wait(clustered.session)
    pictures = list((tmp_path / "iris-figures").glob("*.png"))
    assert len(pictures) == len(clustered.workspace.plots.plots)
    assert "iris-figures" in banner(clustered, "done")


def test_new_rows_are_assigned_and_exported(clustered, press, wait, answers, iris_file, tmp_path):
    session, flowers = clustered.session, pd.read_csv(iris_file)
    answers.path = tmp_path / "new.csv"
    flowers.iloc[::15, :3].to_csv(answers.path, index=False)
    press("Ctrl+N")
    assert "Petal width" in banner(clustered, "error")
    flowers.iloc[::15, ::-1].to_csv(answers.path, index=False)
    press("Ctrl+N")
    expected = session.result.memberships[::15]
    np.testing.assert_allclose(session.prediction.memberships, expected, atol=1e-9)
    answers.path = tmp_path / "assigned.xlsx"
    click(clustered, "new rows", "Export")
    wait(session)
    rows = memberships_sheet(answers.path)
    np.testing.assert_allclose(rows["Membership 1"], expected[:, 0], atol=1e-9)
    for tab, count in (("data", 10), ("results", 150)):  # Export writes what is shown
        clustered.workspace.go_to(tab)
        answers.path = tmp_path / f"{tab}.xlsx"
        press("Ctrl+E")
        assert len(memberships_sheet(answers.path)) == count
    click(clustered, "new rows", "Remove")
    assert session.prediction is None


def test_a_projects_settings_are_applied_without_its_rows(
    clustered, press, wait, answers, tmp_path
):
    session = clustered.session
    session.change(scale="mad", leave_out=[5])
    answers.path = tmp_path / "work.fuzzydesk"
    press("Ctrl+S")
    session.change(scale=None, clusters=None, leave_out=[9])
    clustered.menus.commands["apply"].trigger()
    wait(session)
    settings = session.settings
    assert (settings.scale, settings.clusters, settings.leave_out) == ("mad", 3, (9,))


@pytest.mark.skipif(sys.platform == "win32", reason="quoted otherwise")
def test_the_run_is_copied_as_a_command(clustered, iris_file):
    clustered.menus.commands["command"].trigger()
    assert QApplication.clipboard().text() == f"fuzzydesk run {iris_file} --method fcm --clusters 3"


def test_a_project_whose_source_has_changed_offers_reload(
    window, press, wait, answers, iris_file, tmp_path
):
    path, session = shutil.copy(iris_file, tmp_path / "flowers.csv"), window.session
    answers.path = tmp_path / "work.fuzzydesk"
    engine.save(engine.cluster(path, clusters=3, method="fcm"), answers.path)
    press("Ctrl+O")
    assert "changed" not in window.banners.messages
    path.write_text("\n".join(path.read_text().splitlines()[:121]))
    press("Ctrl+O")
    assert "source_changed" in [notice.code for notice in session.result.notices]
    click(window, "changed", "Reload")
    wait(session)
    assert len(session.result.table) == 120
    assert "source_changed" not in [notice.code for notice in session.result.notices]
    press("Ctrl+S")
    assert "would be lost: 1 run" in banner(window, "unwritten")
    assert len(load_project(answers.path).table) == 150
    click(window, "unwritten", "Replace it anyway")
    wait(session)
    assert len(load_project(answers.path).table) == 120


def test_closing_and_recovery_cover_every_sheet(window, wait, answers, qtbot, iris_file, tmp_path):
    session, flowers = window.session, pd.read_csv(iris_file)
    with pd.ExcelWriter(tmp_path / "two.xlsx") as book:
        flowers.to_excel(book, sheet_name="All", index=False)
        flowers[:90].to_excel(book, sheet_name="Some", index=False)
    session.open(tmp_path / "two.xlsx")
    wait(session)
    session.change(corrections={"B140": "9"})
    window.workspace.data.sheets.textActivated.emit("Some")
    wait(session)
    window.recovery.copy_now()
    qtbot.waitUntil(lambda: window.recovery.jobs.idle)
    (copy,) = window.recovery.folder.glob("*.fuzzydesk")
    assert load_project(copy).settings.corrections == {"B140": "9"}
    answers.save, answers.path = "Save", tmp_path / "two.fuzzydesk"
    window.close()
    qtbot.waitUntil(window.isHidden)
    assert load_project(answers.path).settings.corrections == {"B140": "9"}


def test_no_saver_replaces_its_input_whatever_that_is_called(
    window, press, wait, answers, iris_file, tmp_path
):
    answers.path = shutil.copy(iris_file, tmp_path / "flowers.pdf")
    window.session.open(answers.path)
    wait(window.session)
    window.session.change(method="fcm", clusters=3)
    press("F5")
    press("Ctrl+P")
    window.findChild(ReportDialog).accept()
    wait(window.session)
    assert "input file" in banner(window, "unwritten")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(QMessageBox, "warning", lambda *words: said.append(words[-1]))
        said = []
        window.workspace.plots.save_button.click()
        window.findChild(PrintDialog).accept()
    assert "input file" in said[0]
    assert answers.path.read_bytes() == iris_file.read_bytes()
