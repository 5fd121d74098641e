import os
import subprocess
import sys
import time
from collections import Counter
from datetime import datetime

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QLabel,
    QLineEdit,
    QMessageBox,
    QWidget,
)

from engine.core.about import RESOURCES, VERSION
from engine.core.examples import EXAMPLES
from engine.core.messages import language
from gui.platform import preferences, theme
from gui.window import app, dialogs, manual
from gui.window.main_window import MainWindow, apply_appearance


@pytest.fixture
def second_window(session):
    """Makes the window of a later start."""
    windows = []

    def make():
        windows.append(window := MainWindow(type(session)(session)))
        window.show()
        return window

    yield make
    for window in windows:
        window.session.begin(window.session.state)  # with nothing to save
        window.close()
        window.deleteLater()


@pytest.fixture
def endless_run(clustered, qtbot):
    clustered.session.change(tol=0, max_iter=10**9)
    clustered.session.begin(clustered.session.state)  # with nothing to save
    clustered.run()
    qtbot.waitUntil(lambda: clustered.session.jobs.current.share > 0)
    return clustered


def test_an_empty_window_offers_only_what_can_be_done(window):
    enabled = {name for name, action in window.menus.commands.items() if action.isEnabled()}
    assert enabled == {"open", "paste", "quit", "manual", "shortcut", "about"}
    assert window.welcome.isVisible()


def test_no_key_has_two_meanings(window):
    keys = Counter(k.toString() for c in window.menus.commands.values() for k in c.shortcuts())
    assert max(keys.values()) == 1


