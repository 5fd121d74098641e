"""The dialog in which a figure gets its size, type and style, beside a preview."""

from collections.abc import Callable, Mapping

from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QFontDatabase, QPixmap
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QVBoxLayout,
    QWidget,
)

from engine.core.messages import Text, tr
from gui.plots.export import Printout
from gui.plots.print_style import CM_PER_INCH, PrintStyle
from gui.widgets import ComboBox, check_box, fill, tooltip

KINDS = {"png": Text("PNG picture"), "svg": Text("SVG drawing"), "pdf": Text("PDF document")}
RESOLUTIONS = (150, 300, 600, 1200)
PREVIEW = 560, 470
TAGS_HELP = Text("Writes each row's identifier beside its point, wherever there is room.")


class PrintDialog(QDialog):
    """`printout` makes the figure for a style, with or without the names of its points."""

    chosen = Signal(object, bool, str)  # a `PrintStyle`, whether to name points, and the kind

    def __init__(
        self,
        parent: QWidget,
        title: str,
        printout: Callable[[PrintStyle, bool], Printout],
        tagged: bool | None,  # None where points cannot be named
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.printout, style = printout, PrintStyle.recalled()
        self.across, self.down = _spin(style.width, 4, 40, "cm"), _spin(style.height, 0, 40, "cm")
        self.down.setSpecialValueText(tr("Automatic"))
        self.points = _spin(style.points, 5, 18, "pt")
        families = {name: name for name in QFontDatabase.families()}
        self.family = _list({tr("Default"): "", **families}, style.family)
        self.dpi = _list({f"{dpi} dpi": dpi for dpi in RESOLUTIONS}, style.dpi)
        self.kind = _list({str(text): kind for kind, text in KINDS.items()}, "png")
        self.monochrome = check_box(tr("Black and white"), style.monochrome)
        self.tags = check_box(tr("Label the points"), tagged)
        self.tags.setToolTip(tooltip(TAGS_HELP))
        self.preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.preview.setFixedSize(*PREVIEW)
        self._lay_out(tagged is not None)
        self._pause = QTimer(self, singleShot=True, interval=120)
        self._pause.timeout.connect(self._show_preview)
        for changed in (
            *(spin.valueChanged for spin in (self.across, self.down, self.points)),
            *(box.toggled for box in (self.monochrome, self.tags)),
            self.family.currentIndexChanged,
        ):
            changed.connect(lambda _: self._pause.start())
        self._pause.start(0)

    @property
    def print_style(self) -> PrintStyle:
        return PrintStyle(
            self.across.value(),
            self.down.value() and max(self.down.value(), 3),
            self.family.currentData(),
            self.points.value(),
            self.dpi.currentData(),
            self.monochrome.isChecked(),
        )

    def accept(self) -> None:
        self.print_style.remember()
        super().accept()
        self.chosen.emit(self.print_style, self.tags.isChecked(), self.kind.currentData())

    def _lay_out(self, taggable: bool) -> None:
        form = QFormLayout()
        for caption, control in (
            (tr("Width"), self.across),
            (tr("Height"), self.down),
            (tr("Font"), self.family),
            (tr("Font size"), self.points),
            (tr("Format"), self.kind),
            (tr("Resolution"), self.dpi),
        ):
            form.addRow(caption, control)
        form.addRow(self.monochrome)
        form.addRow(self.tags)
        form.setRowVisible(self.tags, taggable)
        self.kind.currentIndexChanged.connect(lambda k: form.setRowVisible(self.dpi, k == 0))
        standard = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(standard.Save | standard.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        top = fill(QHBoxLayout(), form, self.preview, spacing=16)
        fill(QVBoxLayout(self), top, buttons, margin=14, spacing=10)

    def _show_preview(self) -> None:
        picture, ratio = (
            self.printout(self.print_style, self.tags.isChecked()),
            self.devicePixelRatio(),
        )
        width, height = picture.centimeters
        dpi = ratio * CM_PER_INCH * min(PREVIEW[0] / width, PREVIEW[1] / height)
        image = replace(picture, style=replace(picture.style, dpi=int(dpi))).image()
        image.setDevicePixelRatio(ratio)
        self.preview.setPixmap(QPixmap.fromImage(image))


def _spin(value: float, low: float, high: float, unit: str) -> QDoubleSpinBox:
    spin = QDoubleSpinBox(minimum=low, maximum=high, singleStep=0.5, decimals=1, suffix=f" {unit}")
    spin.setValue(value)
    return spin


def _list(items: Mapping[str, object], chosen: object) -> ComboBox:
    box = ComboBox()
    box.setMinimumContentsLength(14)
    for text, value in items.items():
        box.addItem(text, value)
    box.setCurrentIndex(max(box.findData(chosen), 0))
    return box
