"""The dialog that asks for a figure's size, font and format, beside a preview."""

from collections.abc import Callable, Mapping

from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QFontDatabase, QPixmap
from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QLabel, QWidget

from engine.core.messages import Text, tr
from gui.plots.drawing.print_style import PrintStyle
from gui.plots.export import Printout
from gui.widgets import ComboBox, Dialog, DialogButton, check_box, hbox, vbox

FORMATS = {"png": Text("PNG picture"), "svg": Text("SVG drawing"), "pdf": Text("PDF document")}
RESOLUTIONS = (150, 300, 600, 1200)
PREVIEW_WIDTH, PREVIEW_HEIGHT = 560, 470
LEAST_HEIGHT = 3  # centimeters
LABELS_HELP = Text("Writes each row's identifier beside its point, wherever there is room.")
MakePrintout = Callable[[PrintStyle, bool], Printout]  # with or without labels at its points


class PrintDialog(Dialog):
    """Asks for a `PrintStyle`, and whether to label the points, unless `labeled` is None."""

    chosen = Signal(object, bool, str)  # the style, whether to label points, and the format

    def __init__(
        self, parent: QWidget, title: str, make: MakePrintout, labeled: bool | None
    ) -> None:
        super().__init__(parent, title, DialogButton.Save)
        self.make_printout, style = make, PrintStyle.recalled()
        self.across, self.down = _spin(style.width, 4, 40, "cm"), _spin(style.height, 0, 40, "cm")
        self.down.setSpecialValueText(tr("Automatic"))
        self.points = _spin(style.points, 5, 18, "pt")
        families = {"": tr("Default")} | {name: name for name in QFontDatabase.families()}
        self.family, self.kind = choice_box(families, style.family), choice_box(FORMATS, "png")
        self.dpi = choice_box({dpi: f"{dpi} dpi" for dpi in RESOLUTIONS}, style.dpi)
        self.monochrome = check_box(tr("Black and white"), style.monochrome)
        self.labeled = check_box(tr("Label the points"), labeled, LABELS_HELP)
        self.preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.preview.setFixedSize(PREVIEW_WIDTH, PREVIEW_HEIGHT)
        form = QFormLayout()
        form.addRow(tr("Width"), self.across)
        form.addRow(tr("Height"), self.down)
        form.addRow(tr("Font"), self.family)
        form.addRow(tr("Font size"), self.points)
        form.addRow(tr("Format"), self.kind)
        form.addRow(tr("Resolution"), self.dpi)
        form.addRow(self.monochrome)
        form.addRow(self.labeled)
        form.setRowVisible(self.labeled, labeled is not None)
        self.kind.currentIndexChanged.connect(lambda k: form.setRowVisible(self.dpi, k == 0))
        vbox(hbox(form, self.preview, spacing=16), self.buttons, parent=self, margin=14, spacing=10)
        timer = QTimer(self, singleShot=True, interval=120)  # lets quick changes pass undrawn
        timer.timeout.connect(self._show_preview)
        changes = [self.family.currentIndexChanged, self.monochrome.toggled, self.labeled.toggled]
        for changed in (*changes, *(s.valueChanged for s in (self.across, self.down, self.points))):
            changed.connect(lambda _: timer.start())
        timer.start(0)

    @property
    def print_style(self) -> PrintStyle:
        size = self.across.value(), self.down.value() and max(self.down.value(), LEAST_HEIGHT)
        font = self.family.currentData(), self.points.value()
        return PrintStyle(*size, *font, self.dpi.currentData(), self.monochrome.isChecked())

    def accept(self) -> None:
        self.print_style.remember()
        super().accept()
        self.chosen.emit(self.print_style, self.labeled.isChecked(), self.kind.currentData())

    def _show_preview(self) -> None:
        printout = self.make_printout(self.print_style, self.labeled.isChecked())
        inches, ratio = printout.inches, self.devicePixelRatio()
        dpi = ratio * min(PREVIEW_WIDTH / inches.width(), PREVIEW_HEIGHT / inches.height())
        image = replace(printout, style=replace(printout.style, dpi=int(dpi))).image()
        image.setDevicePixelRatio(ratio)
        self.preview.setPixmap(QPixmap.fromImage(image))


def _spin(value: float, low: float, high: float, unit: str) -> QDoubleSpinBox:
    spin = QDoubleSpinBox(minimum=low, maximum=high, singleStep=0.5, decimals=1, suffix=f" {unit}")
    spin.setValue(value)
    return spin


def choice_box(labels: Mapping, current: object) -> ComboBox:
    """A drop-down list whose items' data are the keys of `labels`."""
    box = ComboBox(letters=14)
    for value, label in labels.items():
        box.addItem(str(label), value)
    box.setCurrentIndex(max(box.findData(current), 0))
    return box