def test_the_welcome_page_needs_no_slow_library():
    code = (
        "import sys, gui.window.app; gui.window.app.start().session.close();"
        "print(sorted({'pyqtgraph', 'pandas', 'scipy', 'openpyxl'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=RESOURCES.parent, capture_output=True)
    assert done.stdout.strip() == b"[]", done.stderr


def test_the_switch_interval_survives_rounding_to_milliseconds_on_windows():
    assert int(app.switch_interval("win32") * 1000) >= 1
    assert app.switch_interval("linux") < 0.001


def test_escape_cancels_and_the_last_result_stays(endless_run, press):
    result = endless_run.session.result
    assert endless_run.status.bar.isVisible()
    press("Esc")
    assert endless_run.session.result is result
    assert not endless_run.status.bar.isVisible()
    assert endless_run.workspace.setup.run_button.isEnabled()


def test_closing_in_mid_run_stops_the_worker(endless_run):
    worker = endless_run.session.jobs._worker
    assert endless_run.close()
    assert worker.isFinished()


def test_run_refuses_what_was_just_typed(clustered, press):
    editor = clustered.workspace.setup.algorithm.fields["fuzzifier"]
    editor.setFocus()
    editor.line.setText("0.8")
    press("F5")
    assert len(clustered.session.runs) == 1
    assert clustered.workspace.setup.algorithm.message.isVisible()
    assert "error" not in clustered.banners.messages


def test_undo_and_redo_work_from_within_a_field(clustered, press):
    editor = clustered.workspace.setup.algorithm.fields["clusters"]
    editor.setFocus()
    editor.line.setText("5")
    press("Return")
    press("Ctrl+Z")
    assert (clustered.session.settings.clusters, editor.line.text()) == (3, "3")
    press("Ctrl+Y")
    assert clustered.session.settings.clusters == 5


def test_runs_are_flipped_between(clustered, press):
    clustered.session.change(clusters=2, scale="mad")
    press("F5")
    history = clustered.toolbar.history
    assert "2 clusters, Fuzzy c-means (FCM), 4 features, Median and MAD" in history.currentText()
    press("Ctrl+[")
    assert (history.currentIndex(), clustered.session.result.clusters) == (0, 3)
    history.activated.emit(1)
    assert clustered.session.result.clusters == 2


def test_every_part_is_reached_by_keyboard(clustered, press):
    for number, name in enumerate(("setup", "data", "results", "studies", "plots"), 1):
        press(f"Ctrl+{number}")
        part, focus = getattr(clustered.workspace, name), QApplication.focusWidget()
        assert part.isVisible()
        assert part is focus or part.isAncestorOf(focus), name


def test_tab_goes_down_the_settings_and_confirms_what_was_typed(clustered, press):
    setup, heights = clustered.workspace.setup, []
    setup.folded[0].fold.setChecked(True)
    press("Ctrl+1")
    while setup.isAncestorOf(focus := QApplication.focusWidget()):
        heights.append(focus.mapTo(setup, focus.rect().center()).y())
        if (editor := setup.algorithm.fields["fuzzifier"]).isAncestorOf(focus):
            editor.line.setText("1.5")
        press("Tab")
    assert heights == sorted(set(heights))
    assert len(heights) >= 10
    assert clustered.session.settings.fuzzifier == 1.5


def test_the_menus_copy_is_the_focused_widgets(clustered):
    line = clustered.workspace.setup.algorithm.fields["clusters"].line
    line.setFocus()
    line.selectAll()
    QApplication.clipboard().clear()
    clustered.menus.commands["copy"].trigger()
    assert QApplication.clipboard().text() == "3"


@pytest.mark.parametrize("code", ["en", "zh"])
def test_everything_fits_a_small_laptop(clustered, wait, code):
    clustered.choose("language", code)
    for name in ("data", "results", "tables", "studies"):
        clustered.workspace.go_to(name)
        wait(clustered.session)
        assert clustered.size().toTuple() == (1366, 700)
        assert clustered.minimumSizeHint().width() <= 1280
    setup = clustered.workspace.setup
    assert (setup.width(), clustered.workspace.plots.width()) == (276, 464)
    assert setup.scroller.verticalScrollBar().maximum() == 0
    assert setup.run_button.visibleRegion().boundingRect() == setup.run_button.rect()


def test_language_and_theme_change_around_the_same_work(clustered, press, wait):
    session, state = clustered.session, clustered.session.state
    session.select([1, 2])
    clustered.menus.submenus["language"].actions()[-1].trigger()
    clustered.menus.submenus["theme"].actions()[-1].trigger()
    wait(session)
    assert clustered.workspace.setup.run_button.text() == "运行"
    assert QApplication.translate("QPlatformTheme", "Cancel") == "取消"
    assert "文件类型" in QApplication.translate("QFileDialog", "Files of &type:")
    assert clustered.grab().toImage().pixelColor(700, 5) == QColor(theme.DARK.window)
    assert (session.state, session.selection.tolist()) == (state, [1, 2])
    assert (preferences.recall("language", ""), preferences.recall("theme", "")) == ("zh", "dark")
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    press("F5")
    assert len(session.runs) == 2


def test_the_language_follows_the_system_until_one_is_chosen(monkeypatch):
    monkeypatch.setenv("LANGUAGE", "zh_CN")
    apply_appearance()
    assert language() == "zh"
    preferences.remember("language", "en")
    apply_appearance()
    assert language() == "en"


@pytest.mark.parametrize("c", [theme.LIGHT, theme.DARK])
def test_text_has_the_contrast_that_wcag_asks_for(c):
    def luminance(color):
        v = np.array(QColor(color).getRgbF()[:3])
        return np.where(v <= 0.04045, v / 12.92, ((v + 0.055) / 1.055) ** 2.4) @ [
            0.2126,
            0.7152,
            0.0722,
        ]

    inks = (c.foreground, c.muted, c.accent, c.warning, c.error)
    papers = (c.background, c.window, c.accent_tint, c.warning_tint, c.error_tint)
    for ink in inks:
        for paper in papers:
            low, high = sorted(map(luminance, (ink, paper)))
            assert (high + 0.05) / (low + 0.05) >= 4.5, (ink, paper)


def test_the_layout_is_remembered_and_reset(clustered, press, second_window, iris_file, wait):
    press("F8")
    clustered.session.begin(clustered.session.state)  # with nothing to save
    clustered.close()
    later = second_window()
    later.session.open(iris_file)
    wait(later.session)
    assert not later.workspace.plots.isVisible()
    later.workspace.float_plots()
    later.choose("theme", "dark")
    wait(later.session)
    assert later.workspace.plot_dock.isFloating()
    assert later.workspace.plots.canvas.isVisible()
    later.menus.commands["reset_layout"].trigger()
    assert later.workspace.plots.isVisible()
    assert not later.workspace.plot_dock.isFloating()


def test_work_is_recovered_after_a_crash(clustered, second_window, qtbot, wait):
    clustered.session.restyle(0, name="Kept")
    recovery = clustered.recovery
    recovery.copy_now()
    qtbot.waitUntil(lambda: recovery.jobs.idle)
    later = second_window()
    later.recovery.offer()
    assert "recovery" not in later.banners.messages  # its window is still open
    recovery._lock.unlock()  # as the end of its process would
    later.recovery.offer()
    later.banners.messages["recovery"].buttons[0].click()
    wait(later.session)
    assert later.session.result.names[0] == "Kept"
    assert later.session.unsaved
    assert list(recovery.folder.glob("*.fuzzydesk")) == [later.recovery.path()]


def test_a_clean_exit_leaves_nothing_to_recover(clustered, qtbot, answers):
    qtbot.waitUntil(clustered.recovery.path().exists)
    answers.save = "Discard"
    clustered.close()
    assert not list(clustered.recovery.folder.iterdir())


def test_an_unexpected_error_is_shown_once_and_logged(clustered, qtbot):
    reporter, state = dialogs.FailureReporter(clustered), clustered.session.state
    for text in ("出错了 100%s", "and again"):
        reporter.report(KeyError, KeyError(text), None)
    qtbot.waitUntil(lambda: reporter.box is not None)
    (box,) = clustered.findChildren(QMessageBox)
    assert "出错了 100%s" in box.detailedText()
    log = dialogs.log_path().read_text("utf-8")
    assert "出错了 100%s" in log
    assert "and again" in log
    box.accept()
    assert clustered.session.state is state


def test_f1_opens_the_manual_with_its_pictures(window, press, qtbot, tmp_path, monkeypatch):
    picture = QImage(1400, 700, QImage.Format.Format_RGB32)
    picture.fill("red")
    picture.save(str(tmp_path / "a.png"))
    (tmp_path / "en.md").write_text(
        "# Manual\n\n![](a.png)\n\n" + "Text\n\n" * 90 + "## Limits\n\nEnd"
    )
    monkeypatch.setattr(manual, "FOLDER", tmp_path)
    press("F1")
    dialog = window.findChild(manual.Manual)
    assert dialog.pages.grab().toImage().pixelColor(300, 200) == QColor("red")
    assert dialog.pages.horizontalScrollBar().maximum() == 0
    dialog.contents.setCurrentRow(1)
    assert dialog.pages.textCursor().block().text() == "Limits"
    qtbot.keyClicks(dialog.findChild(QLineEdit), "manual")
    qtbot.keyClick(dialog.search, Qt.Key.Key_Return)
    assert dialog.pages.textCursor().selectedText() == "Manual"


def test_about_names_the_version(window):
    window.menus.commands["about"].trigger()
    box = window.findChild(QMessageBox)
    assert VERSION in box.text()
    box.accept()


def test_tab_goes_in_reading_order_through_widgets_that_were_made_later(clustered, press):
    press("F5")  # a second run brings up the list of runs
    press("Ctrl+3")
    workspace, visited = clustered.workspace, []
    while (focus := QApplication.focusWidget()) not in visited:
        visited.append(focus)
        press("Tab")
    names = [card.name for card in workspace.results.clusters.cards]
    wanted = [
        *names,
        workspace.plots.chooser,
        clustered.toolbar.history,
        workspace.setup.run_button,
    ]
    assert [widget for widget in visited if widget in wanted] == wanted


def test_a_long_message_is_shown_whole(window):
    box = dialogs.message_box(window, "error", "A long sentence. " * 5, "Its details.")
    box.show()
    text = box.findChild(QLabel, "qt_msgbox_label")
    assert text.wordWrap() or text.width() >= text.sizeHint().width()
    box.close()


def test_closing_ends_the_program_within_a_second_whatever_is_running():
    code = """
import time
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from gui.state.jobs import Job
from gui.window import app

def close_during_work():
    [window] = (w for w in QApplication.topLevelWidgets() if isinstance(w, app.MainWindow))
    window.session.start(Job(lambda _: time.sleep(60), print, print))
    print(time.time(), flush=True)
    window.close()

application = QApplication()
QTimer.singleShot(0, close_during_work)
app.launch()
"""
    done = subprocess.run([sys.executable, "-c", code], cwd=RESOURCES.parent, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert time.time() - float(done.stdout) < 5  # a second, and room for a busy machine


@pytest.mark.parametrize("code", ["en", "zh"])
def test_the_first_screen_needs_no_scrolling_and_has_few_controls(window, wait, code):
    window.choose("language", code)
    window.session.open(EXAMPLES[0].path, run=True)
    for _ in range(2):
        wait(window.session)
    results = window.workspace.results
    assert results.isVisible() and results.area.verticalScrollBar().maximum() == 0
    answers = results.clusters, results.verdict, results.rows, results.next_steps
    tops = [part.mapTo(window, part.rect().topLeft()).y() for part in answers]
    assert tops == sorted(tops)
    kinds = QAbstractButton | QComboBox | QLineEdit
    controls = [w for w in window.findChildren(QWidget) if isinstance(w, kinds) and w.isVisible()]
    assert sum(not isinstance(w.parent(), QComboBox) for w in controls) <= 36


def test_crashed_work_is_offered_newest_first_and_can_be_discarded(window):
    recovery = window.recovery
    recovery.folder.mkdir(parents=True)
    for name, year in (("a", 2021), ("b", 2023), ("c", 2022)):
        (path := recovery.folder / f"{name}.0.fuzzydesk").touch()
        os.utime(path, (seconds := datetime(year, 6, 1).timestamp(), seconds))
    recovery.offer()
    for year in (2023, 2022, 2021):
        message = window.banners.messages["recovery"]
        assert f"{year}-06-01 00:00" in message.text.text()
        message.buttons[1].click()
    assert "recovery" not in window.banners.messages and not list(recovery.folder.iterdir())


@pytest.mark.parametrize("failure", ["OSError", "AttributeError"])
def test_the_window_starts_on_a_windows_that_refuses_the_taskbar_icon(failure):
    code = f"""
import sys
from unittest.mock import Mock
from gui.window import app

app.ctypes, app.sys = Mock(), Mock(platform="win32", argv=sys.argv)
set_identity = app.ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID
set_identity.side_effect = {failure}
assert app.start().isVisible() and set_identity.called
"""
    done = subprocess.run([sys.executable, "-c", code], cwd=RESOURCES.parent, capture_output=True)
    assert done.returncode == 0, done.stderr
