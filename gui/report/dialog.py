"""The dialog that asks for a report's title, author and length."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QVBoxLayout,
    QWidget,
)

from engine.core.messages import Text, tr
from engine.presentation.outline import FULL_REPORT, SHORT_REPORT, Outline
from gui.platform import preferences
from gui.widgets import ComboBox, check_box, fill

REPORTS = {".pdf": Text("PDF document"), ".docx": Text("Word document")}


class ReportDialog(QDialog):
    chosen = Signal(object, bool, str)  # an `Outline`, whether in black and white, and the suffix

    def __init__(self, parent: QWidget, title: str) -> None:
        """All but the title is remembered from one start to the next."""
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("Save a report"))
        self.title = QLineEdit(title, placeholderText=tr("Clustering report"))
        self.title.setMinimumWidth(340)
        self.author = QLineEdit(preferences.recall("report/author", ""))
        self.whole = check_box(
            tr("Every table and figure, not just five pages"),
            preferences.recall("report/whole", ""),
        )
        self.kind = ComboBox()
        for suffix, text in REPORTS.items():
            self.kind.addItem(str(text), suffix)
        self.kind.setCurrentIndex(max(self.kind.findData(preferences.recall("report/kind", "")), 0))
        self.monochrome = check_box(
            tr("Black and white"), preferences.recall("report/monochrome", "")
        )
        standard = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(standard.Save | standard.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout()
        form.addRow(tr("Title"), self.title)
        form.addRow(tr("Author"), self.author)
        form.addRow(tr("Format"), self.kind)
        form.addRow("", self.whole)
        form.addRow("", self.monochrome)
        fill(QVBoxLayout(self), form, buttons, margin=14, spacing=10)

    @property
    def outline(self) -> Outline:
        sections = (FULL_REPORT if self.whole.isChecked() else SHORT_REPORT).sections
        return Outline(self.title.text(), self.author.text(), sections)

    def accept(self) -> None:
        outline, kind = self.outline, self.kind.currentData()
        kept = {"author": outline.author, "kind": kind, "whole": "yes" * self.whole.isChecked()}
        for key, value in (kept | {"monochrome": "yes" * self.monochrome.isChecked()}).items():
            preferences.remember(f"report/{key}", value)
        super().accept()
        self.chosen.emit(outline, self.monochrome.isChecked(), kind)
