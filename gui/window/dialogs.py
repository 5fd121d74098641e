"""The questions that the window asks, and its About box."""

import platform

from PySide6.QtCore import Qt, qVersion
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QMessageBox, QWidget

from engine.core.about import VERSION
from engine.core.messages import tr
from gui.platform.theme import ICONS, colors, icon

Answer = QMessageBox.StandardButton


def app_icon() -> QIcon:
    return QIcon(str(ICONS / "fuzzydesk.png"))


def message_box(parent: QWidget | None, sign: str, text: str, detail: str) -> QMessageBox:
    box = QMessageBox(parent, textFormat=Qt.TextFormat.PlainText)
    box.setWindowTitle("FuzzyDesk")
    box.setText(text + "\n\n" + detail)
    box.setIconPixmap(icon(sign, getattr(colors(), sign)).pixmap(36, 36))
    return box


def ask_to_save(parent: QWidget, name: str) -> Answer:
    box = message_box(
        parent,
        "warning",
        tr("Save your work on “{name}” as a project?", name=name),
        tr("Otherwise its settings, runs and cluster names are lost."),
    )
    box.setStandardButtons(Answer.Save | Answer.Discard | Answer.Cancel)
    box.button(Answer.Discard).setText(tr("Don't save"))
    box.setDefaultButton(Answer.Save)
    answer = Answer(box.exec())
    box.deleteLater()
    return answer


def show_about(parent: QWidget) -> None:
    lines = (
        tr("Fuzzy clustering on your own computer: Excel in, Excel out."),
        tr("It works offline, and your data never leaves this computer."),
        "",
        tr(
            "Free software under the MIT license. Built on Python {python} and Qt {qt} (LGPL).",
            python=platform.python_version(),
            qt=qVersion(),
        ),
    )
    box = message_box(parent, "success", f"FuzzyDesk {VERSION}", "\n".join(lines))
    box.setWindowTitle(tr("About FuzzyDesk"))
    box.setIconPixmap(app_icon().pixmap(64, 64))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
