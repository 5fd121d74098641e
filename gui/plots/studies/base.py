"""The base of the widgets that show a study."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from engine.analysis.indices import INDEX_GUIDE
from engine.core.messages import tr
from gui.plots.canvas import Canvas


class StudyPlot(QWidget):
    def __init__(self, name: str, height: int, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.canvas = Canvas(self)
        self.canvas.name = name
        self.canvas.setAccessibleName(name)
        self.canvas.setMinimumHeight(height)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.addWidget(self.canvas, 1)


def direction(index: str) -> str:
    higher = INDEX_GUIDE[index].better == "higher"
    return tr("higher is better") if higher else tr("lower is better")
