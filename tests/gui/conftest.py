"""The real window, kept apart from the user's preferences, and checked for leaks."""

import csv
import gc
from pathlib import Path
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QEvent, QThread
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from gui.platform import theme
from gui.state.session import Session
from gui.window.main_window import MainWindow, apply_appearance


def flush_deletions():
    QApplication.processEvents()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture(scope="session")
def themed_app(qapp):
    theme.use_fonts(qapp)
    yield qapp
    qapp.clipboard().clear()  # without a display, Qt would free its contents after Python ends


@pytest.fixture(autouse=True)
def private_folder(themed_app, tmp_path, monkeypatch):
    """Preferences, logs and recovery files go here. Garbage is collected only between tests."""
    monkeypatch.setenv("FUZZYDESK_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("LANGUAGE", "en")
    apply_appearance()
    theme.use_theme(themed_app, "light")
    gc.disable()
    flush_deletions()
    gc.freeze()  # keeps the collections short
    yield tmp_path / "home"
    flush_deletions()
    gc.enable()


@pytest.fixture
def session(private_folder):
    """Fails the test if a widget or a thread outlives it. Give widgets to `qtbot.addWidget`."""
    before = set(QApplication.topLevelWidgets())
    session = Session()
    yield session
    session.close()
    threads = [thread for thread in session.findChildren(QThread) if thread.isRunning()]
    QApplication.processEvents()
    session.deleteLater()
    flush_deletions()
    leaked = [widget for widget in QApplication.topLevelWidgets() if widget not in before]
    names = [f"{type(widget).__name__} {widget.objectName()}" for widget in leaked]
    for widget in leaked:
        widget.deleteLater()
    assert not threads
    assert not names


@pytest.fixture
def wait(qtbot):
    """`wait(session)` returns when all its work, quiet work too, is done and delivered."""

    def wait(session, timeout=60_000):
        def idle():
            QApplication.processEvents()
            return all(queue.idle for queue in session.queues)

        qtbot.waitUntil(idle, timeout=timeout)

    return wait


@pytest.fixture(scope="session")
def iris_file(tmp_path_factory, iris):
    """Iris with an identifier, units and a label."""
    path = tmp_path_factory.mktemp("data") / "iris.csv"
    parts = ("Sepal length", "Sepal width", "Petal length", "Petal width")
    species = ("setosa", "versicolor", "virginica")
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["ID", *(f"{part} (cm)" for part in parts), "class"])
        for number, (row, label) in enumerate(zip(*iris, strict=True), 1):
            writer.writerow([f"F{number:03}", *row, species[label]])
    return path


@pytest.fixture
def iris_session(session, wait, iris_file):
    """Iris in three clusters, without a window."""
    session.open(iris_file)
    wait(session)
    session.change(method="fcm", clusters=3)
    session.run()
    wait(session)
    assert session.result, session.error
    return session


@pytest.fixture
def window(session, qtbot):
    window = MainWindow(session)
    window.resize(1366, 700)
    window.show()
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    yield window
    session.begin(session.state)  # with nothing to save
    session.jobs.cancel()
    window.close()
    window.deleteLater()


@pytest.fixture
def clustered(window, iris_session):
    """The window, with Iris in three clusters."""
    return window


@pytest.fixture
def answers(monkeypatch):
    """What the user says in dialogs: a `path` to open or write, and whether to `save` first."""
    answers = SimpleNamespace(path=None, save=None, questions=0, suggested=None)

    def pick(_parent, _title, suggested, *_):
        answers.suggested = Path(suggested)
        return str(answers.path or ""), ""

    def ask(box):
        answers.questions += 1
        return getattr(QMessageBox.StandardButton, answers.save)

    monkeypatch.setattr(QFileDialog, "getOpenFileName", pick)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", pick)
    monkeypatch.setattr(QMessageBox, "exec", ask)
    return answers


@pytest.fixture
def press(window, qtbot, wait):
    """Presses keys, such as "Ctrl+O", in the window, and waits for the work that they start."""

    def press(keys):
        QTest.keySequence(QApplication.focusWidget() or window, QKeySequence(keys))
        wait(window.session)

    return press
