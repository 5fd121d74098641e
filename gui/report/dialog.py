"""The dialog that asks for a report's title, author and sections."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QGridLayout,
    QLineEdit,
    QVBoxLayout,
    QWidget,
)

from engine.core.messages import Text, tr
from engine.presentation.outline import SECTIONS, Outline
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
        without = preferences.recall("report/without", "").split()
        self.sections = {
            name: check_box(text, name not in without) for name, text in SECTIONS.choices.items()
        }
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
        self.save = buttons.button(standard.Save)
        boxes, form = QGridLayout(), QFormLayout()
        for place, box in enumerate(self.sections.values()):
            boxes.addWidget(box, *divmod(place, 3))
            box.toggled.connect(lambda: self.save.setEnabled(bool(self.outline.sections)))
        form.addRow(tr("Title"), self.title)
        form.addRow(tr("Author"), self.author)
        form.addRow(str(SECTIONS.label), boxes)
        form.addRow(tr("Format"), self.kind)
        form.addRow("", self.monochrome)
        fill(QVBoxLayout(self), form, buttons, margin=14, spacing=10)

    @property
    def outline(self) -> Outline:
        sections = tuple(name for name, box in self.sections.items() if box.isChecked())
        return Outline(self.title.text(), self.author.text(), sections)

    def accept(self) -> None:
        outline, monochrome, kind = (
            self.outline,
            self.monochrome.isChecked(),
            self.kind.currentData(),
        )
        without = " ".join(name for name in self.sections if name not in outline.sections)
        kept = {"author": outline.author, "without": without, "kind": kind}
        for key, value in (kept | {"monochrome": "yes" * monochrome}).items():
            preferences.remember(f"report/{key}", value)
        super().accept()
        self.chosen.emit(outline, monochrome, kind)
