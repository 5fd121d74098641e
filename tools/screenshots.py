"""Take the manual's pictures from the real window: `xvfb-run -a python -m tools.screenshots`.

It follows the manual's steps by the labels on the screen, so it fails when a label has changed.
"""

import os
import re
import sys
import tempfile

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtGui import QImage, qRgb
from PySide6.QtWidgets import QAbstractButton, QComboBox, QListWidget
from sklearn.cluster import KMeans

from engine.core.about import RESOURCES
from engine.core.messages import LANGUAGES, language, tr
from gui.window.app import start
from gui.window.main_window import MainWindow

WIDTH, HEIGHT = 1366, 700  # a small laptop
PALETTE_SIZE = 128
IDLE_CHECKS = 4  # in a row, since one job often starts the next


class User:
    """Works the window as a user would. Labels are given in English."""

    def __init__(self, window: MainWindow) -> None:
        self.window = window

    def wait(self) -> None:
        """Return when all work is done and drawn."""
        idle_checks = 0
        while idle_checks < IDLE_CHECKS:
            QTimer.singleShot(100, (loop := QEventLoop()).quit)
            loop.exec()
            idle = all(queue.idle for queue in self.window.session.queues)
            idle_checks = idle_checks + 1 if idle else 0

    def open_example(self, name: str) -> None:
        self.window.session.open(RESOURCES / "examples" / f"{name}.xlsx")
        self.wait()
        self.click("Run")

    def click(self, label: str, nth: int = 0) -> None:
        """Click a visible button with this label, in which {count} is any number."""
        pattern = re.escape(tr(label, count=0)).replace("0", r"\d+")
        buttons = (b for b in self.window.findChildren(QAbstractButton) if b.isVisible())
        [b for b in buttons if re.fullmatch(pattern, b.text().strip())][nth].click()
        self.wait()

    def show_tab(self, label: str) -> None:
        tabs = self.window.workspace.tabs
        tabs.setCurrentIndex([tabs.tabText(i) for i in range(tabs.count())].index(tr(label)))
        self.wait()

    def pick(self, label: str) -> None:
        """Choose an entry in the first visible drop-down list that has it."""
        boxes = (box for box in self.window.findChildren(QComboBox) if box.isVisible())
        box = next(box for box in boxes if box.findText(tr(label)) >= 0)
        box.setCurrentText(tr(label))
        box.activated.emit(box.currentIndex())
        self.wait()

    def check(self, column: str) -> None:
        """Check a column in the visible list of columns."""
        columns = next(c for c in self.window.findChildren(QListWidget) if c.isVisible())
        columns.findItems(column, Qt.MatchFlag.MatchContains)[0].setCheckState(
            Qt.CheckState.Checked
        )
        self.wait()

    def take_picture(self, name: str) -> None:
        if focused := self.window.focusWidget():
            focused.clearFocus()
        path = RESOURCES / "manual" / f"{name}-{language()}.png"
        with_palette(self.window.grab().toImage()).save(str(path), quality=0)


def with_palette(image: QImage) -> QImage:
    """The image in a few colors that k-means chooses, which makes its file much smaller."""
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    pixels, counts = np.unique(np.frombuffer(image.constBits(), np.uint32), return_counts=True)
    colors = pixels.view(np.uint8).reshape(-1, 4)[:, :3]
    centers = KMeans(PALETTE_SIZE, random_state=0).fit(colors, None, counts).cluster_centers_
    palette = [qRgb(*center) for center in centers.round().astype(int).tolist()]
    return image.convertToFormat(QImage.Format.Format_Indexed8, palette)


def follow_manual(user: User) -> None:
    user.open_example("groundwater")
    user.take_picture("result")
    user.click("Show", nth=1)  # the rows between clusters, after the unusual ones
    user.click("Clear the selection")
    user.click("What was decided ({count})")
    user.take_picture("memberships")
    user.click("What was decided ({count})")

    user.show_tab("Results")
    user.click("Show water types")
    user.show_tab("Tables")
    user.pick("Mixtures")
    user.take_picture("water")

    user.open_example("regions")
    user.click("Rank them by entropy weights")
    user.check("Unemployment rate")
    user.check("Energy use")
    user.click("Run")
    user.show_tab("Tables")
    user.pick("Ranking")
    user.take_picture("ranking")

    user.open_example("customers")
    user.show_tab("Tables")
    user.pick("Profile")
    user.take_picture("customers")

    user.open_example("field")
    user.click("Make management zones")
    user.take_picture("zones")

    user.open_example("time-course")
    user.click("Cluster by shape")
    user.take_picture("curves")


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["FUZZYDESK_HOME"] = home
        window = start()
        sys.excepthook = sys.__excepthook__  # the window's own would only log a failure
        window.choose("theme", "light")
        window.showNormal()
        window.resize(WIDTH, HEIGHT)
        for code in LANGUAGES:
            window.choose("language", code)
            follow_manual(User(window))
        window.session.close()
        window.recovery.close()


if __name__ == "__main__":
    main()
