"""The dialog that asks for a report's title, author, length and format."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from engine.core.messages import Text, tr
from engine.presentation.outline import FULL_REPORT, SHORT_REPORT, Outline
from gui.platform.preferences import recall, remember
from gui.plots.print_dialog import choice_box
from gui.widgets import Dialog, DialogButton, check_box, vbox

REPORTS = {".pdf": Text("PDF document"), ".docx": Text("Word document")}


class ReportDialog(Dialog):
    """Asks how to write the report, and remembers all but the title from one start to the next."""

    chosen = Signal(object, bool, str)  # an `Outline`, whether in black and white, and the suffix

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent, tr("Save a report"), DialogButton.Save)
        self.title = QLineEdit(title, placeholderText=tr("Clustering report"))
        self.title.setMinimumWidth(340)
        self.author = QLineEdit(recall("report/author", ""))
        self.kind = choice_box(REPORTS, recall("report/kind", ""))
        text = tr("Every table and figure, not just five pages")
        self.whole = check_box(text, recall("report/whole", ""))
        self.monochrome = check_box(tr("Black and white"), recall("report/monochrome", ""))
        form = QFormLayout()
        form.addRow(tr("Title"), self.title)
        form.addRow(tr("Author"), self.author)
        form.addRow(tr("Format"), self.kind)
        form.addRow("", self.whole)
        form.addRow("", self.monochrome)
        vbox(form, self.buttons, parent=self, margin=14, spacing=10)

    @property
    def outline(self) -> Outline:
        sections = (FULL_REPORT if self.whole.isChecked() else SHORT_REPORT).sections
        return Outline(self.title.text(), self.author.text(), sections)

    def accept(self) -> None:
        remember("report/author", self.author.text())
        remember("report/kind", self.kind.currentData())
        remember("report/whole", "yes" * self.whole.isChecked())
        remember("report/monochrome", "yes" * self.monochrome.isChecked())
        super().accept()
        self.chosen.emit(self.outline, self.monochrome.isChecked(), self.kind.currentData())
